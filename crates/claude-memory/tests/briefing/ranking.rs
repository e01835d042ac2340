//! Which memories get the places.

use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Home, write};

use crate::{brief, topic};

fn explained(home: &Home) -> Value {
    home.cli(&["brief", "--explain", "--json"]).json()
}

/// The files of the memories that the hook shows, in order.
fn shown(home: &Home) -> String {
    let text = brief(home);
    text.lines()
        .filter(|line| line.starts_with("- ("))
        .filter_map(|line| line.split_once(".md) ")?.0.rsplit_once(", "))
        .map(|(_, name)| name)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn explain_shows_each_candidates_components_and_why_it_is_in_or_out() {
    let home = Home::new();
    write(home.project.join("Cargo.toml"), "[package]\nname = \"till\"\n[dependencies]\naxum = \"0.8\"\n");
    write(home.project.join("package.json"), r#"{"dependencies": {"react": "19"}}"#);
    write(home.project.join("pnpm-lock.yaml"), "");
    home.configure("[session_start]\nmax_memories = 1\n");
    topic(
        &home,
        "queue",
        "decision",
        10,
        "Decided to queue exports in Postgres, because cron dropped jobs on restart.",
    );
    topic(&home, "tabs", "feedback", 400, "Indent with tabs.");
    topic(&home, "scratch", "temporary", 400, "A scratch note.");
    let text = home.cli(&["brief", "--explain"]).ok();
    assert_snapshot!(text.split_once(" tokens. ").unwrap().1, @"
    Project: till, Rust, Axum, React, Cargo, pnpm
    in   0.97  Decided to queue exports in Postgres, because cron dropped jobs on restart.
               queue.md: it is recent and has a high score
               newness 0.61, tags 0.83, keywords 0.10, quality 0.53; bonus for type +0.30, for being recent +0.10; multiplied by 1.00; total 0.97
    out  0.86  Indent with tabs.
               tabs.md: others took all the places (session_start.max_memories = 1)
               newness 1.00, tags 0.83, keywords 0.10, quality 0.20; bonus for type +0.20, for being recent +0.00; multiplied by 1.00, does not age; total 0.86
    out  0.17  A scratch note.
               scratch.md: its score is too low (ranking.min_score = 0.4)
               newness 0.01, tags 0.83, keywords 0.10, quality 0.20; bonus for type -0.10, for being recent +0.00; multiplied by 1.00; total 0.17
    ");
}

#[test]
fn the_order_goes_by_the_unclamped_score_and_all_are_scored_before_the_cut() {
    let home = Home::new();
    home.configure("[session_start]\nmax_memories = 2\n");
    (0..60).for_each(|number| {
        topic(
            &home,
            &format!("a{number}"),
            "project",
            5,
            &format!("Plain note number {number}, of which there is little more to say."),
        )
    });
    topic(
        &home,
        "y",
        "decision",
        1,
        "We decided on Postgres, because the old approach had a problem with restarts.",
    );
    topic(
        &home,
        "z",
        "decision",
        0,
        "We decided on queues because we found the reason for the problem, and fixed that issue.",
    );
    assert_eq!(shown(&home), "z y");
    let memories = explained(&home)["memories"].take();
    assert_eq!([&memories[0]["score"], &memories[1]["score"]], [1.0, 1.0]);
    assert!(brief(&home).contains("Left out: 60 more memories."));
}

#[test]
fn pins_and_feedback_do_not_decay_and_an_unknown_age_is_not_new() {
    let home = Home::new();
    home.set("CLAUDE_CODE_DISABLE_AUTO_MEMORY", 1);
    home.write_memory_md("- Older than memcore.\n");
    for arguments in
        [&["Plain fact."][..], &["Pinned fact.", "--pin"], &["A correction.", "--kind", "feedback"]]
    {
        home.cli(&[&["remember"], arguments].concat()).ok();
    }
    (0..3).for_each(|_| drop(brief(&home)));
    home.settle();
    home.shift_clock(365 * 86_400);
    let line =
        |memory: &Value| format!("{} {} {}", memory["text"], memory["time_decay"], memory["recency_bonus"]);
    assert_snapshot!(explained(&home)["memories"].as_array().unwrap().iter().map(line).collect::<Vec<_>>().join("\n"), @r#"
    "📌 Pinned fact." 1.0 0.0
    "A correction." 1.0 0.0
    "Plain fact." 0.01 0.0
    "Older than memcore." 0.5 0.0
    "#);
}

#[test]
fn recent_first_keeps_places_for_the_recent_window_and_then_the_fallback() {
    let home = Home::new();
    topic(
        &home,
        "old",
        "decision",
        300,
        "We decided on Postgres because we found the reason for the problem.",
    );
    topic(
        &home,
        "fallback",
        "note",
        40,
        "The staging host is rebuilt each night and keeps no files between runs.",
    );
    topic(&home, "recent", "temporary", 25, "A scratch note.");
    let cases =
        [("", "recent"), ("recent_window = \"last-week\"", "fallback"), ("recent_first = false", "old")];
    for (setting, first) in cases {
        home.configure(&format!(
            "[ranking]\nmin_score = 0.1\n[session_start]\nmax_memories = 1\n{setting}\n"
        ));
        assert_eq!(shown(&home), first, "{setting}");
    }
}

#[test]
fn the_branch_and_recent_commits_lift_what_they_are_about_and_the_hook_runs_no_git() {
    let home = Home::new();
    home.git(&["init", "-qb", "main"]);
    for subject in ["billing", "refund", "search", "shipping", "theme"] {
        topic(&home, subject, "project", 50, &format!("Notes on {subject} and {subject}ish matters."));
    }
    home.git(&["checkout", "-qb", "feature/themes"]);
    assert!(shown(&home).starts_with("theme "));

    home.git(&["commit", "-q", "--allow-empty", "-m", "Speed up shipping"]);
    brief(&home);
    home.settle();
    let path = home.variable("PATH");
    home.set("PATH", "");
    assert!(shown(&home).starts_with("shipping theme "));
    home.settle();

    home.set("PATH", path);
    write(home.project.join("CHANGELOG.md"), "## 2.0\n- Billing, refunds and search.\n## 1.0\n- Themes.\n");
    let memories = explained(&home)["memories"].take();
    let lifted: Vec<&Value> =
        memories.as_array().unwrap().iter().filter(|memory| memory["factor"] == json!(1.8)).collect();
    assert!(lifted.len() == 3 && lifted.iter().all(|memory| memory["file"] != "theme.md"));
}

#[test]
fn a_hand_edit_shows_in_the_next_brief_with_no_worker() {
    let home = Home::new();
    topic(&home, "port", "reference", 1, "Staging listens on port 5000.");
    assert!(brief(&home).contains("5000"));
    home.settle();
    topic(&home, "port", "reference", 1, "Staging listens on port 6432, key sk-ant-api03-Zx81kQp27LmN04vB.");
    assert!(brief(&home).contains("6432, key [redacted]"));
    assert_eq!(home.files_holding("Zx81kQp27"), [home.memory.join("port.md")]);
}

#[test]
fn in_a_large_memory_the_hook_sees_new_and_shown_files_change_and_the_worker_sees_the_rest() {
    let home = Home::new();
    for number in 0..70 {
        topic(
            &home,
            &format!("note-{number}"),
            "reference",
            100 + number,
            &format!("Shelf {number} is empty."),
        );
    }
    topic(&home, "port", "reference", 1, "Staging listens on port 5000.");
    assert!(brief(&home).contains("5000"));
    home.settle();

    topic(&home, "port", "reference", 1, "Staging listens on port 6432.");
    assert!(brief(&home).contains("6432"));
    home.settle();
    topic(&home, "queue", "decision", 1, "Exports are queued in Postgres.");
    assert!(brief(&home).contains("queued in Postgres"));
    home.settle();

    topic(&home, "note-69", "feedback", 0, "Indent with tabs.");
    home.session().user("Hello.").end();
    home.settle();
    assert!(brief(&home).contains("Indent with tabs."));
}
