//! Names and reads Gemini CLI's files: `tmp/PROJECT/chats/session-TIME-SHORT_ID.jsonl`, and formerly `.json`.

use std::io::Read;
use std::path::{Path, PathBuf};

use memcore::{SessionId, files};
use serde_json::Value;

use crate::jsonl::{self, Line, Lines, Position};

/// Both forms start with the session's id and time.
const OPENING_BYTES: u64 = 4096;

#[derive(Default)]
pub struct Recording {
    pub records: Vec<Value>,
    pub damaged_lines: u64,
}

impl Recording {
    pub fn read(path: &Path) -> memcore::Result<Self> {
        let mut recording = Self::default();
        if files::has_extension(path, "json") {
            recording.add(jsonl::read_document(path)?);
            return Ok(recording);
        }
        let mut lines = Lines::open(path, &Position::default())?;
        while let Some(line) = lines.next()? {
            match line {
                Line::Whole { bytes, .. } => recording.add(jsonl::parse(bytes)),
                Line::TooLong => recording.add(None),
            }
        }
        Ok(recording)
    }

    fn add(&mut self, record: Option<Value>) {
        self.damaged_lines += u64::from(record.is_none());
        self.records.extend(record);
    }
}

/// Returns a text field from the start of the file, without parsing all that follows.
pub fn opening_field(path: &Path, name: &str) -> Option<String> {
    let mut opening = Vec::new();
    jsonl::open_file(path).ok()?.take(OPENING_BYTES).read_to_end(&mut opening).ok()?;
    let opening = String::from_utf8_lossy(&opening);
    let value = opening.split_once(&format!("\"{name}\""))?.1.trim_start().strip_prefix(':')?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}

pub fn session_id(path: &Path) -> Option<SessionId> {
    let is_json = files::has_extension(path, "jsonl") || files::has_extension(path, "json");
    let is_named = is_json && files::name_of(path).starts_with("session-");
    is_named.then(|| opening_field(path, "sessionId"))??.parse().ok()
}

/// Lists a session's files in a folder, oldest first. Some versions began another at each compression, and
/// one that is resumed is copied from the old form into the new.
pub fn of_session(session: &SessionId, folder: &Path) -> Vec<PathBuf> {
    let mut paths = files::list(folder).unwrap_or_default();
    let short = &session.as_str()[..8];
    paths.retain(|path| files::name_of(path).contains(short) && session_id(path).as_ref() == Some(session));
    paths
}
