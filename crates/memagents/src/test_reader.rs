//! Reads transcripts step by step for a test, and keeps the turns as the store would.

use std::io::Write;
use std::path::{Path, PathBuf};

use memcore::transcript::{Event, Kind, Turn};
use serde_json::Value;
use tempfile::TempDir;

use crate::{Progress, TranscriptSource};

/// Makes a path such as `/shop` a whole one on this system.
pub fn whole_path(path: &str) -> String {
    std::path::absolute(path).unwrap().display().to_string()
}

/// Shows a path in the same way on every system.
fn shown_path(path: &str) -> String {
    memcore::files::slashed(path.replace(&whole_path("/"), "/").as_ref())
}

pub struct TestReader {
    source: &'static dyn TranscriptSource,
    pub home: TempDir,
    pub progress: Progress,
    pub turns: Vec<Turn>,
    /// The events that are neither turns nor rewinds.
    pub others: Vec<Event>,
}

impl TestReader {
    pub fn new(source: &'static dyn TranscriptSource) -> Self {
        let home = tempfile::tempdir().unwrap();
        Self { source, home, progress: Progress::default(), turns: Vec::new(), others: Vec::new() }
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.path().join(name);
        memcore::files::replace_cache(&path, bytes.as_ref()).unwrap();
        path
    }

    pub fn append(&self, name: &str, records: &[Value]) -> PathBuf {
        let path = self.home.path().join(name);
        let mut file = memcore::files::open_private(&path).unwrap();
        records.iter().for_each(|record| writeln!(file, "{record}").unwrap());
        path
    }

    /// Reads on from the cursor, and returns all turns so far, one on each line.
    pub fn read(&mut self, path: &Path) -> String {
        let mut visit = |event| match event {
            Event::Turn(turn)
                if self.turns.iter().any(|old| (&old.uuid, old.part) == (&turn.uuid, turn.part)) => {}
            Event::Turn(turn) => self.turns.push(turn),
            Event::Rewind { from_seq } => self.turns.retain(|turn| turn.seq < from_seq),
            other => self.others.push(other),
        };
        self.progress = self.source.read(path, &self.progress.cursor, u64::MAX, &mut visit).unwrap().progress;
        let line = |Turn { kind, author, text, detail, .. }: &Turn| {
            let author = if kind.is_user() { format!(" {author:?}") } else { String::new() };
            let detail = if detail.is_empty() { String::new() } else { format!(" | {detail}") };
            let text = if *kind == Kind::Edit { &shown_path(text) } else { text };
            format!("{kind:?}{author}: {text}{detail}").replace('\n', " / ")
        };
        Vec::from_iter(self.turns.iter().map(line)).join("\n")
    }

    /// Adds one record at a time and reads after each, so that all state must last in the cursor.
    pub fn read_each(&mut self, name: &str, records: &[Value]) -> String {
        let mut shown = String::new();
        for record in records.chunks(1) {
            let path = self.append(name, record);
            shown = self.read(&path);
        }
        shown
    }
}
