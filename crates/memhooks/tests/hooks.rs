//! What holds for every hook, whatever it is given.

use serde_json::{Value, json};
use testkit::{Home, files_in, fixture, read, write};

const HOOKS: [&str; 8] = [
    "session-start",
    "extract-learnings",
    "capture-learnings",
    "recharge-inject",
    "gc-memory",
    "prompt-recall",
    "slash-command",
    "tool-guard",
];

#[test]
fn every_captured_payload_is_accepted_by_every_hook() {
    let home = Home::new();
    let mut session = home.session();
    session.user("Keep it small.");
    for path in files_in(&fixture("payloads")) {
        let mut payload: Value = serde_json::from_str(&read(path)).unwrap();
        (payload["session_id"], payload["transcript_path"]) = (json!(session.id), json!(session.transcript));
        for hook in HOOKS {
            session.hook(hook, "", payload.clone());
        }
    }
    assert!(HOOKS.iter().all(|hook| !home.log().contains(hook)), "{}", home.log());
}

#[test]
fn bad_input_is_logged_with_its_cause_and_nothing_is_printed() {
    let home = Home::new();
    let session = home.session();
    let outside = home.root.join("outside.jsonl");
    write(&outside, "{}\n");
    let with = |field: &str, value: Value| session.payload("Stop", json!({field: value})).into_bytes();
    let cases = [
        (Vec::new(), "not a hook's JSON"),
        (b"\xff\xfe\0".to_vec(), "not a hook's JSON"),
        (b"{}".to_vec(), "missing field"),
        ("[".repeat(100_000).into_bytes(), "not a hook's JSON"),
        (with("session_id", json!("../../x")), "is not a session id"),
        (with("transcript_path", json!(outside)), "is outside"),
        (with("transcript_path", json!(home.config.join("none/../../outside.jsonl"))), "is outside"),
    ];
    for (input, cause) in cases {
        for hook in HOOKS {
            assert_eq!(home.run(&mut home.command(hook), &input).to_string(), "");
            let log = home.log();
            let last = log.lines().last().unwrap();
            assert!(last.contains(hook) && last.contains(cause), "{last}");
        }
    }
    assert!(!home.config.join("memcore/spool").exists());
}

#[test]
fn a_transcript_that_is_a_link_to_the_outside_is_refused() {
    let home = Home::new();
    let session = home.session();
    write(home.root.join("outside.jsonl"), "{}\n");
    testkit::symlink(home.root.join("outside.jsonl"), &session.transcript);
    for hook in HOOKS {
        assert_eq!(session.hook(hook, "Stop", json!({})).ok(), "");
        let log = home.log();
        assert!(
            log.lines().last().is_some_and(|last| last.contains(hook) && last.contains("is outside")),
            "{log}"
        );
    }
    assert!(!home.config.join("memcore/spool").exists());
}

#[test]
fn a_hook_goes_once_it_has_its_json_or_has_waited_for_it() {
    let home = Home::new();
    for input in [home.session().payload("Stop", json!({})), "{".into()] {
        testkit::Process::start(&mut home.command("extract-learnings")).send(input.trim()).wait().ok();
    }
    assert_eq!(home.log().matches("did not arrive").count(), 1);
}

#[test]
fn the_users_words_come_back_when_nothing_can_be_written() {
    let home = Home::new();
    write(home.config.join("memcore"), "a file in the folder's place");
    let mut session = home.session();
    session.user("Never touch the vendor folder.");
    assert!(session.start().context().contains("MEMORY.md"));
    session.stop();
    assert!(session.pre_compact().context().contains("word for word"));
    assert!(session.recharged().contains("Never touch the vendor folder."));
    session.end();
}

#[test]
fn the_guard_variable_makes_every_hook_do_nothing() {
    let home = Home::new();
    home.set("MEMCORE_DISABLE", 1);
    let mut session = home.session();
    session.user("Some words.");
    for hook in HOOKS {
        assert_eq!(session.hook(hook, "PreCompact", json!({})).ok(), "");
    }
    assert!(!home.config.join("memcore").exists());
}

#[cfg(unix)]
#[test]
fn a_linked_config_folder_works_and_our_files_are_private() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    std::fs::rename(&home.config, home.root.join("dotfiles")).unwrap();
    testkit::symlink(home.root.join("dotfiles"), &home.config);
    let session = home.hold_session("Never touch the vendor folder.");
    home.settle();
    assert!(session.recharged().contains("vendor folder") && home.call_count() == 1);
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    for path in files_in(&home.config.join("memcore")) {
        assert_eq!((mode(&path), mode(path.parent().unwrap())), (0o600, 0o700), "{path:?}");
    }
    assert_eq!(files_in(&home.project), [] as [std::path::PathBuf; 0]);
}

#[test]
fn a_session_with_no_prompt_leaves_no_trace() {
    let home = Home::new();
    let session = home.session();
    session.start();
    session.end();
    home.cli(&["flush"]).ok();
    assert_eq!((session.recharged(), home.call_count(), home.log()), (String::new(), 0, String::new()));
    assert!(!home.memory.exists() && !home.config.join("session-memories").exists());
}
