//! The models answer a question in other words, and only a question about the past waits for them.

use testkit::{Home, write};

use crate::{ask, ask_later, texts};

const DECISION: &str =
    "We dropped Redis because its hosting bill was too high, and sessions now live in Postgres.";
const QUESTION: &str = "Why did we abandon the Redis server?";

fn home() -> Home {
    let home = Home::with_meaning();
    home.session().claude(DECISION);
    home.session().claude("The logo in the page header is blue, and the footer is grey.");
    home.cli(&["index"]).ok();
    home
}

#[test]
fn a_question_in_other_words_gets_its_answer_and_an_unknown_one_gets_nothing() {
    let home = home();
    assert_eq!(texts(&ask_later(&home, QUESTION)), [DECISION]);
    assert_eq!(ask_later(&home, "Why did we drop the Kafka consumer?"), "");
    for settings in ["", "[semantic]\nenabled = true\nrecall_milliseconds = 0\n"] {
        home.configure(settings);
        assert_eq!(ask_later(&home, QUESTION), "");
    }
}

#[test]
fn only_a_question_about_the_past_opens_a_model_and_a_broken_one_leaves_it_to_words() {
    let home = home();
    write(home.models().join("all-MiniLM-L6-v2.model"), "");
    for prompt in ["Move the sessions to Redis.", "yes, do that", "Could Redis hold the sessions?"] {
        assert_eq!(ask_later(&home, prompt), "");
    }
    assert!(!home.log().contains("model"), "{}", home.log());
    assert_eq!(texts(&ask(&home.session(), "Why did we drop Redis?")), [DECISION]);
    assert!(home.log().contains("recall went by words alone: the model all-MiniLM-L6-v2 cannot be used"));
}

#[cfg(unix)]
#[test]
fn a_model_that_never_answers_is_not_waited_for() {
    let home = home();
    let path = home.models().join("all-MiniLM-L6-v2.model");
    std::fs::remove_file(&path).unwrap();
    // Opening a pipe that nobody writes to blocks for ever.
    assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
    home.configure("[semantic]\nenabled = true\nrecall_milliseconds = 20\n");
    assert_eq!(texts(&ask(&home.session(), "Why did we drop Redis?")), [DECISION]);
    assert!(home.log().contains("it took over 20 ms"), "{}", home.log());
}

#[test]
fn a_note_keeps_the_command_that_the_models_did_not_read() {
    let home = Home::with_meaning();
    home.session()
        .claude("To reset the staging database, run this:\n```\nmake db-reset\n```\nThat takes a minute.");
    home.cli(&["index"]).ok();
    let notes = ask(&home.session(), "How did we reset the staging database last time?");
    assert!(notes.contains("make db-reset") && !home.log().contains("words alone"), "{notes}");
}
