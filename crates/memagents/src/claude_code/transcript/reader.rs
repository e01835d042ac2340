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
        Progress {
            stays: Vec::new(),
            cursor,
            bytes,
            lines,
            damaged_lines: self.damaged_lines,
            branch,
            other_calls: self.parser.other_calls,
        }
    }

    /// Visits the events of the lines that start before the offset `end`.
    fn read_to(&mut self, end: u64, lines: &mut Lines, visit: &mut dyn FnMut(Event)) -> Result<()> {
        while lines.offset < end
            && let Some(line) = lines.next()?
        {
            let Line::Whole { number, offset, bytes } = line else {
                self.damaged_lines += 1;
                continue;
            };
            let (mut events, mut queued) = (Vec::new(), Vec::new());
            let intact = for_each_record(bytes, |record| {
                queued.extend(self.parser.follow_queue(&record, offset));
                self.parser.read(&record, number, &mut events);
            });
            self.damaged_lines += u64::from(!intact);
            for offset in queued {
                let line = lines.line_at(offset)?;
                for_each_record(line, |record| self.parser.read_queued(&record, number, &mut events));
            }
            events.into_iter().for_each(&mut *visit);
        }
        Ok(())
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
    state.read_to(u64::MAX, &mut lines, visit)?;
    state.position = lines.position()?;
    let cursor = Cursor(serde_json::value::to_raw_value(&state).ok());
    Ok(Reading { progress: state.progress(cursor), started_over, skipped_bytes })
}

/// Reads the events before a cursor once more. Returns `None` if the file is gone, unreadable or replaced.
pub fn read_again(path: &Path, up_to: &Cursor) -> Option<Vec<Event>> {
    let end = State::of(up_to)?.position;
    let is_same_file = Lines::open(path, &end).ok()?.offset == end.offset;
    let mut lines = Lines::open(path, &Position::default()).ok().filter(|_| is_same_file)?;
    let mut events = Vec::new();
    State::default().read_to(end.offset, &mut lines, &mut |event| events.push(event)).ok()?;
    (lines.offset >= end.offset).then_some(events)
}
