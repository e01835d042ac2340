//! Habits, and the bounds of the scan for them.

use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, Task};

use crate::{age, brief};

#[test]
fn what_comes_up_in_three_sessions_is_listed_and_gets_a_line_in_the_brief() {
    let home = Home::new();
    home.cli(&["remember", "--kind", "feedback", "Use pnpm."]).ok();
    home.answer_operations(Task::Learn, json!([{"op": "confirm", "entry": "e1"}]));
    for number in 0..3 {
        assert!(
            !brief(&home).contains("preferences")
                && home.cli(&["preferences"]).ok().starts_with("No preferences")
        );
        let mut session = home.session();
        session.exchange("Some words.").pre_compact();
        home.cli(&["flush"]).ok();
        session.exchange("More words.").tool("Agent", json!({"subagent_type": "Explore"}), Ok(""));
        match number {
            0 => session
                .user("<command-message>deploy</command-message>\n<command-name>/deploy</command-name>"),
            _ => session
                .tool("Skill", json!({"skill": "deploy"}), Ok(""))
                .tool("Skill", json!({"skill": "rare"}), Ok(""))
                .tool("Skill", json!({"skill": "rare"}), Ok("")),
        };
        session.user("<command-name>/model</command-name>").end();
        home.cli(&["flush"]).ok();
    }
    assert_snapshot!(home.cli(&["preferences"]), @"
    Skills
      deploy (3 sessions)
    Agents
      Explore (3 sessions)
    Feedback
      Use pnpm. (3 sessions)
    ");
    assert_snapshot!(brief(&home).lines().nth_back(1).unwrap(), @r#"The user's preferences lately. skills: deploy; often repeated: "Use pnpm.""#);
}

#[test]
fn each_bound_limits_what_is_read_and_says_so_only_when_it_bites() {
    let home = Home::new();
    for days in [5, 1, 4, 2, 3] {
        let mut session = home.session();
        (0..10).for_each(|_| _ = session.claude(&"x".repeat(1000 * days)));
        age(&session.transcript, days as u64);
    }
    let scan = |settings: &str| {
        home.configure(&format!("[preferences]\n{settings}\n"));
        let output = home.cli(&["preferences", "--json"]);
        let is_told = |text: String| text.contains("count of skills");
        assert!(!is_told(home.cli(&["stats"]).ok()));
        format!("{} {}", output.json()["bytes_read"], output.stderr).trim().to_owned()
    };
    assert!(scan("") == "150000" && !home.log().contains("preference"));
    assert_snapshot!(scan("max_sessions = 2"), @"30000 claude-memory: the count of skills and agents leaves out 3 older sessions (preferences.max_sessions = 2)");
    assert_snapshot!(scan("max_bytes_per_session = 20000"), @"88000 claude-memory: the count of skills and agents reads only part of 3 sessions (preferences.max_bytes_per_session = 20000)");
    assert_eq!(home.log().matches("count of skills").count(), 2);
    home.session().claude("One more.");
    assert!(scan("max_bytes_per_session = 20000\nmax_sessions = 5").contains("leaves out 1 older"));
    home.session().claude("And another.");
    assert!(scan("max_bytes_per_session = 20000\nmax_sessions = 5").contains("leaves out 2 older"));
    assert_eq!(home.log().matches("count of skills").count(), 3);
}
