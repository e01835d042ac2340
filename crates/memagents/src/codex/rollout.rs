//! Names, finds and opens rollouts: `sessions/YYYY/MM/DD/rollout-TIME-SESSION.jsonl`.
//!
//! After a rewind Codex goes on in a new file, `…SESSION_SEGMENT.jsonl`. An idle file may become `.jsonl.zst`.

use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use fs_err::File;
use memcore::{SessionId, files};
use ruzstd::decoding::StreamingDecoder;
use serde_json::Value;

use super::meta;
use crate::jsonl::{self, Lines, Position};

const UUID_BYTES: usize = 36;
/// The year, the month and the day.
const FOLDER_LEVELS: usize = 3;
const MAX_UNPACKED_BYTES: u64 = 4 << 30;

pub struct Name {
    pub session: SessionId,
    /// It is empty for the session's first file. A later segment's sorts after an earlier one's.
    pub segment: String,
}

impl Name {
    pub fn of(path: &Path) -> Option<Self> {
        let name = files::name_of(path).strip_prefix("rollout-")?;
        let stem = [".jsonl", ".jsonl.zst", ".json"].iter().find_map(|ending| name.strip_suffix(ending))?;
        let (stem, segment) = stem.split_once('_').unwrap_or((stem, ""));
        let session = stem.get(stem.len().checked_sub(UUID_BYTES)?..)?.parse().ok()?;
        Some(Self { session, segment: segment.into() })
    }

    /// Returns the id by which another rollout names this file as its base.
    pub fn id(&self) -> &str {
        if self.segment.is_empty() { self.session.as_str() } else { &self.segment }
    }
}

/// Lists the folders in Codex's own that may hold rollouts.
pub fn folders(home: &Path) -> Vec<PathBuf> {
    let mut level = meta::folders(home).to_vec();
    let mut all = level.clone();
    for _ in 0..FOLDER_LEVELS {
        let is_date = |path: &PathBuf| files::name_of(path).parse::<u16>().is_ok();
        level = level.iter().flat_map(|folder| files::list(folder)).flatten().filter(is_date).collect();
        all.extend_from_slice(&level);
    }
    all
}

/// Lists a session's files.
pub fn of_session(session: &SessionId, home: &Path) -> Vec<(Name, PathBuf)> {
    let paths = folders(home).into_iter().flat_map(|folder| files::list(&folder)).flatten();
    paths.filter_map(|path| Some((Name::of(&path).filter(|name| name.session == *session)?, path))).collect()
}

/// Returns Codex's folder, and whether the rollout is in its archive.
pub fn home_of(path: &Path) -> Option<(&Path, bool)> {
    path.ancestors().find_map(|home| {
        let [live, archived] = meta::folders(home).map(|folder| path.starts_with(folder));
        (live || archived).then_some((home, archived))
    })
}

/// Tells whether it is from the first Codex, which wrote one JSON object.
pub fn is_document(path: &Path) -> bool {
    files::has_extension(path, "json")
}

/// Returns the file's content from its start.
pub fn content(path: &Path) -> memcore::Result<Box<dyn Read>> {
    let file = jsonl::open_file(path)?;
    if !files::has_extension(path, "zst") {
        return Ok(Box::new(file));
    }
    let decoder = StreamingDecoder::new(BufReader::new(file)).map_err(|error| damaged(path, error))?;
    Ok(Box::new(decoder.take(MAX_UNPACKED_BYTES)))
}

pub fn read_meta(path: &Path) -> Option<Value> {
    if is_document(path) {
        return jsonl::read_document(path).ok()??.get_mut("session").map(Value::take);
    }
    meta::read(content(path).ok()?)
}

/// Opens the lines at a position, which holds whether or not the file has been compressed since.
pub fn lines(path: &Path, position: &Position) -> memcore::Result<Lines> {
    if !files::has_extension(path, "zst") {
        return Lines::open(path, position);
    }
    // It has no name, so no text is left behind that is not redacted.
    let mut unpacked = tempfile::tempfile()?;
    io::copy(&mut content(path)?, &mut unpacked).map_err(|error| damaged(path, error))?;
    Lines::of(File::from_parts(unpacked, path), position)
}

fn damaged(path: &Path, error: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("cannot unpack {} ({error})", path.display()))
}
