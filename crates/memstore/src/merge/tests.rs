use std::collections::BTreeSet;

use chrono::TimeDelta;
use memcore::Time;
use memcore::memory::entry_key;
use memcore::text::fingerprint;
use testkit::Scratch;

use super::incoming::{ImportedEntry, ImportedFile, Incoming, MergeMode};
use super::lines::with_own_secrets;
use super::local::{LocalMemory, LocalTopic};
use super::plan::{EntryAction, FileAction, MergePlan};
use super::seen::{SeenVersions, version_of};
use super::texts::{Renamed, log_additions, rewrite_links, topic_additions};
use crate::db::{Departure, Record, State};

const TEXT: &str = "Use pnpm.";
const LINKED: &str = "[Ports](ports.md) — where things listen";

fn day(number: i64) -> Option<Time> {
    Some(Scratch::NOW + TimeDelta::days(number))
}

fn live(text: &str, since: i64) -> Record {
    Record { text: text.into(), since: day(since), ..Record::default() }
}

fn left(text: &str, state: State, departure: Departure, at: i64) -> Record {
    Record { state, departure: Some(departure), left_at: day(at), ..live(text, 0) }
}

fn forgotten(text: &str, at: i64) -> Record {
    left(text, State::Forgotten, Departure::TakenOut, at)
}

fn local(records: impl IntoIterator<Item = Record>) -> LocalMemory {
    let records = records.into_iter().map(|record| (entry_key(&record.text), record)).collect();
    LocalMemory { records, ..LocalMemory::default() }
}

fn incoming(mode: MergeMode, records: impl IntoIterator<Item = Record>) -> Incoming {
    let entry = |record: Record| match (entry_key(&record.text), record.state) {
        (key, State::Live | State::Archived) => {
            ImportedEntry { key, markdown: format!("- {}\n", record.text), pinned: false, record }
        }
        (key, _) => ImportedEntry::tombstone(&key, &record),
    };
    Incoming { mode, entries: records.into_iter().map(entry).collect(), ..Incoming::default() }
}

fn action(mode: MergeMode, ours: &LocalMemory, theirs: Record) -> EntryAction {
    MergePlan::new(ours, &incoming(mode, [theirs])).entries.remove(0).1
}

#[test]
fn the_side_that_changed_an_entry_later_wins() {
    let key = || entry_key(TEXT);
    for (ours, theirs, expected) in [
        (None, live(TEXT, 1), EntryAction::Add),
        (None, forgotten(TEXT, 1), EntryAction::Archive),
        (Some(live(TEXT, 1)), live(TEXT, 2), EntryAction::Update(key())),
        (Some(live(TEXT, 1)), forgotten(TEXT, 2), EntryAction::Remove(key())),
        (Some(live(TEXT, 3)), forgotten(TEXT, 2), EntryAction::Ignore),
        (Some(forgotten(TEXT, 2)), live(TEXT, 1), EntryAction::Reject),
        (Some(forgotten(TEXT, 2)), live(TEXT, 3), EntryAction::Add),
        (Some(forgotten(TEXT, 2)), Record { outlived: day(2), ..live(TEXT, 1) }, EntryAction::Add),
        (Some(forgotten(TEXT, 2)), forgotten(TEXT, 3), EntryAction::Ignore),
    ] {
        let case = format!("{ours:?} and {theirs:?}");
        assert_eq!(action(MergeMode::LaterWins, &local(ours), theirs), expected, "{case}");
    }
}

#[test]
fn restoring_brings_back_and_removes_nothing_and_adding_only_brings_nothing_back() {
    let (kept, gone) = (local([live(TEXT, 1)]), local([forgotten(TEXT, 2)]));
    assert_eq!(action(MergeMode::Restore, &gone, live(TEXT, 1)), EntryAction::Add);
    assert_eq!(action(MergeMode::Restore, &kept, forgotten(TEXT, 2)), EntryAction::Ignore);
    assert_eq!(action(MergeMode::AddOnly, &gone, live(TEXT, 3)), EntryAction::Reject);
}

