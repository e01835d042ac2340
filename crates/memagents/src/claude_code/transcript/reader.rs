//! Feeds a transcript's lines to the parser, and keeps in the cursor all that is needed to go on later.

use std::path::Path;

use memcore::transcript::{Cursor, Event};
use serde::{Deserialize, Serialize};

use super::parser::TurnParser;
use super::record::for_each_record;
use crate::jsonl::{Line, Lines, Position};
use crate::{Progress, Reading, Result};

/// The content of a cursor. It is stored, so the names of its fields in JSON are fixed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    #[serde(rename = "cursor")]
    position: Position,
    #[serde(rename = "narrator")]
    parser: TurnParser,
    damaged_lines: u64,
}

impl State {
    pub fn of(cursor: &Cursor) -> Option<Self> {
        serde_json::from_str(cursor.0.as_ref().map_or("{}", |json| json.get())).ok()
    }

    pub fn progress(self, cursor: Cursor) -> Progress {
        let branch = Some(self.parser.branch).filter(|name| name != "HEAD" && memcore::is_branch_name(name));
        let Position { offset: bytes, lines, .. } = self.position;
        Progress { cursor, bytes, lines, damaged_lines: self.damaged_lines, branch }
    }

    /// Returns the events of the next line, which often has none, or `None` at the end of the file.
    fn read_line(&mut self, lines: &mut Lines) -> Result<Option<Vec<Event>>> {
        let (mut events, mut queued) = (Vec::new(), Vec::new());
        let intact = match lines.next()? {
            None => return Ok(None),
            Some(Line::TooLong) => false,
            Some(Line::Whole { number, offset, bytes }) => {
                let intact = for_each_record(bytes, |record| {
                    queued.extend(self.parser.follow_queue(&record, offset));
                    self.parser.read(&record, number, &mut events);
                });
                for offset in queued {
                    let line = lines.line_at(offset)?;
                    for_each_record(line, |record| self.parser.read_queued(&record, number, &mut events));
                }
                intact
            }
        };
        self.damaged_lines += u64::from(!intact);
        Ok(Some(events))
    }
}

pub fn read(path: &Path, from: &Cursor, max_bytes: u64, visit: &mut dyn FnMut(Event)) -> Result<Reading> {
    let mut state = State::of(from).unwrap_or_default();
    let mut lines = Lines::open(path, &state.position)?;
    let started_over = lines.offset < state.position.offset;
    if started_over {
        state.parser.start_over();
    }
    let skipped_bytes = lines.limit_to_last(max_bytes)?;
    while let Some(events) = state.read_line(&mut lines)? {
        events.into_iter().for_each(&mut *visit);
    }
    state.position = lines.position()?;
    let cursor = Cursor(serde_json::value::to_raw_value(&state).ok());
    Ok(Reading { progress: state.progress(cursor), started_over, skipped_bytes })
}

/// Reads the events before a cursor once more. Returns `None` if the file is gone, unreadable or replaced.
pub fn read_again(path: &Path, up_to: &Cursor) -> Option<Vec<Event>> {
    let end = State::of(up_to)?.position;
    let is_same_file = Lines::open(path, &end).ok()?.offset == end.offset;
    let mut lines = Lines::open(path, &Position::default()).ok().filter(|_| is_same_file)?;
    let (mut state, mut events) = (State::default(), Vec::new());
    while lines.offset < end.offset {
        events.extend(state.read_line(&mut lines).ok()??);
    }
    Some(events)
}
