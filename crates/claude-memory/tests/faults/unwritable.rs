//! A home that is read-only or full. The calls are failed one by one, since a mode does not stop root.

use rustix::io::Errno;
use testkit::Home;
use testkit::trace::{Action, Syscall, Verdict, trace};

use crate::support::{ENTRY, RULE, hooks, learning_home};

fn refusing<T: Send>(home: &Home, errno: Errno, work: impl FnOnce() -> T + Send) -> T {
    let refuse = |call: Syscall| match call.action {
        Action::Write | Action::Remove if call.path.starts_with(&home.config) && !call.path.is_dir() => {
            Verdict::Fail(errno)
        }
        _ => Verdict::Allow,
    };
    let settled = || {
        let result = work();
        home.settle();
        result
    };
    trace(settled, refuse)
}

#[test]
fn hooks_still_answer_commands_name_the_cause_and_the_session_is_learnt_later() {
    for (errno, advice) in
        [(Errno::ROFS, "permissions"), (Errno::ACCESS, "permissions"), (Errno::NOSPC, "space")]
    {
        let home = learning_home();
        home.cli(&["remember", "Staging is on 8443."]).ok();
        let (before, mut session) = (home.index(), home.session());
        session.exchange(RULE);
        let answers = refusing(&home, errno, || {
            hooks().map(|(hook, event, fields)| session.hook(hook, event, fields).context())
        });
        assert!(answers.concat().contains(RULE) && answers.concat().contains("MEMORY.md"), "{answers:?}");
        let refusal = refusing(&home, errno, || home.cli(&["remember", "Lost."])).failure();
        assert!(refusal.contains(advice), "{refusal}");
        assert_eq!(home.index(), before);

        session.end();
        home.settle();
        assert!(home.index().contains(ENTRY));
    }
}
