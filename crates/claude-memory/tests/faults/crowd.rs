//! Many sessions and an editor at once.

use testkit::{Home, Task, read, write};

use crate::support::{journal, messages};

/// Learns `Service N has its own queue.` from the session that speaks of service N.
const ANSWER: &str = r#"
n=$(sed -n 's/^<user>Mind service \([0-9]*\) today.*/\1/p' "$call/input")
printf '{"subtype":"success","is_error":false,"structured_output":{"journal":["Saw to service %s."],"operations":[
  {"op":"add","scope":"project","kind":"fact","text":"Service %s has its own queue.","evidence":"Mind service %s today"}]}}' "$n" "$n" "$n"
exit 0"#;

#[test]
fn twenty_sessions_and_an_editor_lose_and_repeat_nothing() {
    let home = Home::new();
    home.configure("[spend]\ncalls_per_day = 100\n");
    home.write_memory_md("## By hand\n");
    // The editor saves during every call: the worker has read the file by then, and is yet to write it.
    let edit = r#"echo "- Edit $number was typed." >>"$(cat "$HOME/index-path")""#;
    write(home.root.join("index-path"), home.memory_md_path().to_str().unwrap());
    home.during_call(Task::Learn, &format!("{edit}\n{ANSWER}"));
    std::thread::scope(|scope| {
        for number in 10..30 {
            let home = &home;
            scope.spawn(move || {
                let mut session = home.session();
                session.start();
                session.exchange(&format!("Mind service {number} today.")).stop();
                assert_eq!(session.recharged().matches("Mind service").count(), 1, "{}", home.log());
                session.end();
            });
        }
    });
    home.cli(&["flush"]).ok();
    home.settle();
    let memory = home.memory_md() + &read(home.memory.join("ARCHIVE.md"));
    let journal = journal(&home);
    for number in 10..30 {
        assert_eq!(memory.matches(&format!("Service {number} has")).count(), 1, "{memory}");
        assert_eq!(journal.matches(&format!("service {number}.")).count(), 1, "{journal}");
    }
    assert_eq!((home.calls(Task::Learn).len(), memory.matches("was typed").count()), (20, 20));
    assert_eq!(messages(&home, "Mind service").len(), 20);
}

#[cfg(target_os = "linux")]
#[test]
fn a_save_in_the_middle_of_our_own_survives() {
    use testkit::trace::{Syscall, Verdict, trace};

    let (home, mut saves) = (Home::new(), 0);
    home.write_memory_md("- Old.\n");
    let save_meanwhile = |call: Syscall| {
        if call.path.starts_with(&home.memory) && call.path.extension() == Some("tmp".as_ref()) && saves < 8 {
            saves += 1;
            home.write_memory_md(format!("{}- Edit {saves} was typed.\n", home.memory_md()));
        }
        Verdict::Allow
    };
    trace(|| home.cli(&["remember", "Staging is on 8443."]), save_meanwhile).ok();
    assert_eq!(
        (home.memory_md().matches("was typed").count(), home.memory_md().matches("8443").count()),
        (8, 1)
    );
}
