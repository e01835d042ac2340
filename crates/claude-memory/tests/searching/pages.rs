//! What a page of hits holds: their sessions, the newest items for no query, and a spelling for no hits.

use insta::assert_snapshot;
use serde_json::Value;
use testkit::{Home, local_time};

use crate::{hits, home_with, texts};

#[test]
fn one_session_does_not_fill_the_page_unless_it_alone_has_hits() {
    let home = home_with(&["Add an invoice footer, and while you are there look at the slow export."]);
    let mut talkative = home.session();
    (0..60).for_each(|number| _ = talkative.user(&format!("Export timeout {number}")));
    for options in [&["export"][..], &["export", "--exact"], &["--since", "today"]] {
        let found = hits(&home, options);
        assert_eq!(found.len(), 10);
        assert_eq!(found[0]["session_title"], "Export timeout 0");
        assert!(found[9]["session_title"].as_str().unwrap().starts_with("Add an invoice footer"));
    }
    assert!(home.cli(&["search", "export"]).ok().contains("Left out 1 more hit from these sessions"));
    assert_eq!(hits(&home, &["timeout"]).len(), 10);
}

#[test]
fn with_a_time_and_no_query_the_newest_words_are_listed() {
    let home = Home::new();
    let mut session = home.session();
    session.time = Some(local_time("2025-03-03 10:00"));
    session.user("Speed up the cart.");
    session.time = None;
    session.user("Now cache the prices.").ran("make").claude("They are cached.");
    assert_eq!(texts(&home, &["--since", "yesterday"]), ["They are cached.", "Now cache the prices."]);
    assert_eq!(texts(&home, &["--since", "yesterday", "--kind", "command"]), ["make"]);
    assert!(home.cli(&["search"]).failure().contains("<QUERY>"));
}

fn suggestion(home: &Home, arguments: &[&str]) -> Value {
    home.cli(&[&["search", "--json"], arguments].concat()).json()["suggestion"].take()
}

#[test]
fn a_misspelt_word_gets_the_whole_word_that_was_used() {
    let home =
        home_with(&["The Kubernetes migrations lost their connection pool.", "Исправь ошибку в café."]);
    for (typed, meant) in [
        ("kuberntes", "kubernetes"),
        ("the migartions, Connectoin", "the migrations, connection"),
        ("\"conection pool\"", "\"connection pool\""),
        ("ашибку", "ошибку"),
        ("caffe", "café"),
    ] {
        assert_eq!(suggestion(&home, &[typed]), meant);
    }
    for typed in ["pool", "wombat", "pol", "\"pool conection\""] {
        assert_eq!(suggestion(&home, &[typed]), Value::Null, "{typed}");
    }
    assert_snapshot!(home.cli(&["search", "kuberntes"]), @r"
    Nothing found in this project. --all searches every project.
    Did you mean: kubernetes
    ");
}

#[test]
fn no_spelling_comes_from_text_that_the_search_would_not_return() {
    let home = home_with(&["The merger is called quokka.", "Tabs, not spaces."]);
    home.session_in(home.root.join("blog")).user("Write about the wombat.");
    assert_eq!(suggestion(&home, &["wombta", "--all"]), "wombat");
    assert_eq!(suggestion(&home, &["wombta"]), Value::Null);
    assert_eq!(suggestion(&home, &["qoukka"]), "quokka");
    home.cli(&["forget", "--session", "00000001"]).ok();
    assert_eq!(suggestion(&home, &["qoukka"]), Value::Null);
}
