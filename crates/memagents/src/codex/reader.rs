//! Feeds a session's rollouts to the parser, and keeps in the cursor all that is needed to go on later.

use std::path::{Path, PathBuf};

use memcore::files::TextFile;
use memcore::transcript::{Author, Cursor, Event};
use serde::{Deserialize, Serialize};

use super::parser::TurnParser;
use super::rollout::{self, Name};
use crate::jsonl::{self, Line, Lines, Position, list, string};
use crate::turn_part::{Place, TurnPart};
use crate::{Progress, Reading, Result};

/// The content of a cursor. It is stored, so the names of its fields in JSON are fixed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// The ids of the files that the conversation runs through. `position` is in the last.
    files: Vec<String>,
    segment: String,
    position: Position,
    /// Records are numbered across those files. This is the number of the next one.
    next_ordinal: u64,
    parser: TurnParser,
    damaged_lines: u64,
}

/// An earlier file of the session, of which the records before `end` still count.
struct Base {
    id: String,
    path: Option<PathBuf>,
    end: u64,
}

impl State {
    pub fn of(cursor: &Cursor) -> Option<Self> {
        serde_json::from_str(cursor.0.as_ref().map_or("{}", |json| json.get())).ok()
    }

    pub fn progress(self, cursor: Cursor) -> Progress {
        Progress {
            cursor,
            bytes: self.position.offset,
            lines: self.position.lines.max(self.next_ordinal),
            damaged_lines: self.damaged_lines,
            branch: Some(self.parser.branch).filter(|name| memcore::is_branch_name(name)),
            other_calls: Vec::new(),
            stays: self.parser.stays,
        }
    }

    /// Moves on to a file that has not been read yet: it takes back what a rewind has abandoned, and reads
    /// what is unread in the files that the new one builds on.
    fn enter(&mut self, path: &Path, name: &Name, events: &mut Vec<Event>) -> Result<()> {
        let bases = bases(path, name);
        let kept = bases.iter().rfind(|base| self.files.contains(&base.id)).map_or(0, |base| base.end);
        self.parser.rewind_to_ordinal(kept, events);
        self.next_ordinal = self.next_ordinal.min(kept);
        for Base { path, end, .. } in &bases {
            if let Some(path) = path.as_ref().filter(|_| self.next_ordinal < *end) {
                self.read_lines(
                    &mut rollout::lines(path, &Position::default())?,
                    self.next_ordinal..*end,
                    events,
                )?;
            }
        }
        self.files = bases.into_iter().map(|base| base.id).chain([name.id().to_owned()]).collect();
        (self.segment, self.position) = (name.segment.clone(), Position::default());
        Ok(())
    }

    fn read_lines(
        &mut self,
        lines: &mut Lines,
        ordinals: std::ops::Range<u64>,
        events: &mut Vec<Event>,
    ) -> Result<()> {
        while let Some(line) = lines.next()? {
            let parsed = match line {
                Line::Whole { number, bytes, .. } => jsonl::parse(bytes).map(|record| (number, record)),
                Line::TooLong => None,
            };
            let Some((number, record)) = parsed else {
                self.damaged_lines += 1;
                continue;
            };
            let ordinal = record["ordinal"].as_u64().unwrap_or(number - 1);
            if ordinals.contains(&ordinal) {
                self.next_ordinal = ordinal + 1;
                self.parser.read(&record, ordinal, events);
            }
        }
        Ok(())
    }

    /// Reads the one object that the first Codex wrote again after each turn.
    fn read_document(&mut self, path: &Path, events: &mut Vec<Event>) -> Result<()> {
        let Some(document) = jsonl::read_document(path)? else {
            self.damaged_lines += 1;
            return Ok(());
        };
        let records = [&document["session"]].into_iter().chain(list(&document["items"]));
        let first = self.next_ordinal;
        for (ordinal, record) in (0..).zip(records).skip_while(|(ordinal, _)| *ordinal < first) {
            self.next_ordinal = ordinal + 1;
            self.parser.read(record, ordinal, events);
        }
        Ok(())
    }
}

pub fn read(path: &Path, from: &Cursor, visit: &mut dyn FnMut(Event)) -> Result<Reading> {
    let (mut state, mut events) = (State::of(from).unwrap_or_default(), Vec::new());
    let name = Name::of(path);
    if name.as_ref().is_some_and(|name| name.segment < state.segment) {
        // A marker from before a rewind may name the file that was left behind.
        return Ok(Reading { progress: state.progress(from.clone()), started_over: false, skipped_bytes: 0 });
    }
    if let Some(name) = name.as_ref().filter(|name| state.files.last().is_none_or(|id| id != name.id())) {
        state.enter(path, name, &mut events)?;
    }
    let mut started_over = false;
    if rollout::is_document(path) {
        state.read_document(path, &mut events)?;
    } else {
        let mut lines = rollout::lines(path, &state.position)?;
        started_over = lines.offset < state.position.offset;
        if started_over {
            state = State { parser: state.parser.started_over(), ..State::default() };
            name.iter().try_for_each(|name| state.enter(path, name, &mut events))?;
        }
        state.read_lines(&mut lines, 0..u64::MAX, &mut events)?;
        state.position = lines.position()?;
    }
    if let Some(title) = name.and_then(|name| title(path, &name)) {
        title.add_to(&mut events, |_| Place {
            seq: state.parser.last_seq,
            line: state.next_ordinal,
            ..Place::default()
        });
    }
    events.into_iter().for_each(visit);
    let cursor = Cursor(serde_json::value::to_raw_value(&state).ok());
    Ok(Reading { progress: state.progress(cursor), started_over, skipped_bytes: 0 })
}

/// Lists the earlier files that this one builds on, oldest first. Those of a fork's parent are that session's own.
fn bases(path: &Path, name: &Name) -> Vec<Base> {
    let home = rollout::home_of(path).filter(|_| !name.segment.is_empty());
    let mut files = home.map(|(home, _)| rollout::of_session(&name.session, home)).unwrap_or_default();
    let mut bases = Vec::new();
    let mut next = Some(path.to_owned()).filter(|_| !name.segment.is_empty());
    while let Some(meta) = next.and_then(|path| rollout::read_meta(&path))
        && let Some(end) = meta["history_base"]["end_ordinal_exclusive"].as_u64()
    {
        let id = string(&meta["history_base"]["thread_id"]).to_owned();
        // Each file is taken once, so a circle ends.
        next = files.iter().position(|(name, _)| name.id() == id).map(|at| files.swap_remove(at).1);
        bases.insert(0, Base { id, path: next.clone(), end });
    }
    bases
}

/// Finds the session's latest name. The list does not say whether the user or Codex chose it.
fn title(path: &Path, name: &Name) -> Option<TurnPart> {
    let names = TextFile::read_text(&rollout::home_of(path)?.0.join("session_index.jsonl")).ok()?;
    let own = names.lines().rev().filter(|line| line.contains(name.session.as_str()));
    let record = own
        .filter_map(|line| jsonl::parse(line.as_bytes()))
        .find(|record| record["id"] == name.session.as_str())?;
    TurnPart::title(Author::Machine, string(&record["thread_name"]))
}
