//! What we keep for ourselves stops growing.

use std::time::{Duration, SystemTime};

use testkit::{Home, files_in, set_modified, write};

use crate::support::data;

#[test]
fn the_log_is_rotated_at_one_megabyte_and_one_old_log_is_kept() {
    let home = Home::new();
    for filler in ["a", "b"] {
        write(data(&home, "memcore.log"), filler.repeat(1 << 20));
        home.run(&mut home.command("extract-learnings"), b"{}").ok();
    }
    assert_eq!(home.log().lines().count(), 1);
    assert_eq!(files_in(&data(&home, "")), ["memcore.log", "memcore.log.1"].map(|name| data(&home, name)));
    assert_eq!(home.files_holding("aaaa").len(), 0);
}

#[test]
fn the_spool_does_not_grow_with_turns_while_no_worker_runs() {
    let home = Home::new();
    let (_away, mut session) = (home.keep_worker_away(), home.session());
    (0..5).for_each(|_| session.user("More.").stop());
    assert_eq!(files_in(&data(&home, "spool")).len(), 1);
}

#[test]
fn old_caches_and_changes_go() {
    let home = Home::new();
    home.configure("[history]\nmax_changes = 2\n");
    let cache = data(&home, "cache/sessions/old.json");
    write(&cache, "{}");
    set_modified(&cache, SystemTime::now() - Duration::from_secs(31 * 24 * 3600));
    for port in 1..5 {
        home.cli(&["remember", &format!("Port {port} is open.")]).ok();
    }
    assert!(home.cli(&["index"]).stderr.contains("the oldest 2 changes can no longer be undone"));
    assert!(!cache.exists());
}
