//! Messages name the command as this user can type it, also when it is not on their PATH.

use std::path::{Path, PathBuf};

use testkit::{Home, place_binary, symlink, write};

const BARE: &str = "`claude-memory ";

/// Makes a plugin in this folder of the home, as the launcher announces it. Returns its program.
fn install(home: &Home, folder: &str) -> PathBuf {
    let program = home.root.join(folder).join("bin/claude-memory");
    place_binary("claude-memory", &program);
    home.set("MEMCORE_PLUGIN_ROOT", home.root.join(folder).display());
    program
}

#[test]
fn results_errors_and_notices_have_the_path_and_stored_text_stays_as_it_is() {
    let home = Home::new();
    install(&home, "plugin");
    let mut session = home.session();
    let welcome = session.start().shown_to_user();
    assert!(
        welcome.contains("`~/plugin/bin/claude-memory config set") && !welcome.contains(BARE),
        "{welcome}"
    );
    session.exchange("Amounts are cents.").end();
    home.cli(&["flush"]).ok();
    home.write_memory_md("- Use tabs.\n");
    let forget = format!("forget {}", home.id_of("tabs"));
    for line in [
        "stats",
        "rules",
        "rules suggest",
        "review",
        "config",
        "search cents",
        "sessions",
        "why 0000000",
        &forget,
        "setup",
        "doctor",
    ] {
        let output = home.cli(&Vec::from_iter(line.split(' '))).to_string();
        assert!(
            output.contains("`~/plugin/bin/claude-memory ") && !output.contains(BARE),
            "{line}: {output}"
        );
    }
    home.cli(&["remember", "Run `claude-memory gc` on Fridays."]).ok();
    assert!(home.cli(&["show"]).ok().contains("Run `claude-memory gc` on Fridays."));
}

#[test]
fn the_name_alone_is_enough_only_if_the_path_leads_to_this_plugin() {
    let home = Home::new();
    let (program, on_path) = (install(&home, "plugin"), home.root.join("bin/claude-memory"));
    let is_bare = || home.cli(&["why", "0000000"]).failure().contains(BARE);
    write(&on_path, "another program");
    assert!(!is_bare());
    std::fs::remove_file(&on_path).unwrap();
    symlink(program, &on_path);
    assert!(is_bare());
}

#[test]
fn a_shell_can_run_the_command_whatever_is_in_its_path() {
    for folder in ["plugin", "Ann's $plugins/a b"] {
        let home = Home::new();
        install(&home, folder);
        let error = home.cli(&["why", "0000000"]).failure();
        let command = error.split('`').nth(1).unwrap();
        let shown = home.run(home.program(Path::new("/bin/sh")).args(["-c", command]), b"").ok();
        assert!(shown.starts_with("Project memory"), "{command}");
    }
}
