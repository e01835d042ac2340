//! Reads what the first records of a transcript say about its session.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::sender::is_program_entrypoint;
use crate::Header;

const MAX_HEADER_BYTES: u64 = 16 << 20;
/// The client records its memory folder before its first request, so within this many bytes.
const MAX_SETUP_BYTES: u64 = 4 << 20;

/// Returns `None` if no early record names a directory.
pub fn read_header(transcript: &Path) -> Option<Header> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Fields {
        cwd: PathBuf,
        entrypoint: String,
        prompt_source: String,
    }

    let Fields { cwd, entrypoint, prompt_source } =
        records(transcript, MAX_HEADER_BYTES)?.find(|fields: &Fields| fields.cwd.is_absolute())?;
    // An editor or the desktop app sends a person's prompts through the SDK, under its own name.
    let is_unnamed_sdk = matches!(entrypoint.as_str(), "" | "cli") && prompt_source == "sdk";
    Some(Header {
        cwd,
        is_attended: !is_program_entrypoint(&entrypoint) && !is_unnamed_sdk,
        started: None,
        remote: None,
    })
}

/// Returns the memory folder that a session really had. Older clients do not record it.
pub fn memory_folder_in(transcript: &Path) -> Option<PathBuf> {
    let of_loaded_file = |attachment: &Value| {
        let file = attachment["files"].as_array()?.iter().find(|file| file["type"] == "AutoMem")?;
        Path::new(file["path"].as_str()?).parent().map(Path::to_owned)
    };
    let in_system_prompt = |attachment: &Value| {
        let mut parts = attachment["systemPrompt"].as_array()?.iter().filter_map(Value::as_str);
        let (_, rest) = parts.find_map(|part| part.split_once("file-based memory at `"))?;
        Some(Path::new(rest.split_once('`')?.0).components().collect())
    };
    records(transcript, MAX_SETUP_BYTES)?.find_map(|record: Value| {
        of_loaded_file(&record["attachment"]).or_else(|| in_system_prompt(&record["attachment"]))
    })
}

fn records<T: DeserializeOwned>(transcript: &Path, max_bytes: u64) -> Option<impl Iterator<Item = T>> {
    let lines = BufReader::new(std::fs::File::open(transcript).ok()?.take(max_bytes)).split(b'\n');
    Some(lines.map_while(Result::ok).filter_map(|line| serde_json::from_slice(&line).ok()))
}
