use chrono::TimeDelta;
use memcore::Time;
use memcore::memory::{Document, Scope, entry_key};
use testkit::Scratch;

use super::EntryRecords;
use crate::db::{Departure, Record, State, Verb};

const RULE: &str = "Install packages with pnpm in every workspace.";
const LATER: Time = Time::from_timestamp(Scratch::NOW.timestamp() + 86_400, 0).unwrap();

/// Shows the records each text of the file in turn. Returns them, and the verbs of the last difference.
fn follow(scratch: &Scratch, first: &str, later: &[&str]) -> (EntryRecords, Vec<Verb>) {
    let mut records = EntryRecords::new(Scope::Project, "MEMORY.md".as_ref(), Default::default());
    let mut lines =
        records.align(&scratch.project, &Document::parse(first), Some(Scratch::NOW), Scratch::NOW);
    for text in later {
        lines = records.align(&scratch.project, &Document::parse(*text), Some(LATER), LATER);
    }
    (records, lines.iter().map(|line| line.verb).collect())
}

fn record<'a>(records: &'a EntryRecords, text: &str) -> &'a Record {
    &records.current[&entry_key(text)]
}

#[test]
fn an_edited_entry_keeps_its_age_and_names_its_earlier_text() {
    let edited = RULE.replace("every", "each");
    let (records, verbs) = follow(&Scratch::default(), &format!("- {RULE}\n"), &[&format!("- {edited}\n")]);
    assert_eq!(verbs, [Verb::Edited]);
    let (old, new) = (record(&records, RULE), record(&records, &edited));
    assert_eq!((new.since, new.replaced.as_slice()), (Some(Scratch::NOW), [RULE.to_owned()].as_slice()));
    assert_eq!(
        (old.state, old.departure, old.left_at),
        (State::Removed, Some(Departure::Replaced), Some(LATER))
    );
}

#[test]
fn an_unrelated_entry_in_the_same_place_is_a_removal_and_an_addition() {
    let (records, verbs) = follow(&Scratch::default(), &format!("- {RULE}\n"), &["- Deploy on Tuesdays.\n"]);
    assert_eq!(verbs, [Verb::Removed, Verb::Added]);
    assert_eq!(record(&records, RULE).departure, Some(Departure::TakenOut));
    assert_eq!(record(&records, "Deploy on Tuesdays.").since, Some(LATER));
}

#[test]
fn moving_or_repeating_an_entry_is_no_change_but_its_headings_pin_is() {
    let (scratch, first) = (Scratch::default(), format!("## One\n- {RULE}\n"));
    let (records, verbs) = follow(&scratch, &first, &[&format!("## Two\n* {RULE}\n* {RULE}\n")]);
    assert_eq!((verbs, record(&records, RULE).section.as_deref()), (vec![], Some("Two")));
    assert_eq!(follow(&scratch, &first, &[&first.replace("One", "📌 One")]).1, [Verb::Pinned]);
}

#[test]
fn an_entry_that_comes_back_is_restored_with_its_age() {
    let file = format!("- {RULE}\n");
    let (records, verbs) = follow(&Scratch::default(), &file, &["", &file]);
    assert_eq!(verbs, [Verb::Restored]);
    let Record { state, since, outlived, .. } = *record(&records, RULE);
    assert_eq!((state, since, outlived), (State::Live, Some(Scratch::NOW), Some(LATER)));
}

#[test]
fn a_removal_counts_as_an_accident_if_the_entry_was_pinned_or_the_client_was_consolidating() {
    let scratch = Scratch::default();
    let was_dropped = |file: String| record(&follow(&scratch, &file, &[""]).0, RULE).was_dropped();
    assert!(was_dropped(format!("- 📌 {RULE}\n")));
    let lock = scratch.project.memory.join(super::CONSOLIDATION_LOCK);
    testkit::write(&lock, "");
    for (minutes_ago, expected) in [(59, true), (61, false)] {
        testkit::set_modified(&lock, (LATER - TimeDelta::minutes(minutes_ago)).into());
        assert_eq!(was_dropped(format!("- {RULE}\n")), expected);
    }
}

#[test]
fn a_rewrite_of_a_long_file_is_not_searched_for_edits() {
    let file = |count: usize, word: &str| -> String {
        (0..count).map(|number| format!("- [Topic {number}](topic-{number}.md) — {word}\n")).collect()
    };
    let has_edits = |count| {
        follow(&Scratch::default(), &file(count, "old"), &[&file(count, "new")]).1.contains(&Verb::Edited)
    };
    assert!(has_edits(50) && !has_edits(51));
}
