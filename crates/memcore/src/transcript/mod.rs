//! Reads the client's transcripts: what the user said, what Claude replied, and what was done.
//!
//! Bytes become lines (`lines`), lines become records (`wire`), and records become redacted turns
//! (`narrator`). `Progress` holds all that is needed to go on later from where a reading stopped.

mod author;
mod automatic;
mod error_lines;
mod lines;
mod locate;
mod looking;
mod narrator;
mod opening;
pub mod paste;
mod queue;
mod rewind;
mod speech;
mod tools;
mod turn;
mod wire;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use author::Author;
pub use error_lines::error_lines;
pub use locate::{checked_path, find_by_id, newest};
pub use opening::Opening;
pub use speech::{author_by_wording, is_narration, own_words};
pub use turn::{Event, Kind, Turn};
pub use wire::mend;

use crate::{Error, Result};
use lines::{Cursor, Line, Lines};
use narrator::Narrator;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    cursor: Cursor,
    narrator: Narrator,
    damaged_lines: u64,
}

impl Progress {
    pub fn offset(&self) -> u64 {
        self.cursor.offset
    }

    /// The newline-ended lines read so far.
    pub fn lines(&self) -> u64 {
        self.cursor.lines
    }

    /// The git branch of the last record, if it was on one.
    pub fn branch(&self) -> Option<&str> {
        Some(self.narrator.branch.as_str())
            .filter(|branch| *branch != "HEAD" && crate::git::is_branch_name(branch))
    }

    pub fn damaged_lines(&self) -> u64 {
        self.damaged_lines
    }
}

pub struct Reader {
    lines: Lines,
    narrator: Narrator,
    damaged_lines: u64,
    started_over: bool,
}

impl Reader {
    /// Goes on from `progress`, or from the start if the file is no longer the one that was read.
    pub fn open(path: &Path, progress: Progress) -> Result<Self> {
        // Opening a named pipe would block.
        if !fs_err::metadata(path)?.is_file() {
            return Err(Error::NotAFile(path.to_owned()));
        }
        let Progress { cursor, mut narrator, damaged_lines } = progress;
        let lines = Lines::open(path, &cursor)?;
        let started_over = lines.offset() < cursor.offset;
        if started_over {
            narrator.start_over();
        }
        Ok(Self { lines, narrator, damaged_lines, started_over })
    }

    pub fn started_over(&self) -> bool {
        self.started_over
    }

    pub fn offset(&self) -> u64 {
        self.lines.offset()
    }

    /// Skips ahead until at most `max_bytes` are left to read, and returns how many were skipped.
    pub(crate) fn limit_to_last(&mut self, max_bytes: u64) -> Result<u64> {
        Ok(self.lines.limit_to_last(max_bytes)?)
    }

    /// The events of the next line, which are often none; `None` at the end.
    pub fn next_line(&mut self) -> Result<Option<Vec<Event>>> {
        let mut events = Vec::new();
        let intact = match self.lines.next()? {
            None => return Ok(None),
            Some(Line::TooLong) => false,
            Some(Line::Whole { number, offset, bytes }) => {
                let mut queued = Vec::new();
                let intact = wire::for_each_record(bytes, |record| {
                    queued.extend(self.narrator.follow_queue(&record, offset));
                    self.narrator.read(&record, number, &mut events);
                });
                for offset in queued {
                    wire::for_each_record(self.lines.line_at(offset)?, |record| {
                        self.narrator.read_queued(&record, number, &mut events);
                    });
                }
                intact
            }
        };
        self.damaged_lines += u64::from(!intact);
        Ok(Some(events))
    }

    pub fn finish(self) -> Result<Progress> {
        Ok(Progress {
            cursor: self.lines.cursor()?,
            narrator: self.narrator,
            damaged_lines: self.damaged_lines,
        })
    }
}
