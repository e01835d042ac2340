//! The memory folder that a session really had, which no reading of settings can know for certain.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

/// The client records it before its first request.
const MAX_BYTES: u64 = 4 << 20;
const IN_SYSTEM_PROMPT: &str = "file-based memory at `";

/// `None` when the transcript does not say, as with older clients.
pub fn memory_folder_in(transcript: &Path) -> Option<PathBuf> {
    let lines = BufReader::new(std::fs::File::open(transcript).ok()?.take(MAX_BYTES)).split(b'\n');
    let mut records =
        lines.map_while(Result::ok).filter_map(|line| serde_json::from_slice::<Value>(&line).ok());
    records
        .find_map(|record| loaded_index(&record["attachment"]).or_else(|| announced(&record["attachment"])))
}

fn loaded_index(attachment: &Value) -> Option<PathBuf> {
    let index = attachment["files"].as_array()?.iter().find(|file| file["type"] == "AutoMem")?;
    Path::new(index["path"].as_str()?).parent().map(Path::to_owned)
}

fn announced(attachment: &Value) -> Option<PathBuf> {
    let mut parts = attachment["systemPrompt"].as_array()?.iter().filter_map(Value::as_str);
    let (_, rest) = parts.find_map(|part| part.split_once(IN_SYSTEM_PROMPT))?;
    Some(Path::new(rest.split_once('`')?.0).components().collect())
}
