//! Holds memory from elsewhere as plain data. An export stores its entries and files in these same types.

use std::collections::BTreeSet;

use memcore::Time;
use memcore::memory::{Document, Entry};
use serde::{Deserialize, Serialize};

use crate::db::Record;

/// Says which side wins when both know an entry or a file.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum MergeMode {
    /// The side that changed it later wins, so removals are merged too.
    #[default]
    LaterWins,
    /// What was removed here comes back, and nothing is removed.
    Restore,
    /// The source has no dates or versions to compare, so only what is new here is added.
    AddOnly,
    /// A sync has compared the versions, and the source has only what wins. A file with no text is deleted.
    Settled,
}

/// Holds what a source has for one project, or for global memory. Its texts and names are safe already.
#[derive(Default)]
pub struct Incoming {
    pub mode: MergeMode,
    pub entries: Vec<ImportedEntry>,
    /// The source is version 0.1.0, whose tombstones have only the caseless part of a key.
    pub has_caseless_keys: bool,
    /// The source's MEMORY.md, from which new entries take their order.
    pub memory_file: String,
    /// Topic files, and the decision log if the source has versions of it.
    pub files: Vec<ImportedFile>,
    /// Logs without versions. Each section that ours lacks is appended.
    pub logs: Vec<ImportedFile>,
    /// Imported memories, which are searched but are not part of MEMORY.md.
    pub imports: Vec<ImportedFile>,
    /// Where the imported memories come from, for the change's summary.
    pub source_name: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ImportedEntry {
    /// The key in the source, which may be that of the text before it was redacted.
    pub key: String,
    /// The entry's lines. They are empty for what was forgotten, deleted or purged.
    pub markdown: String,
    pub pinned: bool,
    pub record: Record,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ImportedFile {
    /// The path inside its folder.
    pub name: String,
    pub modified: Option<Time>,
    pub text: String,
    /// Hashes of this text, and of those that the file had when it was exported or imported before.
    #[serde(default)]
    pub versions: BTreeSet<String>,
}

impl MergeMode {
    /// Tells whether the source's files have versions, which are compared with those seen here before.
    pub(super) fn has_versions(self) -> bool {
        matches!(self, Self::LaterWins | Self::Restore)
    }
}

impl ImportedEntry {
    /// Takes an entry as a file has it. It gets no date, since it is not new.
    pub(crate) fn found(document: &Document, entry: &Entry) -> Self {
        let markdown = format!("{}\n", document.raw(entry).trim_end());
        Self { key: entry.key.clone(), markdown, pinned: entry.pinned, record: Record::found(entry, None) }
    }

    /// Stands for an entry that has left memory, without its text.
    pub(crate) fn tombstone(key: &str, record: &Record) -> Self {
        Self { key: key.to_owned(), markdown: String::new(), pinned: false, record: record.tombstone() }
    }
}

impl ImportedFile {
    pub fn new(name: String, text: String) -> Self {
        Self { name, text, ..Self::default() }
    }

    pub(super) fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }
}

/// Parses one entry's lines. Returns `None` for a tombstone, which has none.
pub(crate) fn parse_entry(markdown: &str, record: &Record) -> Option<Entry> {
    let entry = Document::parse(markdown).entries().first()?.clone();
    Some(Entry { section: record.section.clone(), ..entry })
}
