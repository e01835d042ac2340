//! Work grows no faster than the number of projects, counted at the system calls.

use testkit::trace::{Action, Verdict, trace};
use testkit::{Home, write};

/// Half of the projects have a session, and of the others only the memory is left.
fn home_with_projects(count: usize) -> Home {
    let home = Home::new();
    for number in 0..count {
        let directory = home.root.join(format!("work/app_{number}"));
        let folder = home.config.join("projects").join(memcore::encode_path(&directory));
        write(folder.join("memory/MEMORY.md"), format!("- Walrus {number} lives here.\n"));
        let mut session = home.session_in(directory);
        if number % 2 == 0 {
            session.user("A walrus spoke.");
        }
    }
    home
}

/// The calls that read a file, and the entries in the folders that are listed.
fn work_of(home: &Home, arguments: &[&str]) -> usize {
    let mut work = 0;
    let count = |call: testkit::trace::Syscall| {
        work += match call.action {
            Action::List if call.path.starts_with(&home.root) => {
                call.path.read_dir().map_or(0, Iterator::count)
            }
            Action::Read(_) => 1,
            _ => 0,
        };
        Verdict::Allow
    };
    trace(|| home.cli(arguments).ok(), count);
    work
}

#[test]
fn four_times_the_projects_take_about_four_times_the_work() {
    let commands =
        [&["index"][..], &["search", "--all", "walrus"], &["index", "--rebuild"], &["export", "--all"]];
    let [few, many] = [25, 100].map(|count| {
        let home = home_with_projects(count);
        let work = commands.map(|command| work_of(&home, command));
        let hits = home.cli(&["search", "--all", "lives", "--limit", "500", "--json"]).json();
        assert_eq!(hits["hits"].as_array().unwrap().len(), count);
        work
    });
    assert!(few.iter().zip(many).all(|(few, many)| many <= few * 5), "{few:?} and {many:?} for {commands:?}");
}

#[test]
fn a_worker_with_a_job_in_each_project_does_not_revisit_them_all_after_each_job() {
    let [few, many] = [4, 16].map(|count| {
        let home = Home::new();
        let away = home.keep_worker_away();
        for number in 0..count {
            home.session_in(home.root.join(format!("app{number}"))).exchange("We use pnpm here.").end();
        }
        drop(away);
        let (caches, mut reads) = (home.config.join("memcore/cache/projects"), 0);
        let count_read = |call: testkit::trace::Syscall| {
            reads += usize::from(matches!(call.action, Action::Read(_)) && call.path.starts_with(&caches));
            Verdict::Allow
        };
        trace(|| home.cli(&["worker"]).ok(), count_read);
        assert_eq!(home.calls(testkit::Task::Learn).len(), count);
        reads
    });
    assert!(few > 0 && many <= few * 6, "{few} and {many}");
}
