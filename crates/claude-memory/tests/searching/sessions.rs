//! `sessions`, and `expand` with a session's id.

use std::fs::{copy, remove_file};

use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, Session, local_time};

use crate::listed;

const CART: &str = "Speed up the cart";
const REFUNDS: &str = "Add partial refunds";

fn at<'a, 'b>(session: &'a mut Session<'b>, reading: &str) -> &'a mut Session<'b> {
    session.time = Some(local_time(reading));
    session
}

/// The cart's session runs late on a Monday and early on the Friday, and the other on the Tuesday.
fn week(home: &Home) -> [Session<'_>; 2] {
    let [mut cart, mut refunds] = [home.session(), home.session()];
    at(&mut cart, "2025-03-03 23:59").user(CART).edited("README.md").edited("src/cart.rs");
    at(&mut cart, "2025-03-07 00:00").user("Now cache the prices.").edited("src/cart.rs");
    cart.claude("Prices are cached for a minute.").claude("Let me run the tests.");
    // This fixes the ids of its turns.
    home.cli(&["index"]).ok();
    let request = json!({"type": "user", "gitBranch": "refunds", "message": {"content": REFUNDS}});
    at(&mut refunds, "2025-03-04 09:30").record(request).edited("src/refund.rs");
    [cart, refunds]
}

