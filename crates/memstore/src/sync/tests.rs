use std::collections::BTreeSet;

use super::replica::{FileContent, SyncedFile};
use super::text::passage_hashes;
use super::versions::{Members, Presence};

const LOG: &str = "DECISIONS.md";

/// Returns the version that a machine has after it gave the file this text. An empty one deletes it.
fn edited(before: &SyncedFile, name: &str, text: &str) -> SyncedFile {
    let mut version = before.version.clone();
    version.edits += 1;
    if !text.is_empty() {
        version.passages.set(&passage_hashes(name, text));
    }
    let content = FileContent { is_import: false, name: name.into(), modified: None, text: text.into() };
    SyncedFile { version, content: Some(content).filter(|_| !text.is_empty()) }
}

/// Joins two edits of `base` in both orders, which must agree.
fn joined(name: &str, base: &str, one: &str, other: &str) -> String {
    let base = edited(&SyncedFile::default(), name, base);
    let [one, other] = [one, other].map(|text| edited(&base, name, text));
    let (mut forth, mut back) = (one.clone(), other.clone());
    forth.join(other);
    back.join(one.clone());
    assert_eq!((forth.text(), &forth.version), (back.text(), &back.version));
    // Nothing that it was made from changes it again.
    for earlier in [base, one, forth.clone()] {
        back.join(earlier);
        assert_eq!((forth.text(), &forth.version), (back.text(), &back.version));
    }
    forth.text().to_owned()
}

#[test]
fn two_edits_of_a_file_both_count() {
    let base = "---\nname: a\n---\n\n# Title\n\nOne.\n\nTwo.\n";
    let with = |from, to| base.replace(from, to);
    assert_eq!(
        joined("a.md", base, &with("One.\n\n", ""), &with("Two.", "Two.\n\nThree.")),
        with("One.\n\nTwo.", "Two.\n\nThree.")
    );
    let both = joined("a.md", base, &with("One", "First"), &with("One", "Once"));
    assert!(
        both.starts_with("---\nname: a\n---\n\n# Title\n")
            && both.contains("First.")
            && both.contains("Once.")
            && !both.contains("One.")
    );
    assert_eq!(joined("a.md", "One.\n\nTwo.\n", "One.\n", "Two.\n"), "");
}

#[test]
fn a_deletion_gives_way_only_to_an_edit_that_it_has_not_seen() {
    assert_eq!(joined("a.md", "One.\n", "", "One.\n\nTwo.\n"), "One.\n\nTwo.\n");
    let kept = edited(&SyncedFile::default(), "a.md", "One.\n");
    let mut deleted = edited(&kept, "a.md", "");
    let written_again = edited(&deleted, "a.md", "One.\n");
    deleted.join(kept);
    assert_eq!(deleted.text(), "");
    deleted.join(written_again);
    assert_eq!(deleted.text(), "One.\n");
}

#[test]
fn the_log_is_joined_decision_by_decision() {
    let base = "# Log\n\n## One\n- a\n\n- b\n";
    let log = joined(LOG, base, &format!("{base}\n## Two\n- c\n"), &format!("{base}\n## Three\n- c\n"));
    assert!(
        log.starts_with(base) && log.contains("\n## Two\n- c\n") && log.contains("\n## Three\n- c\n"),
        "{log}"
    );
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
    assert!(!one.has("a") && one.has("b") && one.covers(&other) && !other.covers(&one));
    set(&mut one, &["a"]);
    other.join(&one);
    assert!(other.has("a") && !other.has("b"));
}
