use std::path::{Path, PathBuf};

use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, read, write};

use crate::support::{REMOTE, cli_in, hits_in, memory_of, rename, repository, start_in, talk_in};

const SAID: &str = "The checkout page must stay under two seconds.";
const MEMORY: &str = "# Shop\r\n\r\n## Facts\r\n- [Ports](ports.md) — where things listen\r\n- DB_PASSWORD=Zx81kQp27L is for staging.\r\n";

fn id_in(home: &Home, folder: &Path, text: &str) -> String {
    let shown = cli_in(home, folder, &["show", "project", "--json"]).json();
    let entries = shown["files"][0]["entries"].as_array().unwrap();
    entries.iter().find(|entry| entry["text"].as_str().unwrap().contains(text)).unwrap()["id"]
        .as_str()
        .unwrap()
        .into()
}

/// Makes `~/cart`, with entries, a topic file, a rule, a forgotten entry, a session and a journal.
fn used_project(home: &Home, remote: Option<&str>) -> PathBuf {
    home.configure("[learning]\nenabled = false\n");
    let cart = repository(home, "cart", remote, "first");
    write(memory_of(home, &cart).join("MEMORY.md"), MEMORY);
    write(memory_of(home, &cart).join("ports.md"), "Staging listens on 8443.\n");
    cli_in(home, &cart, &["remember", "Use pnpm.", "--before", "npm install"]).ok();
    cli_in(home, &cart, &["remember", "Deploys go out on Tuesdays."]).ok();
    cli_in(home, &cart, &["forget", &id_in(home, &cart, "Tuesdays")]).ok();
    let mut session = home.session_in(cart.clone());
    session.exchange(SAID).edited("src/page.rs").end();
    home.settle();
    let journal = home.config.join("memcore/journal").join(memcore::encode_path(&cart));
    write(journal.join("2026-01-05.md"), "### 10:00\n- Sped up the basket.\n");
    cart
}

fn is_held(home: &Home, folder: &Path) -> bool {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "npm install"}});
    home.session_in(folder.to_owned()).hook("tool-guard", "PreToolUse", call).stdout.contains("deny")
}

