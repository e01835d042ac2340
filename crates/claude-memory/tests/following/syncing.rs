use std::path::PathBuf;

use insta::assert_snapshot;
use serde_json::json;
use testkit::server::{Response, Server};
use testkit::{Home, read, write};

use crate::support::{
    REMOTE, Remote, cli_in, entries, hits_in, memory_of, rename, repository, start_in, sync,
};

const FACT: &str = "Amounts are stored as integer cents.";

fn two_machines() -> (Remote, Home, Home) {
    let remote = Remote::new();
    let (laptop, desktop) = (remote.machine(""), remote.machine(""));
    (remote, laptop, desktop)
}

fn rules(home: &Home) -> String {
    home.cli(&["rules"]).ok().split("Triggers:").next().unwrap().into()
}

#[test]
fn memory_rules_and_pins_travel_and_an_idle_sync_makes_no_commit() {
    let (remote, laptop, desktop) = two_machines();
    laptop.cli(&["remember", "Use pnpm.", "--before", "npm install"]).ok();
    laptop.cli(&["remember", "Ask before force-pushing.", "--global", "--pin"]).ok();
    desktop.cli(&["remember", FACT]).ok();
    sync(&[&laptop]);
    assert_snapshot!(desktop.shorten(&desktop.cli(&["sync"]).ok().replace(&remote.url(), "URL")), @r"
    Global memory, change 2
      added     9f152dd  📌 Ask before force-pushing. (global)
    ~/shop, change 3
      added     3b24297  Use pnpm.
    In sync with URL. This machine's changes were sent.
    ");
    sync(&[&laptop]);
    assert!(entries(&laptop) == entries(&desktop) && entries(&laptop).len() == 3);
    assert!(rules(&desktop).contains("npm install"));

    // Each changes something else about the same two entries.
    let (rule, global) = (laptop.id_of("pnpm"), laptop.id_of("force"));
    laptop.cli(&["rules", "off", &rule]).ok();
    desktop.cli(&["pin", &rule]).ok();
    desktop.cli(&["unpin", &global]).ok();
    sync(&[&laptop, &desktop, &laptop]);
    assert_eq!(Vec::from_iter(entries(&laptop)), [FACT, "Ask before force-pushing.", "📌 Use pnpm."]);
    assert_eq!((entries(&laptop), rules(&laptop)), (entries(&desktop), rules(&desktop)));
    assert!(rules(&desktop).contains("off"));

    let commits = remote.commits();
    sync(&[&desktop, &laptop, &desktop]);
    assert_eq!(remote.commits(), commits);
    for commit in remote.git(&["rev-list", "--all"]).lines() {
        let paths = remote.git(&["show", "--name-only", "--format=", commit]);
        let machines =
            std::collections::BTreeSet::from_iter(paths.lines().map(|path| path.split('/').nth(1)));
        assert_eq!(machines.len(), 1, "{paths}");
    }
}

#[test]
fn sessions_sync_by_themselves() {
    let (_remote, laptop, desktop) = two_machines();
    let mut session = laptop.session();
    session.exchange("Please note how amounts are stored.");
    laptop.write_memory_md(format!("- {FACT}\n"));
    session.end();
    laptop.settle();

    for _ in 0..2 {
        desktop.session().start();
        desktop.settle();
    }
    assert_eq!(desktop.memory_md(), format!("- {FACT}\n"));
    laptop.cli(&["remember", "Use pnpm."]).ok();
    sync(&[&laptop]);
    desktop.session().start();
    desktop.settle();
    assert!(
        start_in(&desktop, &desktop.project).notice().contains("received 1 change from your other machines")
    );
}

#[test]
fn forgetting_restoring_and_undoing_travel_whatever_the_clocks_say() {
    let (_remote, laptop, desktop) = two_machines();
    laptop.shift_clock(400 * 86_400);
    desktop.shift_clock(-400 * 86_400);
    laptop.cli(&["remember", FACT]).ok();
    sync(&[&laptop, &desktop]);
    let id = desktop.id_of(FACT);
    desktop.cli(&["forget", &id]).ok();
    sync(&[&laptop, &desktop, &laptop]);
    assert!(entries(&laptop).is_empty() && entries(&desktop).is_empty());
    assert!(laptop.cli(&["history", "--limit", "1"]).ok().contains("sync, from another machine"));

    laptop.cli(&["undo"]).ok();
    sync(&[&laptop, &desktop]);
    assert!(entries(&laptop).contains(FACT) && entries(&desktop).contains(FACT));
}

#[test]
fn edits_on_both_machines_survive_and_a_deleted_topic_file_goes() {
    let (_remote, laptop, desktop) = two_machines();
    let topic = |home: &Home| home.memory.join("ports.md");
    laptop.write_memory_md(
        "- [Ports](ports.md) — where things listen\n- The staging server runs in Frankfurt.\n",
    );
    write(
        topic(&laptop),
        "---\nname: ports\n---\n\n# Ports\n\nStaging is on 8443.\n\nMail is on 25.\n\nDB_PASSWORD=Zx81kQp27L\n",
    );
    write(laptop.memory.join("old.md"), "Notes that nobody needs.\n");
    sync(&[&laptop, &desktop]);
    assert!(!read(topic(&desktop)).contains("Zx81"));

    laptop.write_memory_md(laptop.memory_md().replace("Frankfurt", "Frankfurt and Paris"));
    desktop.write_memory_md(desktop.memory_md().replace("Frankfurt", "Frankfurt on weekdays"));
    write(topic(&laptop), read(topic(&laptop)).replace("8443", "9443"));
    write(topic(&desktop), read(topic(&desktop)).replace("Mail is on 25.", "Metrics are on 9100."));
    std::fs::remove_file(desktop.memory.join("old.md")).unwrap();
    sync(&[&laptop, &desktop, &laptop]);

    assert!(entries(&laptop) == entries(&desktop) && entries(&laptop).len() == 3, "{:?}", entries(&laptop));
    assert_snapshot!(read(topic(&laptop)), @r"
    ---
    name: ports
    ---

    # Ports

    Staging is on 9443.

    Metrics are on 9100.

    DB_PASSWORD=Zx81kQp27L
    ");
    assert_eq!(read(topic(&desktop)), memcore::redact_markdown(&read(topic(&laptop))));
    assert!(!laptop.memory.join("old.md").exists());
    laptop.cli(&["undo"]).ok();
    assert_eq!(read(laptop.memory.join("old.md")), "Notes that nobody needs.\n");
}

#[test]
fn an_entry_with_a_secret_or_an_import_line_arrives_safe_and_is_still_the_same_entry() {
    let (remote, laptop, desktop) = two_machines();
    laptop.write_memory_md("- Staging has DB_PASSWORD=Zx81kQp27L for now.\n");
    write(laptop.global_path(), "- Read @~/notes/style.md first.\n");
    sync(&[&laptop, &desktop, &laptop, &desktop]);
    assert!(!remote.latest().contains("Zx81") && !read(desktop.global_path()).contains(" @~"));
    assert_eq!((entries(&laptop).len(), entries(&desktop).len()), (2, 2));
    assert!(laptop.memory_md().contains("Zx81"));

    for text in ["Staging", "style.md"] {
        desktop.cli(&["forget", &desktop.id_of(text), "--purge", "--yes"]).ok();
    }
    sync(&[&desktop, &laptop]);
    assert!(entries(&laptop).is_empty());
}

#[test]
fn a_purge_travels_and_says_what_git_still_has() {
    let (remote, laptop, desktop) = two_machines();
    laptop.cli(&["remember", FACT, "--kind", "decision"]).ok();
    write(laptop.memory.join("unlinked.md"), "The warehouse door code changes monthly.\n");
    sync(&[&laptop, &desktop, &laptop]);
    let purged = laptop.cli(&["forget", &laptop.id_of(FACT), "--purge", "--yes"]).ok();
    assert!(purged.contains("git's history") && purged.contains("delete the branch `memcore`"), "{purged}");
    sync(&[&laptop, &desktop, &laptop]);
    assert_eq!(desktop.files_holding("integer cents"), [] as [PathBuf; 0]);
    assert_eq!(laptop.files_holding("integer cents"), [] as [PathBuf; 0]);
    assert!(!remote.latest().contains("integer cents"));

    laptop.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    sync(&[&laptop, &desktop]);
    assert_eq!(desktop.files_holding("door code"), [] as [PathBuf; 0]);

    // The advice works: each machine writes its files anew.
    laptop.cli(&["remember", "Use pnpm."]).ok();
    remote.git(&["update-ref", "-d", "refs/heads/memcore"]);
    sync(&[&laptop, &desktop]);
    assert!(
        entries(&desktop).contains("Use pnpm.") && !remote.git(&["log", "-p", "--all"]).contains("cents")
    );
}

#[test]
fn an_excluded_project_never_leaves_and_takes_nothing_in() {
    let (remote, laptop, desktop) = two_machines();
    let secret = repository(&laptop, "merger", Some("git@example.com:legal/merger.git"), "first");
    write(secret.join(".claude/memcore.toml"), "[privacy]\ncapture = false\n");
    write(memory_of(&laptop, &secret).join("MEMORY.md"), "- The buyer is in Lisbon.\n");
    laptop.cli(&["remember", FACT]).ok();
    cli_in(&laptop, &secret, &["sync"]).ok();
    assert!(remote.latest().contains(FACT) && !remote.latest().contains("Lisbon"));

    desktop.cli(&["config", "set", "--local", "privacy.capture", "false"]).ok();
    sync(&[&desktop]);
    assert!(!desktop.memory_md_path().exists());
    laptop.cli(&["config", "set", "--local", "privacy.capture", "false"]).ok();
    sync(&[&laptop]);
    assert_eq!(remote.git(&["ls-tree", "-r", "memcore"]), "");
}

#[test]
fn offline_or_refused_work_waits_and_the_user_is_told_once() {
    let (remote, laptop, desktop) = two_machines();
    let (url, away) = (PathBuf::from(remote.url()), remote.0.root.join("away"));
    laptop.cli(&["remember", FACT]).ok();
    std::fs::rename(&url, &away).unwrap();
    assert!(laptop.cli(&["sync"]).failure().contains("Your changes wait here"));
    assert!(start_in(&laptop, &laptop.project).notice().contains("memcore could not sync"));
    assert!(!start_in(&laptop, &laptop.project).notice().contains("sync"));
    assert!(laptop.cli(&["doctor"]).stdout.contains("problem sync"));

    std::fs::rename(&away, &url).unwrap();
    remote.git(&["config", "receive.maxInputSize", "1"]);
    assert!(laptop.cli(&["sync"]).failure().contains("git push failed"));
    remote.git(&["config", "--unset", "receive.maxInputSize"]);
    sync(&[&laptop, &desktop]);
    assert!(
        entries(&desktop).contains(FACT) && laptop.cli(&["doctor"]).stdout.contains("answers; last synced")
    );
}

#[test]
fn a_password_in_the_address_is_never_shown_and_nothing_is_asked() {
    let home = Home::new();
    let server = Server::start(|_| Response::Json(401, json!({})));
    let url = server.url.replace("://", "://me:Zx81kQp27L@") + "/memory.git";
    home.cli(&["config", "set", "sync.git_url", &url]).ok();
    let shown = [&["sync"][..], &["sync", "--json"], &["config", "list"], &["doctor"]]
        .map(|command| home.cli(command).to_string());
    assert!(shown.iter().all(|output| !output.contains("Zx81")) && !home.log().contains("Zx81"), "{shown:?}");
    home.cli(&["config", "set", "sync.git_url", &format!("{}/memory.git", server.url)]).ok();
    assert!(home.cli(&["sync"]).failure().contains("terminal prompts disabled"));
}

#[test]
fn a_damaged_copy_and_a_relink_change_nothing_for_the_others() {
    let (_remote, laptop, desktop) = two_machines();
    let cart = repository(&laptop, "cart", Some("git@example.com:team/cart.git"), "first");
    let there = repository(&desktop, "basket", Some("https://example.com/team/cart"), "first");
    cli_in(&laptop, &cart, &["remember", FACT]).ok();
    sync(&[&laptop]);
    cli_in(&desktop, &there, &["sync"]).ok();

    std::fs::remove_dir_all(laptop.config.join("memcore/sync/objects")).unwrap();
    let store = rename(&laptop, &cart, "store");
    for command in [&["relink", "--yes"][..], &["undo"], &["relink", "--yes"]] {
        cli_in(&laptop, &store, command).ok();
        sync(&[&laptop, &desktop]);
        assert_eq!(hits_in(&desktop, &there, "cents"), [FACT]);
        assert!(read(memory_of(&desktop, &there).join("MEMORY.md")).contains(FACT));
    }
}

#[test]
fn losing_the_memory_folder_deletes_nothing_elsewhere_and_it_comes_back() {
    let (_remote, laptop, desktop) = two_machines();
    let scratch = repository(&laptop, "scratch", Some(REMOTE), "first");
    laptop.cli(&["remember", FACT, "--pin"]).ok();
    laptop.cli(&["remember", "Ask first.", "--global"]).ok();
    write(laptop.memory.join("ports.md"), "8443\n");
    sync(&[&laptop, &desktop]);
    cli_in(&laptop, &scratch, &["sync"]).ok();
    let before = entries(&desktop);

    for folder in
        [memory_of(&laptop, &scratch), scratch.clone(), laptop.memory.clone(), laptop.config.join("rules")]
    {
        std::fs::remove_dir_all(folder).unwrap();
    }
    sync(&[&laptop, &desktop]);
    for home in [&laptop, &desktop] {
        assert_eq!((entries(home), read(home.memory.join("ports.md"))), (before.clone(), "8443\n".into()));
    }
    assert!(!memory_of(&laptop, &scratch).exists());
}

#[test]
fn a_purged_file_does_not_come_back_with_an_edit_from_elsewhere() {
    let (remote, laptop, desktop) = two_machines();
    write(laptop.memory.join("db.md"), "The warehouse door code changes monthly.\n");
    sync(&[&laptop, &desktop]);
    write(desktop.memory.join("db.md"), read(desktop.memory.join("db.md")) + "Backups run nightly.\n");
    sync(&[&desktop]);
    laptop.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    sync(&[&laptop, &desktop, &laptop]);
    for home in [&laptop, &desktop] {
        assert_eq!(home.files_holding("door code"), [] as [PathBuf; 0]);
        assert_eq!(read(home.memory.join("db.md")), "Backups run nightly.\n");
    }
    assert!(!remote.latest().contains("door code"));
}

#[test]
fn odd_text_holds_up_nothing_else_and_no_part_of_a_key_leaves() {
    let (remote, laptop, desktop) = two_machines();
    let key =
        "-----BEGIN PGP PRIVATE KEY BLOCK-----\n\nlQOYBFxyzABCAAdef\n-----END PGP PRIVATE KEY BLOCK-----";
    let nested = "## Staging\n### Database\n- Safe to wipe.\n## Production\n### Database\n- Never wipe.";
    laptop.write_memory_md(format!("{key}\n\n\u{200b}\n\n{nested}\n"));
    write(laptop.memory.join("latin.md"), b"caf\xe9\n");
    write(laptop.memory.join("sub/größe.md"), "Groß.\r\n");
    desktop.cli(&["remember", FACT]).ok();
    let synced = laptop.cli(&["sync"]);
    assert!(synced.stderr.contains("latin.md") && synced.stdout.contains("Partly in sync"), "{synced}");
    sync(&[&desktop]);
    assert!(!remote.latest().contains("lQOY") && !laptop.cli(&["export"]).stdout.contains("lQOY"));
    assert!(
        desktop.memory_md().contains("## Production: Database\n- Never wipe."),
        "{}",
        desktop.memory_md()
    );
    assert_eq!(read(desktop.memory.join("sub/größe.md")), "Groß.\n");
}

#[test]
fn a_project_that_is_excluded_after_a_move_leaves_the_repository() {
    let (remote, laptop, _) = two_machines();
    let cart = repository(&laptop, "cart", Some("git@example.com:team/cart.git"), "first");
    cli_in(&laptop, &cart, &["remember", FACT]).ok();
    sync(&[&laptop]);
    let store = rename(&laptop, &cart, "store");
    cli_in(&laptop, &store, &["config", "set", "--local", "privacy.capture", "false"]).ok();
    cli_in(&laptop, &store, &["sync"]).ok();
    assert_eq!(remote.git(&["ls-tree", "-r", "memcore"]), "");
}

#[test]
fn a_worktree_of_a_bare_clone_is_the_same_project() {
    let (_remote, laptop, desktop) = two_machines();
    laptop.cli(&["remember", FACT]).ok();
    sync(&[&laptop]);
    desktop.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    desktop.git(&["-C", "../bare.git", "remote", "set-url", "origin", REMOTE]);
    desktop.git(&["-C", "../bare.git", "worktree", "add", "-q", "../feature"]);
    let worktree = desktop.root.join("feature");
    cli_in(&desktop, &worktree, &["sync"]).ok();
    assert!(cli_in(&desktop, &worktree, &["show"]).ok().contains(FACT));
}

#[test]
fn an_import_that_is_taken_out_stays_out_in_a_project_with_no_memory_folder() {
    for purge in [&[][..], &["--purge", "--yes"]] {
        let (_remote, laptop, desktop) = two_machines();
        write(laptop.root.join("notes.md"), "The warehouse closes at noon.\n");
        laptop.cli(&["import", "../notes.md"]).ok();
        sync(&[&laptop, &desktop]);
        let found = desktop.cli(&["search", "warehouse", "--json"]).json();
        desktop.cli(&[&["forget", found["hits"][0]["id"].as_str().unwrap()], purge].concat()).ok();
        sync(&[&desktop, &laptop, &desktop]);
        for home in [&laptop, &desktop] {
            assert!(!home.memory.exists() && hits_in(home, &home.project, "warehouse").is_empty());
        }
    }
}

#[test]
fn a_promoted_rule_leaves_memory_and_goes_on_acting_on_every_machine() {
    let remote = Remote::new();
    let [first, second, third] = [(); 3].map(|()| remote.machine(""));
    first.cli(&["remember", "Use pnpm.", "--before", "npm install"]).ok();
    [&first, &second].iter().for_each(|home| drop(home.cli(&["sync"]).ok()));
    first.cli(&["promote", &first.id_of("Use pnpm."), "--yes"]).ok();
    for home in [&first, &second, &third, &first] {
        home.cli(&["sync"]).ok();
        let rules = home.cli(&["rules", "--json"]).json();
        assert_eq!(
            (entries(home).len(), rules["rules"][0]["text"].as_str()),
            (0, Some("Use pnpm.")),
            "{rules}"
        );
    }
}
