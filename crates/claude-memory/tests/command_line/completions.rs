//! The scripts for shells.

use testkit::Home;

#[test]
fn every_shell_is_offered_the_visible_commands_only() {
    let home = Home::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = home.cli(&["completions", shell]).ok();
        assert!(script.contains("compact-archive") && script.contains("dry-run"), "{shell}");
        assert!(!script.contains("slash"), "{shell}");
    }
    assert!(home.cli(&["completions", "csh"]).failure().contains("possible values: bash"));
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_options_and_values() {
    let home = Home::new();
    testkit::write(home.project.join("script"), home.cli(&["completions", "bash"]).ok());
    let offered = |words: &str| {
        let ask = format!(
            "source ./script; COMP_WORDS=(claude-memory {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             set -- $(complete -p claude-memory); \
             \"${{@: -2:1}}\" claude-memory \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD-1]}}\"; \
             echo \"${{COMPREPLY[*]}}\""
        );
        home.run(home.program("/bin/bash".as_ref()).args(["--norc", "-c", &ask]), b"").ok()
    };
    assert_eq!(["migr", "migrate --dr", "show arch"].map(offered), ["migrate\n", "--dry-run\n", "archive\n"]);
}
