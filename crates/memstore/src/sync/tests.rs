use std::collections::BTreeSet;

use super::file::{FileContent, SyncedFile};
use super::versions::{Members, Presence};

/// Returns the version that a machine has after it gave the file this text. An empty one deletes it.
fn edited(before: &SyncedFile, text: &str) -> SyncedFile {
    let mut version = before.version.clone();
    version.edit(text);
    let content = FileContent { is_import: false, name: "a.md".into(), modified: None, text: text.into() };
    SyncedFile { version, content: Some(content).filter(|_| !text.is_empty()) }
}

/// Joins two versions in both orders, which must agree.
fn join(one: &SyncedFile, other: &SyncedFile) -> String {
    let (mut forth, mut back) = (one.clone(), other.clone());
    forth.join(other.clone());
    back.join(one.clone());
    // Nothing that it was made from changes it again.
    for earlier in [one, other, &forth] {
        back.join(earlier.clone());
        assert_eq!((forth.text(), &forth.version), (back.text(), &back.version));
    }
    forth.text().to_owned()
}

fn joined(base: &str, one: &str, other: &str) -> String {
    let base = if base.is_empty() { SyncedFile::default() } else { edited(&SyncedFile::default(), base) };
    join(&edited(&base, one), &edited(&base, other))
}

#[test]
fn edits_to_different_lines_both_count() {
    let base = "---\nname: a\ndescription: old\n---\n\n## Staging\n\nRun:\n\n```\nmake a\n\nmake b\n```\n\n- one\n- two\n- three\n";
    let edits = [
        ("description: old", "description: new"),
        ("name: a", "name: b"),
        ("make a", "make first"),
        ("make b", "make second"),
        ("- one\n", ""),
        ("- two", "- 2"),
        ("- three\n", "- three\n\n## Dev\n\nRun:\n\n```\nmake c\n```\n"),
    ];
    for (at, (from, to)) in edits.iter().enumerate() {
        for (other_from, other_to) in &edits[..at] {
            let one = base.replace(from, to);
            assert_eq!(
                joined(base, &one, &base.replace(other_from, other_to)),
                one.replace(other_from, other_to)
            );
        }
    }
}

#[test]
fn where_both_have_written_both_texts_stay_whole() {
    let [dev, test] = ["Dev", "Test"].map(|name| format!("\n## {name}\n\nRun:\n\n```\nmake {name}\n```\n"));
    let both = joined("# Title\n", &format!("# Title\n{dev}"), &format!("# Title\n{test}"));
    assert!([format!("# Title\n{dev}{test}"), format!("# Title\n{test}{dev}")].contains(&both), "{both}");
    let both = joined("- a\n- b\n", "- a1\n- b\n", "- a2\n- b\n");
    assert!(["- a1\n- a2\n- b\n", "- a2\n- a1\n- b\n"].contains(&&*both), "{both}");
    let [base, one, other] = ["a", "b", "c"].map(|name| format!("---\nname: {name}\n---\n\nText.\n"));
    assert!([&one, &other].contains(&&joined(&base, &one, &other)));
}

#[test]
fn a_move_does_not_undo_a_deletion() {
    assert_eq!(joined("a\nb\nc\nd\n", "b\nc\nd\na\n", "b\nc\nd\n"), "b\nc\nd\n");
    assert_eq!(joined("One.\n\nTwo.\n", "One.\n", "Two.\n"), "");
}

#[test]
fn files_with_no_common_past_keep_all_lines_and_those_that_they_share_once() {
    let both = joined("", "# Log\n\n## One\n- a\n", "# Log\n\n## Two\n- b\n");
    assert!(
        ["# Log\n\n## One\n- a\n\n## Two\n- b\n", "# Log\n\n## Two\n- b\n\n## One\n- a\n"].contains(&&*both),
        "{both}"
    );
    assert_eq!(joined("", "a\n\nb\n\nc\n", "a\n\nc\n\nd\n"), "a\n\nb\n\nc\n\nd\n");
}

#[test]
fn a_deletion_gives_way_only_to_an_edit_that_it_has_not_seen() {
    assert_eq!(joined("One.\n", "", "One.\n\nTwo.\n"), "One.\n\nTwo.\n");
    let kept = edited(&edited(&SyncedFile::default(), "Draft.\n"), "One.\n");
    let (deleted, copied_by_hand) = (edited(&kept, ""), edited(&SyncedFile::default(), "One.\n"));
    assert_eq!([join(&deleted, &kept), join(&deleted, &copied_by_hand)], ["", ""]);
    assert_eq!(join(&deleted, &edited(&deleted, "One.\n")), "One.\n");
}

#[test]
fn an_edit_brings_no_purged_line_back_but_the_user_can() {
    let base = edited(&SyncedFile::default(), "Secret.\n");
    let mut purged = SyncedFile { content: None, ..base.clone() };
    purged.version.purge();
    assert_eq!(join(&purged, &edited(&base, "Secret.\nNew.\n")), "New.\n");
    assert!(join(&edited(&purged, "Secret.\n"), &edited(&purged, "New.\n")).contains("Secret."));
}

#[test]
fn a_purge_wins_over_all_that_it_has_not_seen_and_the_text_can_be_added_again() {
    let mut there = Presence::default();
    there.set_there(true);
    let (mut purged, mut restored) = (there, there);
    purged.purge();
    restored.set_there(false);
    restored.set_there(true);
    assert!(purged.is_purged() && purged > restored && restored > there);
    let mut again = purged;
    again.set_there(true);
    assert!(again > purged && again.is_there() && !again.is_purged());
}

#[test]
fn a_member_that_one_side_removed_stays_out_until_it_is_added_again() {
    let set = |members: &mut Members, names: &[&str]| {
        members.set(&BTreeSet::from_iter(names.iter().map(|name| name.to_string())))
    };
    let mut base = Members::default();
    set(&mut base, &["a"]);
    let (mut one, mut other) = (base.clone(), base.clone());
    set(&mut one, &[]);
    set(&mut other, &["a", "b"]);
    one.join(&other);
    assert!(!one.has("a") && one.has("b"));
    set(&mut one, &["a"]);
    other.join(&one);
    assert!(other.has("a") && !other.has("b"));
}