#[test]
fn a_move_is_noticed_and_relink_brings_everything_over_as_one_change() {
    let home = Home::new();
    let cart = used_project(&home, Some(REMOTE));
    let before = read(memory_of(&home, &cart).join("MEMORY.md"));
    assert!(is_held(&home, &cart));
    let store = rename(&home, &cart, "store");

    assert!(start_in(&home, &store).notice().contains("cart, which is gone. Run `claude-memory relink`"));
    assert!(
        cli_in(&home, &store, &["doctor", "--share"])
            .stdout
            .contains("this project was in ~/cart, which is gone")
    );
    assert!(cli_in(&home, &store, &["relink"]).failure().contains("nothing was moved"));
    assert!(!memory_of(&home, &store).exists());

    assert_snapshot!(cli_in(&home, &store, &["relink", "--yes"]), @r"
      moved     from ~/cart, 1 session, 1 journal file
      merged    ports.md
      added     3ea4b15  [Ports](ports.md) — where things listen
      added     732b283  DB_PASSWORD=[redacted] is for staging.
      added     3b24297  Use pnpm.
    Relinked ~/cart to ~/store.
    `claude-memory undo 4` reverses this.
    ");
    assert_eq!(read(memory_of(&home, &store).join("MEMORY.md")), before);
    assert!(cli_in(&home, &store, &["rules"]).ok().contains("followed 1"));
    assert!(!memory_of(&home, &cart).exists() && is_held(&home, &store));
    assert_eq!(hits_in(&home, &store, "8443").len(), 1);
    assert_eq!(hits_in(&home, &store, "basket").len(), 1);
    assert_eq!(hits_in(&home, &store, "checkout"), [SAID]);
    let sessions = cli_in(&home, &store, &["sessions", "--file", "src/page.rs", "--json"]).json();
    assert_eq!(sessions["sessions"][0]["project"], store.to_str().unwrap());
    assert!(!start_in(&home, &store).notice().contains("relink"));
    assert!(!cli_in(&home, &store, &["doctor"]).stdout.contains("moved"));

    cli_in(&home, &store, &["undo"]).ok();
    assert_eq!(read(memory_of(&home, &cart).join("MEMORY.md")), before);
    assert!(!memory_of(&home, &store).join("MEMORY.md").exists() && !is_held(&home, &store));
    assert!(cli_in(&home, &store, &["doctor"]).stdout.contains("which is gone"));

    cli_in(&home, &store, &["relink", "--yes"]).ok();
    assert!(is_held(&home, &store));
    // The old folder's own changes can be undone in the new one.
    let history = cli_in(&home, &store, &["history", "--json"]).json();
    let forgot =
        history["changes"].as_array().unwrap().iter().find(|change| change["lines"][0]["verb"] == "forgot");
    cli_in(&home, &store, &["undo", &forgot.unwrap()["id"].to_string()]).ok();
    assert!(read(memory_of(&home, &store).join("MEMORY.md")).contains("Tuesdays"));
}

#[test]
fn what_the_new_folder_has_already_is_kept_and_a_purge_leaves_no_copy() {
    let home = Home::new();
    let store = rename(&home, &used_project(&home, None), "store");
    write(memory_of(&home, &store).join("MEMORY.md"), "- [Harbours](ports.md) — where we ship from\n");
    write(memory_of(&home, &store).join("ports.md"), "Hamburg.\n");
    cli_in(&home, &store, &["relink", "--yes"]).ok();
    assert_snapshot!(read(memory_of(&home, &store).join("MEMORY.md")), @r"
    - [Harbours](ports.md) — where we ship from

    ## Facts
    - [Ports](ports-2.md) — where things listen
    - DB_PASSWORD=Zx81kQp27L is for staging.

    ## Feedback
    - Use pnpm.
    ");
    assert_eq!(read(memory_of(&home, &store).join("ports-2.md")), "Staging listens on 8443.\n");

    cli_in(&home, &store, &["forget", &id_in(&home, &store, "pnpm"), "--purge", "--yes"]).ok();
    assert_eq!(home.files_holding("Use pnpm"), [] as [PathBuf; 0]);
}

#[test]
fn a_project_is_known_by_its_remote_in_any_spelling_or_else_by_its_first_commit() {
    for (old_remote, new_remote, first_message, is_same) in [
        (Some(REMOTE), Some("https://me@www.Example.com/team/shop/"), "another", true),
        (Some(REMOTE), Some("short:team/shop"), "another", true),
        (Some(REMOTE), Some("git@example.com:me/shop.git"), "first", false),
        (None, None, "first", true),
        (None, None, "another", false),
    ] {
        let home = Home::new();
        home.set("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z");
        home.set("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z");
        home.git(&["config", "--global", "url.ssh://git@example.com/.insteadOf", "short:"]);
        let old = repository(&home, "cart", old_remote, "first");
        cli_in(&home, &old, &["remember", "Use pnpm."]).ok();
        let new = repository(&home, "store", new_remote, first_message);
        std::fs::remove_dir_all(old).unwrap();
        let relinked = cli_in(&home, &new, &["relink", "--yes"]);
        assert_eq!(
            relinked.stdout.contains("Use pnpm."),
            is_same,
            "{new_remote:?} {first_message}: {relinked}"
        );
    }
}

#[test]
fn a_folder_that_memcore_cannot_recognise_is_relinked_by_its_name() {
    let home = Home::new();
    let old = home.root.join("notes");
    write(memory_of(&home, &old).join("MEMORY.md"), "- Write in British English.\n");
    assert_snapshot!(home.cli(&["relink", "--yes"]), @r"
    --- stderr
    claude-memory: this project is not known to have moved. If it has, name its old folder: `claude-memory relink OLD_DIR`.
    --- exit 1
    ");
    assert_snapshot!(home.cli(&["relink", "../typo", "--yes"]), @r"
    --- stderr
    claude-memory: ~/typo is not a project that memcore knows. Name the folder as it was, up to the repository's root.
    --- exit 1
    ");
    assert_snapshot!(home.cli(&["relink", "../bin", "--yes"]), @r"
    --- stderr
    claude-memory: ~/bin still exists, and keeps its memory. To copy that, run `claude-memory export` there and `import` here.
    --- exit 1
    ");
    assert_snapshot!(home.cli(&["relink", ".", "--yes"]), @r"
    --- stderr
    claude-memory: ~/shop is this project's own folder. Run this in the new folder, and name the old one.
    --- exit 1
    ");
    home.run(home.command("claude-memory").args(["relink", "../notes/"]), b"y\n").ok();
    assert_eq!(home.memory_md(), "- Write in British English.\n");
}

#[test]
fn deleting_a_later_clone_is_no_move() {
    let home = Home::new();
    let [first, second] = ["cart", "scratch"].map(|name| repository(&home, name, Some(REMOTE), "first"));
    for folder in [&first, &second] {
        talk_in(&home, folder, SAID);
    }
    std::fs::remove_dir_all(second).unwrap();
    assert!(!start_in(&home, &first).notice().contains("relink"));
}

#[test]
fn an_opt_out_follows_into_a_fresh_clone_but_not_into_one_that_was_in_use() {
    for is_listed in [false, true] {
        let home = Home::new();
        let [used, secret] = ["used", "secret"].map(|name| repository(&home, name, Some(REMOTE), "first"));
        talk_in(&home, &used, "Tabs are four wide.");
        match is_listed {
            true => home.configure("[privacy]\nexcluded_projects = [\"~/secret\"]\n"),
            false => write(secret.join(".claude/memcore.toml"), "[privacy]\ncapture = false\n"),
        }
        start_in(&home, &secret);
        let fresh = repository(&home, "fresh", Some(REMOTE), "first");
        std::fs::remove_dir_all(secret).unwrap();

        talk_in(&home, &fresh, SAID);
        cli_in(&home, &used, &["index"]).ok();
        assert_eq!(home.files_holding("checkout page"), [] as [PathBuf; 0]);
        assert_eq!(hits_in(&home, &used, "tabs").len(), 1);
        assert!(cli_in(&home, &fresh, &["doctor"]).stdout.contains("To include it again, delete"));
    }
}

#[test]
fn relinking_keeps_an_excluded_project_excluded_and_a_forgotten_session_forgotten() {
    let home = Home::new();
    let cart = repository(&home, "cart", None, "first");
    let session = talk_in(&home, &cart, SAID);
    cli_in(&home, &cart, &["forget", "--session", &session]).ok();
    let store = rename(&home, &cart, "store");
    cli_in(&home, &store, &["relink", "--yes"]).ok();
    cli_in(&home, &store, &["index", "--rebuild"]).ok();
    assert!(hits_in(&home, &store, "checkout page").is_empty());

    cli_in(&home, &store, &["config", "set", "--local", "privacy.capture", "false"]).ok();
    start_in(&home, &store);
    let unrelated = repository(&home, "other", Some(REMOTE), "another");
    std::fs::remove_dir_all(&store).unwrap();
    assert!(cli_in(&home, &unrelated, &["relink", "../store", "--yes"]).ok().contains("the opt-out"));
    assert_eq!(cli_in(&home, &unrelated, &["config", "get", "privacy.capture"]).ok().trim(), "false");
    cli_in(&home, &unrelated, &["undo"]).ok();
    assert_eq!(cli_in(&home, &unrelated, &["config", "get", "privacy.capture"]).ok().trim(), "true");
}