#[test]
fn an_entry_that_was_archived_elsewhere_stays_if_it_only_lacked_room_or_is_pinned_here() {
    let mut ours = local([live(TEXT, 1)]);
    let archived = |departure| left(TEXT, State::Archived, departure, 2);
    let removal = EntryAction::Remove(entry_key(TEXT));
    assert_eq!(action(MergeMode::LaterWins, &ours, archived(Departure::SetAside)), EntryAction::Ignore);
    assert_eq!(action(MergeMode::LaterWins, &ours, archived(Departure::Replaced)), removal);
    ours.pinned.insert(entry_key(TEXT));
    assert_eq!(action(MergeMode::LaterWins, &ours, archived(Departure::Replaced)), EntryAction::Ignore);
    assert_eq!(action(MergeMode::LaterWins, &ours, forgotten(TEXT, 2)), removal);
}

#[test]
fn an_entry_is_known_under_a_renamed_link_but_not_under_another_title() {
    let ours = local([live(LINKED, 1)]);
    let with = |from, to| action(MergeMode::LaterWins, &ours, live(&LINKED.replace(from, to), 1));
    assert_eq!(with("ports.md", "ports-2.md"), EntryAction::Update(entry_key(LINKED)));
    assert_eq!(with("[Ports](ports.md)", "[Hosts](hosts.md)"), EntryAction::Add);
}

#[test]
fn what_is_only_in_our_archive_or_was_purged_under_another_link_is_rejected() {
    let mut ours = LocalMemory { archived: [entry_key(TEXT)].into(), ..LocalMemory::default() };
    assert_eq!(action(MergeMode::LaterWins, &ours, live(TEXT, 1)), EntryAction::Reject);
    ours.records.insert(entry_key(LINKED), Record { state: State::Purged, ..Record::default() });
    let relinked = Record { replaced: vec![LINKED.into()], ..live(&LINKED.replace("[Ports]", "[Net]"), 1) };
    assert_eq!(action(MergeMode::LaterWins, &ours, relinked), EntryAction::Reject);
}

/// Plans `ports.md` with this text, which the other side made from the `earlier` texts.
fn file_action(ours: &LocalMemory, mut theirs: Incoming, text: &str, earlier: &[&str]) -> FileAction {
    let versions: BTreeSet<String> = earlier.iter().chain([&text]).map(|text| version_of(text)).collect();
    theirs.files.push(ImportedFile { versions, ..ImportedFile::new("ports.md".into(), text.into()) });
    MergePlan::new(ours, &theirs).files.remove(0).1
}

fn with_topic(name: &str, text: &str) -> LocalMemory {
    let topic = LocalTopic { text: text.into(), version: version_of(text) };
    LocalMemory { topics: [(name.to_owned(), topic)].into(), ..LocalMemory::default() }
}

#[test]
fn a_topic_file_is_matched_by_its_versions_and_not_by_its_name() {
    let plan = |ours: &LocalMemory| file_action(ours, Incoming::default(), "9443\n", &["8443\n"]);
    let update = |name: &str| FileAction::Update { name: name.into(), is_later: true };
    assert_eq!(plan(&with_topic("ports.md", "8443\n")), update("ports.md"));
    assert_eq!(plan(&with_topic("ports-2.md", "8443\n")), update("ports-2.md"));
    assert_eq!(plan(&with_topic("ports.md", "Harbours.\n")), FileAction::Add);

    let mut ahead = with_topic("ports.md", "10443\n");
    ahead.seen.add("ports.md", &version_of("9443\n"));
    assert_eq!(plan(&ahead), FileAction::Keep("ports.md".into()));
}

#[test]
fn a_deleted_topic_file_comes_back_only_with_a_new_entry_or_on_request() {
    let mut ours = LocalMemory::default();
    ours.seen.add("ports.md", &version_of("8443\n"));
    let plan = |ours: &LocalMemory, theirs| file_action(ours, theirs, "8443\n", &[]);
    assert_eq!(plan(&ours, Incoming::default()), FileAction::Reject);
    assert_eq!(plan(&ours, incoming(MergeMode::Restore, [])), FileAction::Add);
    assert_eq!(plan(&ours, incoming(MergeMode::LaterWins, [live(LINKED, 1)])), FileAction::Add);
    for mode in [MergeMode::LaterWins, MergeMode::AddOnly] {
        assert_eq!(
            plan(&local([forgotten(LINKED, 2)]), incoming(mode, [live(LINKED, 1)])),
            FileAction::Ignore
        );
    }
}

