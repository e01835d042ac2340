//! A worker that waits for a session to go idle costs nothing, and holds nothing of whoever started it.

use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd};
use serde_json::json;
use testkit::trace::{Action, Syscall, Verdict, trace};
use testkit::{Home, Task, wait_until};

const WORDS: &str = "We always use pnpm in this repository.";

#[test]
fn it_holds_no_inherited_pipe_and_no_working_folder() {
    let home = Home::new();
    let mut session = home.session();
    session.exchange(WORDS);
    let (_reader, writer) = std::io::pipe().unwrap();
    let pipe = rustix::fs::fstat(&writer).unwrap().st_ino;
    let (writer, mut hook) = (OwnedFd::from(writer), home.command("extract-learnings"));
    // SAFETY: `fcntl` is async-signal-safe.
    #[expect(unsafe_code)]
    unsafe {
        hook.pre_exec(move || Ok(fcntl_setfd(&writer, FdFlags::empty())?));
    }
    home.run(&mut hook, session.payload("Stop", json!({})).as_bytes()).ok();
    wait_until("the worker waits", || home.config.join("memcore/cache/work-waiting").exists());

    let worker = home.only_worker();
    let open = memcore::files::list(format!("/proc/{worker}/fd").as_ref()).unwrap();
    let targets: Vec<_> = open.iter().filter_map(|link| link.read_link().ok()).collect();
    assert!(targets.iter().all(|target| *target != *format!("pipe:[{pipe}]")), "{targets:?}");
    assert_eq!(std::fs::read_link(format!("/proc/{worker}/cwd")).unwrap().to_str(), Some("/"));
}

#[test]
fn it_stops_looking_at_the_spool_until_a_marker_or_a_command_wakes_it() {
    for wake in [|home: &Home| drop(home.cli(&["flush"])), |_: &Home| {}] {
        let home = Home::new();
        let looks = AtomicUsize::new(0);
        let count = |call: Syscall| {
            looks.fetch_add(
                (call.action == Action::List && call.path.ends_with("spool")).into(),
                Ordering::SeqCst,
            );
            Verdict::Allow
        };
        let work = || {
            let mut session = home.session();
            session.exchange(WORDS).stop();
            // A worker that polls never has such a quiet second.
            wait_until("the worker leaves the spool alone for a second", || {
                let before = looks.load(Ordering::SeqCst);
                std::thread::sleep(Duration::from_secs(1));
                before > 0 && looks.load(Ordering::SeqCst) == before
            });
            assert_eq!(home.workers().len(), 1);
            wake(&home);
            if home.call_count() == 0 {
                session.end();
            }
            home.settle();
        };
        trace(work, count);
        assert_eq!(home.calls(Task::Learn).len(), 1);
    }
}