#[test]
fn each_has_its_title_dates_branch_files_and_the_command_that_resumes_it() {
    let home = Home::new();
    assert_snapshot!(home.cli(&["sessions"]), @"No sessions found in this project. --all lists every project.");
    let [_, refunds] = week(&home);
    home.cli(&["index"]).ok();
    remove_file(&refunds.transcript).unwrap();
    assert_snapshot!(home.cli(&["sessions"]), @r"
    00000001  Speed up the cart
      Mon 2025-03-03 23:59 to Fri 2025-03-07 00:00, active on 2 days
      Edited src/cart.rs, README.md
      cd ~/shop && claude --resume 00000001-0000-4000-8000-000000000000

    00000002  Add partial refunds
      Tue 2025-03-04 09:30 to 09:30, branch refunds
      Edited src/refund.rs
      Cannot be resumed: its transcript is gone

    `claude-memory expand ID` shows what was asked and how it ended.
    ");
    assert_eq!(
        home.cli(&["sessions", "--json"]).json()["sessions"][1],
        json!({
            "id": refunds.id, "title": REFUNDS, "agent": "claude_code", "project": home.project, "branch": "refunds",
            "started": refunds.time, "ended": refunds.time, "days": ["2025-03-04"], "files": ["src/refund.rs"],
            "resume": null,
        })
    );
    assert!(home.cli(&["sessions", "--limit", "1"]).ok().contains("There are older sessions"));
    assert_eq!(home.cli(&["sessions", "--limit", "2", "--json"]).json()["more"], false);
    assert_eq!(listed(&home, "title", &["--branch", "refunds"]), [REFUNDS]);
}

#[test]
fn a_session_belongs_to_each_local_day_on_which_it_was_active() {
    let home = Home::new();
    week(&home);
    let on = |day| listed(&home, "title", &["--since", day, "--until", day]).join(", ");
    let days = ["2025-03-02", "2025-03-03", "2025-03-04", "2025-03-05", "2025-03-06", "2025-03-07"];
    assert_eq!(days.map(on), ["", CART, REFUNDS, "", "", CART]);
    assert_eq!(listed(&home, "title", &["--until", "2025-03"]), [CART, REFUNDS]);
    assert_eq!(listed(&home, "title", &["--since", "2025-03-05"]), [CART]);
}

#[test]
fn bad_options_say_what_to_give() {
    let home = Home::new();
    let options =
        [&["--until", "soon"][..], &["--since", "today", "--until", "2025-03-04"], &["--file", " "]];
    assert_snapshot!(options.map(|options| home.cli(&[&["sessions"], options].concat()).failure()).concat(), @r#"
    claude-memory: --until cannot read "soon". Give a date such as 2026-03-04, or yesterday, last-week or last-3-months.
    claude-memory: the period ends before it starts. Swap `since` and `until`.
    claude-memory: the file's path is empty. Name a file or a folder.
    "#);
}

#[test]
fn a_file_is_found_in_every_worktree_and_named_first() {
    let home = Home::new();
    home.git(&["init", "-q"]);
    home.git(&["commit", "-qm", "Start", "--allow-empty"]);
    home.git(&["worktree", "add", "-q", "../tree"]);
    week(&home);
    let tree = home.root.join("tree");
    home.session_in(tree.join("src")).user("Round the totals").edited("cart.rs");
    home.session_in(home.root.join("blog")).user("Write about carts").edited("src/cart.rs");

    let whole = tree.join("src/cart.rs");
    for path in ["src/cart.rs", "./src/cart.rs", "cart.rs", "../tree/src/cart.rs", whole.to_str().unwrap()] {
        assert_eq!(listed(&home, "title", &["--file", path]), ["Round the totals", CART], "{path}");
    }
    assert_eq!(listed(&home, "title", &["--file", "refund.rs", "--project", "../tree/src"]), [REFUNDS]);
    assert_eq!(listed(&home, "title", &["--file", "src/cart.rs", "--all"]).len(), 3);
    assert_eq!(listed(&home, "files", &["--file", "README.md"]), [r#"["README.md","src/cart.rs"]"#]);
    assert_snapshot!(home.cli(&["sessions", "--file", "src/tax.rs"]), @r"
    No sessions found in this project. --all lists every project.
    A change that a shell command or a subagent made is not recorded as an edit.
    ");
}

#[test]
fn a_fork_has_only_what_it_did_itself() {
    let home = Home::new();
    let [cart, _] = week(&home);
    home.cli(&["index"]).ok();
    let mut fork = home.session();
    copy(&cart.transcript, &fork.transcript).unwrap();
    assert_eq!(listed(&home, "title", &[]), [CART, REFUNDS]);

    fork.last_record = cart.last_record;
    at(&mut fork, "2025-03-10 08:00").user("Try a faster hash").edited("src/hash.rs");
    assert_eq!(listed(&home, "title", &[]), ["Try a faster hash", CART, REFUNDS]);
    assert_eq!(listed(&home, "days", &[])[0], r#"["2025-03-10"]"#);
    assert_eq!(listed(&home, "title", &["--file", "src/cart.rs"]), [CART]);
}

#[test]
fn a_session_opens_by_its_id_or_the_start_of_it() {
    let home = Home::new();
    let [cart, unread] = week(&home);
    assert_eq!(home.cli(&["expand", &unread.id, "--json"]).json()["session"]["title"], REFUNDS);
    let output = home.cli(&["expand", &cart.id[..8]]);
    assert_eq!(home.cli(&["expand", &cart.id]).ok(), output.ok());
    assert_snapshot!(output, @r"
    00000001  Speed up the cart
      Mon 2025-03-03 23:59 to Fri 2025-03-07 00:00, active on 2 days
      Edited src/cart.rs, README.md

    t1  user  2025-03-03 23:59
      Speed up the cart
    t4  user  2025-03-07 00:00
      Now cache the prices.
    t6  assistant  2025-03-07 00:00
      Prices are cached for a minute.

    Resume: cd ~/shop && claude --resume 00000001-0000-4000-8000-000000000000
    ");
    home.cli(&["forget", "--session", &cart.id]).ok();
    assert!(home.cli(&["expand", &cart.id]).failure().contains("nothing has the id"));
    assert_eq!(listed(&home, "title", &[]), [REFUNDS]);
}

#[test]
fn of_a_long_session_both_ends_are_shown_and_the_rest_is_counted() {
    let home = Home::new();
    let mut session = home.session();
    (1..=10).for_each(|step| _ = session.user(&format!("step {step}")).claude(&format!("did {step}")));
    let output = home.cli(&["expand", &session.id, "--context", "1"]).ok();
    let texts = output.lines().skip(3).filter(|line| line.starts_with([' ', '…'])).map(str::trim);
    assert_snapshot!(Vec::from_iter(texts).join(" | "), @"step 1 | step 2 | step 3 | … 4 more requests; a larger --context shows more | step 8 | step 9 | step 10 | did 10");
}
