//! No sequence of operations, however hostile the model, loses an entry or a pin, and undo inverts each.

use memcore::memory::{Document, Entry, Scope};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use testkit::{Home, Task, write};

use crate::support::*;

const WORDS: &str = "these words were really said";
/// `%` becomes a number, so that each entry is its own.
const BLOCKS: [&str; 19] = [
    "- plain note n%\n",
    "- plain note n%\n",
    "- 📌 pinned n%\n",
    "📌 bare pin n%\n",
    "* parent n%\n  * child\n",
    "1. first n%\n2. second n%\n",
    "- the very same words\n",
    "- [Topic](topic.md) — linked n%\n",
    "- [Dead](dead.md) — dead n%\n",
    "- marked n% (→ topic file)\n",
    "- 日本語 n%\n",
    "\nA paragraph n%.\n",
    "\n| a | n% |\n|---|---|\n\n",
    "```\n- code n%\n```\n",
    "\n> quoted n%\n",
    "\n## Key Facts\n",
    "## Feedback\n",
    "\n## 📌 Feedback\n",
    "<!-- comment -->\n",
];
const TEXTS: [&str; 10] = [
    "A new wording.",
    "the very same words",
    "",
    "📌 A pin",
    "one\n\n## Heading\n- two",
    "```",
    "<!-- open",
    "[Out](../../../out.md) — escape",
    "[Index](MEMORY.md) — itself",
    "---",
];

