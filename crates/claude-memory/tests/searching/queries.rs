//! What a query may look like, and how hits are shown.

use insta::assert_snapshot;
use testkit::{Home, write};

use crate::{hits, home_with, texts};

#[test]
fn words_are_found_in_any_form_and_script() {
    let cases = [
        ("We deployed on Friday.", "deploying"),
        ("Le café est fermé.", "CAFE"),
        ("Call parseConfig first.", "parse config"),
        ("Raise max_retries to five.", "maxRetries"),
        ("The bug is in src/main.rs today.", "main.rs"),
        ("It is written in C++ mostly.", "c++"),
        ("数据库连接池太小了", "连接池"),
        ("猫が好きです", "猫"),
        ("데이터베이스를 백업했다", "데이터베이스"),
        ("Please don't.", "don't"),
        ("Log in with oauth2.", "oauth"),
        ("Use the => arrow.", "=>"),
    ];
    let home = home_with(&cases.map(|(message, _)| message));
    for (message, query) in cases {
        assert_eq!(texts(&home, &["--", query]), [message], "{query}");
    }
}

#[test]
fn any_text_is_a_valid_query() {
    let home = home_with(&["Some words."]);
    for query in [
        "",
        " ",
        "\"",
        "a AND (b OR",
        "field:*",
        "-x",
        "\\",
        "'; DROP TABLE turns; --",
        "\u{1b}[2J",
        &"long ".repeat(20_000),
    ] {
        assert_eq!(texts(&home, &["--", query]), [""; 0], "{query}");
    }
}

#[test]
fn a_quoted_phrase_must_stand_together_and_exact_takes_a_substring() {
    let together = "The connection pool is full.";
    let apart = "Pool the connection logic.";
    let home = home_with(&[together, apart]);
    assert_eq!(texts(&home, &["connection pool"]).len(), 2);
    assert_eq!(texts(&home, &["\"Connection pool\""]), [together]);
    assert_eq!(texts(&home, &["\"connection pool\" logic"]), [together]);
    assert_eq!(texts(&home, &["\"pool connection\""]), [""; 0]);
    assert_eq!(texts(&home, &["--exact", "ECTION LOG"]), [apart]);
}

