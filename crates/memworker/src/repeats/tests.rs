use memcore::transcript::{Author, Kind, paste};

use super::*;

fn message(seq: u64, text: &str) -> Turn {
    Turn { text: text.into(), ..crate::tests::turn(seq, Kind::Prompt, 0) }
}

/// Makes a history in which each text is the only message of a session.
fn history(texts: &[&str]) -> History {
    let sentences = texts.iter().enumerate().flat_map(|(session, text)| {
        typed_sentences(&message(1, text)).into_iter().map(move |sentence| (session, sentence))
    });
    History { sentences: sentences.collect(), ..History::default() }
}

fn repeats(earlier: &[&str], now: &str) -> Vec<Repeat> {
    history(earlier).repeats_in([message(1, now)].iter(), None)
}

#[test]
fn a_request_is_found_in_other_words_and_inside_other_sentences() {
    for (earlier, now) in [
        ("Open it as a draft.", "push the branch and open it as a draft please"),
        ("Rename the invoice module, move its tests, then open a draft PR", "ok, make a draft PR for this"),
        ("as a draft", "Make it a draft"),
        (
            "Find out why the export is slow, and don't push anything.",
            "tidy the billing docs, but do not push anything",
        ),
        ("Bump the version in deploy/charts/shop/values.yaml", "also bump the version in values.yaml"),
        ("Bitte die Übersetzungen aktualisieren", "Kannst du noch die Übersetzungen aktualisieren?"),
        ("提交前更新文档", "记得更新文档"),
    ] {
        let found = repeats(&[earlier, "Sort the orders by date."], now);
        assert_eq!(found, [Repeat { seq: 1, sessions: 1, examples: vec![earlier.into()] }], "{now}");
    }
}

#[test]
fn a_shared_word_or_a_routine_prompt_is_no_repeat() {
    let earlier = ["The invoice total is rounded twice in the export.", "Have a look, then fix the tests."];
    assert_eq!(repeats(&earlier, "Add a logo to the invoice footer."), []);
    for routine in ["yes", "Continue.", "commit this", "ok, go ahead", "Looks good, thanks!", "2", "继续", ""]
    {
        assert_eq!(repeats(&[routine; 5], routine), [], "{routine}");
    }
}

#[test]
fn only_typed_prose_is_compared() {
    let rule = "Sign every commit with the release key.";
    for text in
        [paste::wrap(rule), format!("```\n{rule}\n```"), format!("> {rule}"), format!("[info] {rule}")]
    {
        assert!(repeats(&[&text], rule).is_empty() && repeats(&[rule], &text).is_empty(), "{text}");
    }
    assert!(typed_sentences(&Turn { author: Author::Relayed, ..message(1, rule) }).is_empty());
}

#[test]
fn a_session_counts_once_and_a_wording_is_shown_once() {
    let earlier = ["Sign the commit. I said: sign the commit!", "sign the commit", "Sign the commit."];
    let found = repeats(&earlier, "Sign the commit. Please sign that commit.");
    assert_eq!(found, [Repeat { seq: 1, sessions: 3, examples: vec!["Sign the commit.".into()] }]);
}

#[test]
fn a_template_or_a_long_session_does_not_fill_the_prompt() {
    let steps: Vec<String> = ('k'..'s').map(|step| format!("Wash{step} the pot{step}.")).collect();
    let template = steps.join("\n");
    assert_eq!(repeats(&[&template], &template).len(), MAX_REPEATS_IN_MESSAGE);

    let mut history = history(&[&template]);
    let messages: Vec<Turn> = steps.iter().zip(1..).map(|(step, seq)| message(seq, step)).collect();
    assert_eq!(history.repeats_in(messages.iter(), None).len(), MAX_REPEATS);
    assert_eq!(history.limits().collect::<Vec<_>>(), ["the search for repeats left out 2 weaker repeats"]);
}

#[test]
fn the_list_has_each_repeat_once_with_the_most_frequent_first() {
    let mut history = history(&[
        "Fix the login, and open it as a draft",
        "Open it as a draft.",
        "Split the parser, then open it as a draft",
        "open as draft",
        "Squash the commits",
        "squash these commits please",
        "Squash commits.",
        "Sort the orders by date.",
    ]);
    let mut listed = |least| {
        history.most_repeated(least).into_iter().map(|habit| (habit.name, habit.sessions)).collect::<Vec<_>>()
    };
    let all = [("open it as a draft".to_owned(), 4), ("Squash the commits".to_owned(), 3)];
    assert_eq!(listed(1), all);
    assert_eq!(listed(4), all[..1]);
}