#[derive(Clone, Debug)]
enum Step {
    Remember(String, bool),
    OnEntry(&'static str, Index),
    Restore(Index),
    CompactArchive,
    CleanUp(Vec<Value>),
    Learn(Vec<Value>),
}

fn file() -> impl Strategy<Value = String> {
    let blocks = prop::collection::vec(select(&BLOCKS[..]), 4..16);
    (blocks, select(&[0, 0, 190][..]), any::<[bool; 2]>()).prop_map(|(blocks, filler, [crlf, ends])| {
        let blocks = blocks.iter().enumerate().map(|(at, block)| block.replace('%', &format!("{at}x")));
        let text = notes(0..filler) + &blocks.collect::<String>();
        if ends { &text } else { text.trim_end() }.replace('\n', if crlf { "\r\n" } else { "\n" })
    })
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![5 => select(&TEXTS[..]).prop_map(String::from), 1 => Just("Long text. ".repeat(40))]
}

/// Every field is filled in, whatever the operation.
fn operations() -> impl Strategy<Value = Vec<Value>> {
    let handle = prop_oneof![3 => 0..12, 1 => 190..202].prop_map(|number| format!("e{number}"));
    let name = select(&["add", "supersede", "merge", "merge", "archive", "archive", "confirm", "unpin"][..]);
    let kind = select(&["fact", "feedback", "decision"][..]);
    let operation = (name, prop::collection::vec(handle, 1..4), text(), kind, select(&["", "Detail."][..]));
    let operation = operation.prop_map(|(name, handles, text, kind, detail)| {
        json!({"op": name, "entry": handles[0], "entries": handles, "text": text, "kind": kind,
            "detail": detail, "evidence": WORDS})
    });
    prop::collection::vec(operation, 0..14)
}

fn step() -> impl Strategy<Value = Step> {
    let command = select(&["forget", "forget", "pin", "unpin"][..]);
    prop_oneof![
        2 => (text(), any::<bool>()).prop_map(|(text, pinned)| Step::Remember(text, pinned)),
        4 => (command, any::<Index>()).prop_map(|(command, at)| Step::OnEntry(command, at)),
        2 => any::<Index>().prop_map(Step::Restore),
        1 => Just(Step::CompactArchive),
        3 => operations().prop_map(Step::CleanUp),
        2 => operations().prop_map(Step::Learn),
    ]
}

/// Returns the key of the entry that the user named, if any.
fn perform(home: &Home, step: &Step) -> Option<String> {
    // A refusal is a fair outcome, and a crash is not.
    let run = |arguments: &[&str]| {
        let output = home.cli(arguments);
        assert!(matches!(output.code, Some(0 | 1)), "{output}");
    };
    let on_entry = |command, file: String, at: &Index| {
        let document = Document::parse(file);
        let key = at.get(Some(document.entries()).filter(|entries| !entries.is_empty())?).key.clone();
        run(&[command, &Scope::Project.id(&key)]);
        Some(key)
    };
    match step {
        Step::OnEntry(command, at) => return on_entry(command, home.memory_md(), at),
        Step::Restore(at) => drop(on_entry("restore", archive(home), at)),
        Step::Remember(text, pinned) => {
            run(&["remember", if *pinned { "--pin" } else { "--json" }, "--", text])
        }
        Step::CompactArchive => run(&["compact-archive"]),
        Step::CleanUp(operations) => {
            home.answer_operations(Task::CleanUp, json!(operations));
            home.cli(&["gc"]).ok();
        }
        Step::Learn(operations) => {
            home.answer_operations(Task::Learn, json!(operations));
            home.hold_session(WORDS);
        }
    }
    None
}

fn entries(home: &Home) -> Vec<Entry> {
    [home.memory_md(), archive(home)]
        .iter()
        .flat_map(|text| Document::parse(text).entries().to_vec())
        .collect()
}

#[track_caller]
fn assert_kept(home: &Home, earlier: &[Entry]) {
    let now = entries(home);
    for entry in earlier {
        let is_kept = now.iter().any(|kept| kept.key == entry.key);
        assert!(is_kept, "lost {:?} from\n{}\n=====\n{}", entry.text, home.memory_md(), archive(home));
    }
}

fn last_change(home: &Home) -> String {
    home.cli(&["history", "--json", "--limit", "1"]).json()["changes"][0]["id"].to_string()
}

fn prepared(file: &str) -> Home {
    let home = home_with(file);
    home.configure("[gc]\nautomatic = false\nspare_percent = 40\n");
    write(home.memory.join("topic.md"), "Detail.\n");
    home
}

/// `PROPTEST_CASES` asks for a longer search.
fn seeded() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(12, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        max_shrink_iters: 60,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_step_loses_an_entry_or_a_pin_and_undo_inverts_it(file in file(), steps in prop::collection::vec(step(), 2..6)) {
        let home = prepared(&file);
        for step in &steps {
            let before = markdown(&home);
            let earlier = entries(&home);
            let old = Document::parse(home.memory_md());
            let named = perform(&home, step);
            assert_kept(&home, &earlier);

            let new = Document::parse(home.memory_md());
            for pin in old.entries().iter().filter(|entry| entry.pinned && Some(&entry.key) != named.as_ref()) {
                let must_load = pin.span.end <= old.loaded_length() || matches!(step, Step::CleanUp(_));
                let end = if must_load { new.loaded_length() } else { usize::MAX };
                let is_kept = new.entries().iter().any(|kept| kept.key == pin.key && kept.pinned && kept.span.end <= end);
                prop_assert!(is_kept, "lost the pin {:?} from\n{}", pin.text, new.text());
            }

            let after = markdown(&home);
            if after != before {
                home.cli(&["undo"]).ok();
                prop_assert_eq!(markdown(&home), before);
                home.cli(&["undo", &last_change(&home)]).ok();
                prop_assert_eq!(markdown(&home), after);
            }
        }
    }

    #[test]
    fn undoing_in_any_order_loses_nothing_that_was_there_at_first(
        file in file(),
        steps in prop::collection::vec(step(), 2..6),
        order in any::<[Index; 4]>(),
    ) {
        let home = prepared(&file);
        let original = entries(&home);
        for step in &steps {
            perform(&home, step);
        }
        let history = home.cli(&["history", "--json"]).json();
        let mut changes = history["changes"].as_array().unwrap().clone();
        for at in order.iter().take(changes.len()) {
            home.cli(&["undo", &changes.remove(at.index(changes.len()))["id"].to_string()]).ok();
            assert_kept(&home, &original);
        }
    }
}
