//! What hooks read and start, counted at their system calls.

use std::collections::BTreeMap;
use std::path::PathBuf;

use testkit::trace::{Action, Syscall, Verdict, trace};
use testkit::{Home, Session};

use crate::support::hooks;

/// The hook's own calls, without those of a worker that it wakes.
fn calls_of(home: &Home, hook: &str, fire: impl FnOnce() + Send) -> Vec<Syscall> {
    let mut calls = Vec::new();
    let record = |call: Syscall| {
        let is_own = call.program == hook;
        calls.extend(is_own.then_some(call));
        if is_own { Verdict::Allow } else { Verdict::Kill }
    };
    let work = || {
        fire();
        home.settle();
    };
    trace(work, record);
    calls
}

fn bytes_read(calls: &[Syscall], is_counted: impl Fn(&PathBuf) -> bool) -> u64 {
    let bytes = |call: &Syscall| if let Action::Read(bytes) = call.action { bytes } else { 0 };
    calls.iter().filter(|call| is_counted(&call.path)).map(bytes).sum()
}

fn followed_session(home: &Home, exchanges: usize) -> Session<'_> {
    let mut session = home.session();
    for number in 0..exchanges {
        session.user(&format!("Step {number}.")).tool("Read", serde_json::json!({}), Ok(&"x".repeat(20_000)));
    }
    session.end();
    home.cli(&["flush"]).ok();
    home.settle();
    session
}

#[test]
fn a_hook_reads_the_same_with_ten_transcripts_as_with_two_thousand() {
    let costs = [10, 2_000].map(|transcripts| {
        let home = Home::new();
        for number in 0..transcripts {
            home.session().user(&format!("Invoice {number} is paid."));
        }
        home.cli(&["index"]).ok();
        let session = followed_session(&home, 2);
        BTreeMap::from(hooks().map(|(hook, event, fields)| {
            let calls = calls_of(&home, hook, || drop(session.hook(hook, event, fields)));
            let is_foreign =
                |path: &PathBuf| path.extension() == Some("jsonl".as_ref()) && *path != session.transcript;
            let is_history = |path: &PathBuf| session.transcript.parent().unwrap().starts_with(path);
            for Syscall { path, action, .. } in &calls {
                assert!(!is_foreign(path) && !path.ends_with("state.db"), "{hook} opens {path:?}");
                assert!(*action != Action::List || !is_history(path), "{hook} lists {path:?}");
            }
            (hook, bytes_read(&calls, |path| path.starts_with(&home.root)))
        }))
    });
    assert!(costs[0]["recharge-inject"] > 0, "{costs:?}");
    // The index's list of its parts, and what the brief says of earlier sessions, grow up to a bound.
    assert!(costs[0].iter().all(|(hook, few)| costs[1][hook] <= few + 4096), "{costs:?}");
}

#[test]
fn recharge_inject_reads_only_what_the_worker_has_not() {
    let home = Home::new();
    let mut session = followed_session(&home, 100);
    let length = |session: &Session| session.transcript.metadata().unwrap().len();
    let followed = length(&session);
    let tail = length(session.user("The unread words.")) - followed;
    let calls = calls_of(&home, "recharge-inject", || {
        let context = session.recharged();
        assert!(context.contains("Step 99.") && context.contains("The unread words."));
    });
    // The cursor's fingerprint covers 1 KiB, and is taken at both ends of the tail.
    assert_eq!(bytes_read(&calls, |path| *path == session.transcript), tail + 2 * 1024);
}

#[test]
fn no_hook_opens_a_socket_or_starts_anything_but_the_worker() {
    let home = Home::new();
    home.git(&["init", "--quiet"]);
    let mut session = followed_session(&home, 2);
    session.user("More words.");
    let mut started = Vec::new();
    for (hook, event, fields) in hooks() {
        let calls = calls_of(&home, hook, || drop(session.hook(hook, event, fields)));
        let outward: Vec<_> = calls
            .into_iter()
            .filter(|call| matches!(call.action, Action::Execute | Action::Socket))
            .collect();
        assert!(outward.len() <= 1, "{outward:?}");
        started.extend(outward.into_iter().map(|call| call.path));
    }
    started.dedup();
    assert_eq!(started, [memcore::files::real_path(testkit::binary("claude-memory")).unwrap()]);
}

#[test]
fn a_start_reads_no_imports_again_because_memory_has_changed() {
    let home = Home::new();
    let memory = |number| serde_json::json!({"content": format!("Decided on queue {number}, because cron dropped jobs.")});
    let export = serde_json::json!({"memories": (0..200).map(memory).collect::<Vec<_>>()});
    testkit::write(home.project.join("theirs.json"), export.to_string());
    home.cli(&["import", "theirs.json"]).ok();
    testkit::write(home.memory.join("locks.md"), "Decided to take lock 7 first, because exports hung on it.");
    let session = home.session();
    let calls = calls_of(&home, "session-start", || {
        let brief = session.start().context();
        assert!(brief.contains("lock 7") && brief.contains("Decided on queue"), "{brief}");
    });
    let imported = home.config.join("memcore/imported");
    assert_eq!(bytes_read(&calls, |path| path.starts_with(&imported)), 0);
}
