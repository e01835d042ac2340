//! Reads whole lines of JSON, in bounded memory, from a file that another process is appending to.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use fs_err::File;
use memchr::memmem;
use memcore::text;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MAX_LINE_BYTES: u64 = 64 << 20;
const MAX_DOCUMENT_BYTES: u64 = 256 << 20;
const MIN_BUFFER_BYTES: u64 = 4 << 10;
const MAX_BUFFER_BYTES: u64 = 256 << 10;
const FINGERPRINT_BYTES: u64 = 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Position {
    pub offset: u64,
    pub lines: u64,
    /// A hash of the bytes just before `offset`. It differs when the file was truncated or replaced.
    fingerprint: String,
}

pub enum Line<'a> {
    Whole { number: u64, offset: u64, bytes: &'a [u8] },
    TooLong,
}

pub struct Lines {
    file: BufReader<File>,
    line: Vec<u8>,
    pub offset: u64,
    lines: u64,
    at_end: bool,
}

impl Lines {
    /// Opens the file at a position, or at its start if it is no longer the file that was read.
    pub fn open(path: &Path, position: &Position) -> memcore::Result<Self> {
        Self::of(open_file(path)?, position)
    }

    /// Does the same with a file that is open.
    pub fn of(mut file: File, position: &Position) -> memcore::Result<Self> {
        let same_file = fingerprint(&file, position.offset).is_ok_and(|found| found == position.fingerprint);
        let (offset, lines) = if same_file { (position.offset, position.lines) } else { (0, 0) };
        file.seek(SeekFrom::Start(offset))?;
        // A hook's tail is mostly short, and clearing the whole buffer would take longer than reading it.
        let unread = file.metadata()?.len().saturating_sub(offset);
        let file = BufReader::with_capacity(unread.clamp(MIN_BUFFER_BYTES, MAX_BUFFER_BYTES) as usize, file);
        Ok(Self { file, line: Vec::new(), offset, lines, at_end: false })
    }

    /// Skips whole lines until at most `max_bytes` are left, and returns how many bytes it skipped.
    pub fn limit_to_last(&mut self, max_bytes: u64) -> io::Result<u64> {
        let before = self.offset;
        let start = self.file.get_ref().metadata()?.len().saturating_sub(max_bytes);
        if start > before {
            self.file.seek(SeekFrom::Start(start))?;
            self.offset = start + self.file.skip_until(b'\n')? as u64;
        }
        Ok(self.offset - before)
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        if self.at_end {
            return Ok(None);
        }
        self.line.clear();
        let length = self.file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)? as u64;
        let number = self.lines + 1;
        if self.line.ends_with(b"\n") {
            self.lines = number;
        } else if length == MAX_LINE_BYTES {
            self.offset += length + self.file.skip_until(b'\n')? as u64;
            self.lines = number;
            return Ok(Some(Line::TooLong));
        } else {
            // With no newline yet, only a complete record is safe to take: the rest may still be coming.
            self.at_end = true;
            if !self.line.ends_with(b"}") || serde_json::from_slice::<IgnoredAny>(&self.line).is_err() {
                return Ok(None);
            }
        }
        self.offset += length;
        Ok(Some(Line::Whole { number, offset: self.offset - length, bytes: &self.line }))
    }

    /// Reads the line that starts at an earlier `offset`, and then returns to the current one.
    pub fn line_at(&mut self, offset: u64) -> io::Result<&[u8]> {
        let resume_at = self.file.stream_position()?;
        self.file.seek(SeekFrom::Start(offset))?;
        self.line.clear();
        self.file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)?;
        self.file.seek(SeekFrom::Start(resume_at))?;
        Ok(&self.line)
    }

    pub fn position(self) -> io::Result<Position> {
        let fingerprint = fingerprint(self.file.get_ref(), self.offset)?;
        Ok(Position { offset: self.offset, lines: self.lines, fingerprint })
    }
}

pub fn open_file(path: &Path) -> memcore::Result<File> {
    // Opening a named pipe would block.
    if !fs_err::metadata(path)?.is_file() {
        return Err(memcore::Error::NotAFile(path.to_owned()));
    }
    Ok(File::open(path)?)
}

/// Parses one record. A blank line gives `Null`, and damage gives `None`.
pub fn parse(json: &[u8]) -> Option<Value> {
    match repair_unicode(json).trim_start_matches('\u{feff}').trim_ascii() {
        "" => Some(Value::Null),
        json => serde_json::from_str(json).ok().filter(Value::is_object),
    }
}

/// Reads a file that is one JSON object, as the oldest formats are. Damage gives `None`.
pub fn read_document(path: &Path) -> memcore::Result<Option<Value>> {
    let mut json = Vec::new();
    open_file(path)?.take(MAX_DOCUMENT_BYTES).read_to_end(&mut json)?;
    Ok(parse(&json))
}

/// Returns a string's text, and an empty one for any other value.
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Returns the members of a list, and none for any other value.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn fingerprint(mut file: &File, offset: u64) -> io::Result<String> {
    let length = offset.min(FINGERPRINT_BYTES);
    let mut bytes = vec![0; length as usize];
    file.seek(SeekFrom::Start(offset - length))?;
    file.read_exact(&mut bytes)?;
    Ok(text::fingerprint(bytes))
}

/// Replaces invalid bytes and unpaired surrogates in JSON. A client can cut a string in the middle of an
/// emoji, and that would fail the whole value.
pub fn repair_unicode(json: &[u8]) -> Cow<'_, str> {
    const ESCAPE_BYTES: usize = r"\u0000".len();
    let unit = |json: &str, at: usize| {
        u16::from_str_radix(json.get(at..at + ESCAPE_BYTES)?.strip_prefix(r"\u")?, 16).ok()
    };
    let mut json = str::from_utf8(json).map_or_else(|_| String::from_utf8_lossy(json), Cow::Borrowed);
    let mut from = 0;
    while let Some(at) = memmem::find(&json.as_bytes()[from..], br"\u").map(|found| from + found) {
        from = at + 1;
        let is_escape = json[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0;
        match (unit(&json, at).filter(|_| is_escape), unit(&json, at + ESCAPE_BYTES)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => from = at + 2 * ESCAPE_BYTES,
            (Some(0xd800..=0xdfff), _) => json.to_mut().replace_range(at..at + ESCAPE_BYTES, r"\ufffd"),
            _ => {}
        }
    }
    json
}
