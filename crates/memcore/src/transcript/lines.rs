//! Whole lines from a file that another process is appending to, in bounded memory.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use fs_err::File;
use fs_err::os::unix::fs::FileExt;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::text;

const MAX_LINE_BYTES: u64 = 64 << 20;
const BUFFER_BYTES: usize = 256 << 10;
const FINGERPRINT_BYTES: u64 = 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Cursor {
    pub offset: u64,
    pub lines: u64,
    /// Of the bytes just before `offset`, which differ when the file was truncated or replaced.
    fingerprint: String,
}

pub(super) enum Line<'a> {
    Whole { number: u64, offset: u64, bytes: &'a [u8] },
    TooLong,
}

pub(super) struct Lines {
    file: BufReader<File>,
    line: Vec<u8>,
    offset: u64,
    lines: u64,
    at_end: bool,
}

impl Lines {
    pub fn open(path: &Path, cursor: &Cursor) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let same_file = fingerprint(&file, cursor.offset).is_ok_and(|found| found == cursor.fingerprint);
        let (offset, lines) = if same_file { (cursor.offset, cursor.lines) } else { (0, 0) };
        file.seek(SeekFrom::Start(offset))?;
        let file = BufReader::with_capacity(BUFFER_BYTES, file);
        Ok(Self { file, line: Vec::new(), offset, lines, at_end: false })
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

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

    /// The line that starts at an earlier `offset`.
    pub fn line_at(&mut self, offset: u64) -> io::Result<&[u8]> {
        let position = self.file.stream_position()?;
        self.file.seek(SeekFrom::Start(offset))?;
        self.line.clear();
        self.file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)?;
        self.file.seek(SeekFrom::Start(position))?;
        Ok(&self.line)
    }

    pub fn cursor(&self) -> io::Result<Cursor> {
        let fingerprint = fingerprint(self.file.get_ref(), self.offset)?;
        Ok(Cursor { offset: self.offset, lines: self.lines, fingerprint })
    }
}

fn fingerprint(file: &File, offset: u64) -> io::Result<String> {
    let length = offset.min(FINGERPRINT_BYTES);
    let mut bytes = vec![0; length as usize];
    file.read_exact_at(&mut bytes, offset - length)?;
    Ok(text::fingerprint(bytes))
}