#[test]
fn an_imported_memory_is_taken_once_and_never_after_it_was_forgotten() {
    let ours = LocalMemory {
        import_names: ["changed.md", "forgotten.md"].map(String::from).into(),
        import_texts: [("notes/changed.md".into(), fingerprint("Old."))].into(),
        ..LocalMemory::default()
    };
    let taken = |mode| {
        let files =
            [("changed", "New."), ("forgotten", "Gone."), ("copy", "Old."), ("a", "Two."), ("b", "Two.")];
        let imports = files.map(|(name, text)| ImportedFile::new(format!("notes/{name}.md"), text.into()));
        let theirs = Incoming { mode, imports: imports.into(), ..Incoming::default() };
        Vec::from_iter(MergePlan::new(&ours, &theirs).imports.iter().map(|file| file.file_name().to_owned()))
    };
    assert_eq!(taken(MergeMode::AddOnly), ["changed.md", "a.md"]);
    assert_eq!(taken(MergeMode::LaterWins), ["copy.md", "a.md", "b.md"]);
}

#[test]
fn a_topic_gains_new_paragraphs_but_not_those_that_were_deleted_here() {
    let mut seen = SeenVersions::default();
    seen.add_parts("a.md", "First.\n\nDeleted.\n");
    let added = |ours, theirs, is_later| {
        topic_additions("a.md", ours, theirs, is_later, &seen).map(|all| all.concat())
    };
    assert_eq!(added("First.\r\n", "First.\n\nLast.\n", false).unwrap(), "\nLast.\n");
    assert_eq!(added("First.\n", "First.\n\nDeleted.\n", false).unwrap(), "");
    assert_eq!(
        added("First.\n", "First.\n\nDeleted.\n\nLast.\n", false).unwrap(),
        "\n## From an import\n\nLast.\n"
    );
    assert_eq!(added("First.\n", "Corrected.\n", true), None);
    assert!(added("DB_PASSWORD=Zx81kQp27L\n", "Corrected.\n", true).is_some());
}

#[test]
fn a_log_gains_the_sections_that_it_lacks_and_a_title_only_once() {
    let theirs = "# Log\r\n\r\n## One\r\n- a\r\n\r\n## Two\r\n- b\r\n";
    assert_eq!(log_additions("", theirs), ["# Log", "## One\n- a", "## Two\n- b"]);
    assert_eq!(log_additions("# Our log\n\n## One\n- a\n", theirs), ["## Two\n- b"]);
}

#[test]
fn only_links_to_renamed_files_are_rewritten() {
    let renamed = Renamed::from([("a.md".into(), "a-2.md".into())]);
    assert_eq!(rewrite_links("[A](a.md), [B](b.md) and a.md", &renamed), "[A](a-2.md), [B](b.md) and a.md");
}

#[test]
fn our_secrets_stay_in_a_file_that_the_other_side_has_edited_elsewhere() {
    let ours = "- port: 1\n- DB_PASSWORD=Zx81kQp27L\n- API_TOKEN=Qw93mVt55K\n\n<private>\nOne.\n\nTwo.\n</private>\n\nEnd.\n";
    let sent = memcore::redact_markdown(ours);
    for (from, to) in [("port: 1", "port: 2"), ("End.", "End.\n\nMore."), ("- port: 1\n", "")] {
        assert_eq!(with_own_secrets(ours, &sent.replace(from, to)), ours.replace(from, to));
    }
    let without_token = with_own_secrets(ours, &sent.replace("- API_TOKEN=[redacted]\n", ""));
    assert_eq!(without_token, ours.replace("- API_TOKEN=Qw93mVt55K\n", ""));
}