#[test]
fn a_date_in_the_query_favours_its_time_and_since_leaves_older_hits_out() {
    let home = Home::new();
    for (date, words) in [("2025-03-04", "Release one."), ("2025-05-20", "Release two.")] {
        let mut session = home.session();
        session.time = Some(testkit::local_time(&format!("{date} 10:00")));
        session.user(words);
    }
    home.session().user("Release three.");
    for (query, first) in [
        ("release in March", "one"),
        ("release 20 May 2025", "two"),
        ("2025-03-04", "one"),
        ("release", "three"),
    ] {
        assert_eq!(texts(&home, &[query])[0], format!("Release {first}."));
    }
    assert_eq!(
        ["2025-04-01", "last-week"].map(|when| texts(&home, &["release", "--since", when]).len()),
        [2, 1]
    );
    assert_snapshot!(home.cli(&["search", "release", "--since", "soon"]), @r#"
    --- stderr
    claude-memory: --since cannot read "soon". Give a date such as 2026-03-04, or yesterday, last-week or last-3-months.
    --- exit 1
    "#);
}

#[test]
fn a_message_is_found_first_by_its_own_words() {
    let message = "can you add a test for this?";
    let home = home_with(&[message]);
    for session in 0..8 {
        let talk =
            format!("Add test {session} and add more tests, since each test that we add helps. ").repeat(4);
        home.session().user(&talk).claude(&talk).user(&talk);
    }
    assert_eq!(texts(&home, &["Can you add a test for this"])[0], message);
    assert_ne!(texts(&home, &["add test"])[0], message);
}

#[test]
fn an_answer_is_found_by_the_words_of_its_question() {
    let home = home_with(&["The staging server is slow.", "Which port is free?"]);
    home.session().user("Which port does the staging database listen on?").claude("That would be 6432.");
    assert!(texts(&home, &["staging database port"])[..2].contains(&"That would be 6432.".to_owned()));
}

#[test]
fn hits_are_short_and_dated_and_expand_shows_the_turns_around_one() {
    let home = Home::new();
    let mut session = home.session_in(home.project.join("it's here"));
    session.time = Some(testkit::local_time("2026-03-04 09:30"));
    session
        .user("Hello.")
        .claude("Hi.")
        .user("Why is the export slow?")
        .failed("make export", "Exit code 2\nError: lock timeout");
    session
        .claude(&format!(
            "{}The advisory lock is held by cron. {}",
            "I looked. ".repeat(40),
            "More words. ".repeat(20)
        ))
        .user("Thanks.");
    insta::with_settings!({filters => vec![(r"\(\d+ \w+ ago\)", "(AGE)")]}, {
        assert_snapshot!(home.cli(&["search", "lock"]), @r"
        t4  command  2026-03-04 09:30 (AGE)
          make export Exit code 2 Error: lock timeout
          in session 00000001: Why is the export slow?
        t5  assistant  2026-03-04 09:30 (AGE)
          …I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. The advisory lock is held by cron. More words. More words. More words. More words. More…
          in session 00000001: Why is the export slow?

        `claude-memory expand ID` shows a hit in full.
        ");
    });
    assert_snapshot!(home.cli(&["expand", "t4", "--context", "1"]), @r#"
    t3  user  2026-03-04 09:30
      Why is the export slow?
    > t4  command  2026-03-04 09:30
      make export

      Exit code 2
      Error: lock timeout
    t5  assistant  2026-03-04 09:30
      I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. I looked. The advisory lock is held by cron. More words. More words. More words. More words. More words. More words. More words. More words. More words. More words. More words. More words. More words. More words. More words. More words. More words. More words. More words. More words.

    Session 00000001: Why is the export slow?
    Resume: cd "~/shop/it's here" && claude --resume 00000001-0000-4000-8000-000000000000
    "#);
    assert_snapshot!(home.cli(&["expand", "t99"]), @r#"
    --- stderr
    claude-memory: nothing has the id "t99". `claude-memory search` and `claude-memory sessions` list ids.
    --- exit 1
    "#);

    let mut hit = hits(&home, &["slow"]).remove(0);
    assert!(
        hit["score"].take().as_f64().unwrap() > 0.0
            && hit["project"].take() == home.project.to_str().unwrap()
    );
    assert_eq!(hit["timestamp"].take(), session.time.unwrap().format("%FT%TZ").to_string());
    assert_snapshot!(format!("{hit:#}"), @r#"
    {
      "id": "t3",
      "kind": "message",
      "project": null,
      "timestamp": null,
      "score": null,
      "text": "Why is the export slow?",
      "snippet": "Why is the export slow?",
      "session_id": "00000001-0000-4000-8000-000000000000",
      "session_title": "Why is the export slow?",
      "agent": "claude_code",
      "message_id": "00000001-0000-4000-9000-000000000003",
      "role": "user",
      "author": "typed"
    }
    "#);
    home.set("CLICOLOR_FORCE", 1);
    assert!(home.cli(&["search", "slow"]).ok().contains("mslow\u{1b}[0m?"));
}

fn finds(home: &Home, query: &str, text: &str) -> bool {
    let found = home.cli(&["search", query, "--json"]).json();
    found["hits"].as_array().unwrap().iter().any(|hit| hit["text"].as_str().unwrap().contains(text))
}

#[test]
fn either_form_of_a_word_finds_the_other() {
    let forms = [
        ("배포", "\u{1107}\u{1162}\u{1111}\u{1169}"),
        ("مدرسة", "مَدْرَسَةٌ"),
        ("خادم", "بالخادم"),
        ("إعدادات", "والاعدادات"),
        ("שרת", "ובשרת"),
        ("בדיקה", "הַבְּדִיקָה"),
        ("redis", "בredis"),
    ];
    for is_swapped in [false, true] {
        let home = Home::new();
        let pairs = forms.map(|(one, other)| if is_swapped { (other, one) } else { (one, other) });
        home.write_memory_md(pairs.map(|(stored, _)| format!("- {stored}\n")).concat());
        for (stored, query) in pairs {
            assert!(finds(&home, query, stored), "{query} does not find {stored}");
            assert_eq!(home.cli(&["search", query, "--json"]).json()["hits"].as_array().unwrap().len(), 1);
        }
    }
}

#[test]
fn a_description_in_a_block_scalar_is_searched_and_briefed() {
    let home = Home::new();
    let topic = |description: &str| {
        format!("---\nname: a\ndescription: {description}\ntype: 'feedback' # kind\n---\nSee above.\n")
    };
    home.write_memory_md("- [Linked](linked.md) — about animals\n");
    write(home.memory.join("alone.md"), topic(">-\n  Never feed the walrus\n  after midnight."));
    write(home.memory.join("linked.md"), topic("|\n  The narwhal bites."));
    assert!(finds(&home, "midnight", "Never feed the walrus after midnight."));
    assert!(finds(&home, "narwhal", "about animals"));
    let brief = home.session().start().context();
    assert!(brief.contains("Never feed the walrus after midnight.") && !brief.contains(">-"), "{brief}");
}
