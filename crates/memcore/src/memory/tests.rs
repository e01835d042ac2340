use std::collections::HashSet;

use proptest::prelude::*;

use super::*;

const AWKWARD: &str = "---\ntitle: notes\n---\n# Notes\n<!-- hidden -->\nAn opening paragraph\nover two lines.\n\n\
    ## Key Facts\n* starred\n  * nested\n\n  more of it\n* 📌 pinned\n📌 Full decision log: memory/DECISIONS.md\n\n\
    | a | b |\n|---|---|\n| 1 | 2 |\n\n```sh\n- not an entry\n## not a heading\n```\n\n\
    ## Key Facts\n1. 日本語\n\n• dot one\n• dot two";

/// A draft of a real file with this content.
fn draft(content: &str) -> (tempfile::TempDir, Draft) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("MEMORY.md");
    std::fs::write(&path, content).unwrap();
    (folder, Draft::open(&path, Some("")).unwrap())
}

fn texts(document: &Document) -> Vec<&str> {
    document.entries().iter().map(|entry| entry.text.as_str()).collect()
}

fn numbered(count: usize, filler: &str) -> String {
    (0..count).map(|number| format!("- note {number} {filler}\n")).collect()
}

#[test]
fn any_markdown_is_read_as_entries_with_either_line_ending() {
    let expected = [
        "An opening paragraph\nover two lines.",
        "starred\n  * nested\n\n  more of it",
        "📌 pinned",
        "📌 Full decision log: memory/DECISIONS.md",
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "```sh\n- not an entry\n## not a heading\n```",
        "日本語",
        "dot one",
        "dot two",
    ];
    assert_eq!(texts(&Document::parse(AWKWARD)), expected);
    assert_eq!(texts(&Document::parse(AWKWARD.replace('\n', "\r\n"))), expected);
}

#[test]
fn front_matter_and_comments_do_not_count_towards_the_limits() {
    let document = Document::parse("---\na: b\n---\n<!-- one\ntwo -->\n- 🚀\n\n- b <!-- counts -->\n");
    assert_eq!(document.size(), Size { lines: 3, chars: 26 });
}

#[test]
fn an_entry_joins_its_section_in_the_files_own_style() {
    let (_folder, mut draft) = draft("# M\r\n\r\n## feedback:\r\n* one\r\n\r\n## Other\r\n* two");
    draft.add("Feedback", "three");
    draft.add("Solutions", "four");
    let expected = "# M\n\n## feedback:\n* one\n* three\n\n## Other\n* two\n\n## Solutions\n* four\n";
    assert_eq!(draft.text(), expected.replace('\n', "\r\n"));
}

#[test]
fn a_new_entry_is_loaded_even_in_an_overfull_file() {
    let wide = "x".repeat(900);
    let files = [
        numbered(300, ""),
        numbered(40, &wide),
        format!("# M\n\n## Other\n{}\n## Feedback\n- late\n", numbered(250, "")),
        format!("## Feedback\n{}", numbered(250, "")),
        format!("```\n{}", numbered(250, "")),
    ];
    for file in files {
        let (_folder, mut draft) = draft(&file);
        draft.add("Feedback", "Never deploy on Fridays.");
        let document = draft.document();
        assert!(document.text()[..document.loaded_length()].contains("- Never deploy on Fridays.\n"));
    }
}

#[test]
fn a_pin_that_is_pushed_past_the_limit_is_moved_back_in() {
    let (_folder, mut draft) = draft(&format!("## Other\n{}- 📌 last one in\n- out\n", numbered(198, "")));
    draft.add("Feedback", "new");
    draft.keep_loaded(&HashSet::from([entry_key("last one in"), entry_key("new")]));
    assert!(
        draft.text().starts_with("## Other\n- 📌 last one in\n\n## Feedback\n- new\n"),
        "{}",
        draft.text()
    );
}

#[test]
fn text_cannot_become_a_pin_a_heading_a_comment_or_an_import() {
    let line = |text| entry_line(text, Scope::Global);
    assert_eq!(line("- 📌 one\n## two <!-- three"), "one ## two <! -- three");
    assert_eq!(line("## Heading"), "\\## Heading");
    assert_eq!(line("@a, **@~/b** and \\\\@c but me@d.org"), "\\@a, **\\@~/b** and \\@c but me@d.org");
}

#[test]
fn only_links_inside_the_memory_folder_are_topics() {
    let file = |text| topic::link(text).map(|link| link.file);
    assert_eq!(file("[A](./notes/a.md#top) — hook").as_deref(), Some("notes/a.md"));
    for text in ["[A](../a.md)", "[A](/etc/a.md)", "[A](https://x.org/a.md)", "`[A](a.md)`", "[A](~/a.md)"] {
        assert_eq!(file(text), None);
    }
    assert_eq!(topic::free_name("../Memory", |_| false), "note-memory.md");
    assert_eq!(topic::free_name("Tax: API", |name| name == "tax-api.md"), "tax-api-2.md");
}

fn markdown() -> impl Strategy<Value = String> {
    let line = prop_oneof![
        4 => "(- |\\* |1\\. |  - |• |📌 |- 📌 |> |    |)[a-z日]{3,8}",
        1 => "(#|##|###) (Feedback|Other)",
        2 => "(|```|---|<!-- c -->|\\| a \\| b \\||\\|-\\|-\\|)",
    ];
    (prop::collection::vec(line, 0..14), "\n|\r\n", any::<bool>())
        .prop_map(|(lines, ending, ends)| lines.join(&ending) + if ends { &ending } else { "" })
}

proptest! {
    #![proptest_config(crate::seeded_cases())]

    #[test]
    fn adding_only_inserts_and_leaves_every_other_entry_as_it_was(file in markdown()) {
        let (_folder, mut draft) = draft(&file);
        draft.add("Feedback", "The new one.");
        let mut after = texts(draft.document());
        let at = after.iter().position(|text| *text == "The new one.");
        prop_assert!(at.is_some(), "{:?}", draft.text());
        after.remove(at.unwrap());
        let before = Document::parse(file);
        prop_assert_eq!(after, texts(&before));
        prop_assert!(draft.edits().unwrap().edits.iter().all(|edit| edit.removed.is_empty()));
    }

    #[test]
    fn reversing_any_edits_restores_the_exact_bytes(file in markdown(), steps in prop::collection::vec((0..3, 0..9usize), 1..5)) {
        let (_folder, mut draft) = draft(&file);
        for (step, at) in steps {
            match (step, draft.document().entries().get(at).cloned()) {
                (0, Some(entry)) => draft.remove(&[entry]),
                (1, Some(entry)) => draft.reword(&entry, "Reworded."),
                _ => draft.add("Key Facts", &format!("Added {at}.")),
            }
        }
        prop_assert!(draft.save().unwrap());
        let mut undone = Draft::open(draft.path(), Some("")).unwrap();
        if let Some(edits) = draft.edits() {
            undone.replay(&edits.reversed());
        }
        prop_assert_eq!(undone.text(), file);
    }
}
