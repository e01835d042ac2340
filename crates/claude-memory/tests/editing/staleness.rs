//! Entries that name a file or folder which has left the repository.

use testkit::{Task, write};

use crate::support::*;

#[test]
fn show_flags_only_paths_that_git_once_knew() {
    let home = home_with(
        "- The mailer is `src/mail.rs:40`.\n- Jobs live in jobs/.\n- Start at src/main.rs.\n\
         - Write src/planned.rs next, and/or rebase on origin/main.\n",
    );
    for file in ["src/mail.rs", "src/main.rs", "jobs/nightly.sh"] {
        write(home.project.join(file), "");
    }
    for command in ["init", "add .", "commit -m one", "rm -r src/mail.rs jobs", "commit -m two"] {
        home.git(&command.split(' ').collect::<Vec<_>>());
    }
    shows!(home.cli(&["show", "project"]), @"
    Project memory (4 entries) ~/.claude/projects/-HOME-shop/memory/MEMORY.md
      53916ca  The mailer is `src/mail.rs:40`. [stale: src/mail.rs no longer in the repository]
      d9da3f6  Jobs live in jobs/. [stale: jobs no longer in the repository]
      369a50e  Start at src/main.rs.
      aad5922  Write src/planned.rs next, and/or rebase on origin/main.
    ");
    assert_eq!(home.call_count(), 0);
}

#[test]
fn an_entry_that_goes_stale_is_put_before_the_model_in_an_unchanged_file() {
    let home = home_with("- Settings are in app.toml.\n- Use pnpm.\n");
    write(home.project.join("app.toml"), "");
    home.cli(&["gc"]).ok();
    std::fs::remove_file(home.project.join("app.toml")).unwrap();
    home.cli(&["gc"]).ok();
    let inputs = home.calls(Task::CleanUp).into_iter().map(|call| call.input.contains("STALE: app.toml"));
    assert_eq!(inputs.collect::<Vec<_>>(), [false, true]);
}

#[test]
fn with_no_model_a_stale_entry_goes_first() {
    let home = home_with(format!("- Settings are in app.toml.\n{}", notes(0..200)));
    home.configure("[gc]\nuse_model = false\n");
    write(home.project.join("app.toml"), "");
    home.cli(&["show"]).ok();
    std::fs::remove_file(home.project.join("app.toml")).unwrap();
    home.cli(&["gc"]).ok();
    assert_eq!(home.memory_md(), notes(0..180));
}

#[test]
fn a_path_that_git_ignores_is_never_stale() {
    let home =
        home_with("- Copy .env.example to .env.test first.\n- Serve dist/ to check.\n- See notes.txt.\n");
    home.git(&["init", "-q"]);
    write(home.project.join(".gitignore"), ".env.test\ndist/\n");
    let paths = [".env.test", "dist/app.js", "notes.txt"].map(|name| home.project.join(name));
    paths.iter().for_each(|path| write(path, ""));
    home.cli(&["show"]).ok();
    paths.iter().for_each(|path| std::fs::remove_file(path).unwrap());
    std::fs::remove_dir(home.project.join("dist")).unwrap();
    let shown = home.cli(&["show"]).ok();
    assert!(shown.matches("[stale").count() == 1 && shown.contains("stale: notes.txt"), "{shown}");
}

#[test]
fn git_is_asked_even_without_a_temporary_folder() {
    let home = home_with("- Settings are in config/local.env.\n");
    write(home.project.join(".gitignore"), "config/local.env\n");
    write(home.project.join("config/local.env"), "");
    home.git(&["init"]);
    home.git(&["remote", "add", "origin", "https://example.com/team/shop.git"]);
    home.cli(&["show"]).ok();
    std::fs::remove_file(home.project.join("config/local.env")).unwrap();
    home.set(testkit::TEMPORARY_FOLDER_VARIABLE, home.root.join("missing").display());
    assert!(!home.cli(&["show"]).ok().contains("stale"));
    assert_eq!(home.cli(&["export"]).json()["projects"][0]["remote"], "example.com/team/shop");
}
