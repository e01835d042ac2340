//! Turns a session's records into events.
//!
//! A message is written again with each change, and the old form is one object. So the files are read from their
//! start each time, and the cursor counts the events that have been given.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use memcore::transcript::{Author, Cursor, Event};
use memcore::{SessionId, Time, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::recording::{self, Recording};
use super::{directory, message};
use crate::jsonl::{list, string};
use crate::turn_part::{Place, TurnPart};
use crate::{Progress, Reading, Result};

/// A compression has written all its messages within this time.
const REWRITE_MILLISECONDS: i64 = 200;

/// The content of a cursor. It is stored, so the names of its fields in JSON are fixed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    given: usize,
    /// A hash of the events that were given. It differs once the files have been rewritten.
    fingerprint: String,
    /// What is added to each `seq`, so that they still rise after a rewrite.
    seq_offset: u64,
    last_seq: u64,
    bytes: u64,
    lines: u64,
    damaged_lines: u64,
}

impl State {
    pub fn of(cursor: &Cursor) -> Option<Self> {
        serde_json::from_str(cursor.0.as_ref().map_or("{}", |json| json.get())).ok()
    }

    pub fn progress(self, cursor: Cursor) -> Progress {
        let Self { bytes, lines, damaged_lines, .. } = self;
        Progress { cursor, bytes, lines, damaged_lines, ..Progress::default() }
    }
}

#[derive(Default)]
struct Replay {
    session: String,
    directory: PathBuf,
    events: Vec<Event>,
    title: String,
    last_seq: u64,
    /// Counts the messages, since the old form has no lines to speak of.
    lines: u64,
    /// For each message, the `seq` from which a rewind to it abandons the turns.
    starts: HashMap<String, u64>,
    taken: HashSet<(String, u32)>,
    /// Set while the messages of a compression are being read.
    compressed_at: Option<Time>,
    last_prompt: Value,
}

impl Replay {
    /// `$set.messages` and `$patch` are passed over. They restate messages as the model gets them from then on.
    fn read(&mut self, record: &Value, later: &[Value]) {
        // A summary is known only by the reply that Gemini CLI makes up for it.
        let next = || later.iter().find(|record| record["id"].is_string());
        if record["type"] == "user" && next().is_some_and(message::acknowledges_summary) {
            self.compressed_at = string(&record["timestamp"]).parse().ok();
        } else if record["$patch"].is_object() {
            self.compressed_at = None;
        }
        if let Some(title) = record["summary"].as_str().or(record["$set"]["summary"].as_str()) {
            self.title = title.into();
        }
        let abandoned = self.starts.get(string(&record["$rewindTo"]));
        if let Some(&from_seq) = abandoned {
            self.events.push(Event::Rewind { from_seq });
            self.last_prompt = Value::Null;
        }
        for message in list(&record["messages"]).iter().chain([record]) {
            if let Some(id) = message["id"].as_str().filter(|id| !id.is_empty()) {
                self.read_message(id, message);
            }
        }
    }

    fn read_message(&mut self, id: &str, message: &Value) {
        let time: Option<Time> = string(&message["timestamp"]).parse().ok();
        if !self.starts.contains_key(id) {
            self.starts.insert(id.into(), self.last_seq + 1);
            self.lines += 1;
        }
        // What a compression keeps is written again at once, under new ids.
        let is_copy =
            |(time, since): (Time, Time)| (time - since).num_milliseconds().abs() < REWRITE_MILLISECONDS;
        if time.zip(self.compressed_at).is_some_and(is_copy) {
            return;
        }
        if let Some(words) =
            message::words(message).filter(|_| !message::continues(message, &self.last_prompt))
        {
            if words.kind.is_user() {
                self.last_prompt = message.clone();
            }
            self.add(id, 0, time, words);
        }
        for (part, call) in (1..).zip(list(&message["toolCalls"])) {
            if let Some(outcome) =
                message::call(call, &self.directory).filter(|outcome| !outcome.text.is_empty())
            {
                self.add(id, part, string(&call["timestamp"]).parse().ok().or(time), outcome);
            }
        }
    }

    fn add(&mut self, id: &str, part: u32, timestamp: Option<Time>, words: TurnPart) {
        if self.taken.insert((id.into(), part)) {
            self.last_seq += 1;
            // Only a UUID is sure to be in no other session.
            let uuid = if id.parse::<SessionId>().is_ok() {
                id.into()
            } else {
                text::fingerprint(format!("{} {id}", self.session))
            };
            words.add_to(&mut self.events, |_| Place {
                seq: self.last_seq,
                line: self.lines,
                uuid,
                part,
                timestamp,
            });
        }
    }
}

pub fn read(path: &Path, from: &Cursor, visit: &mut dyn FnMut(Event)) -> Result<Reading> {
    let mut state = State::of(from).unwrap_or_default();
    let (session, folder) = (recording::session_id(path), path.parent().unwrap_or(path));
    let mut paths =
        session.iter().flat_map(|session| recording::of_session(session, folder)).collect::<Vec<_>>();
    paths.extend((!paths.iter().any(|own| own == path)).then(|| path.to_owned()));
    let mut replay = Replay {
        session: session.map(|session| session.to_string()).unwrap_or_default(),
        directory: directory::recorded(folder).unwrap_or_default(),
        ..Replay::default()
    };
    (state.bytes, state.damaged_lines) = (0, 0);
    for path in paths {
        let Recording { records, damaged_lines } = Recording::read(&path)?;
        state.bytes += fs_err::metadata(&path)?.len();
        state.damaged_lines += damaged_lines;
        if records.first().is_none_or(|header| header["kind"] != "subagent") {
            (1..).zip(&records).for_each(|(next, record)| replay.read(record, &records[next..]));
        }
    }

    let Replay { mut events, title, last_seq, lines, .. } = replay;
    let mut started_over = false;
    // A file that is being written again may have nothing in it for a moment.
    if !events.is_empty() {
        started_over =
            state.given > 0 && events.get(..state.given).map(fingerprint) != Some(state.fingerprint);
        if started_over {
            (state.given, state.seq_offset) = (0, state.last_seq);
        }
        let given = std::mem::replace(&mut state.given, events.len());
        (state.fingerprint, state.last_seq, state.lines) =
            (fingerprint(&events), state.seq_offset + last_seq, lines);
        if let Some(title) = TurnPart::title(Author::Machine, &title) {
            title.add_to(&mut events, |_| Place { seq: last_seq, line: lines, ..Place::default() });
        }
        for mut event in events.drain(given..) {
            match &mut event {
                Event::Turn(turn) => turn.seq += state.seq_offset,
                Event::Rewind { from_seq } => *from_seq += state.seq_offset,
                Event::OptOut | Event::ForkedFrom(_) => {}
            }
            visit(event);
        }
    }
    let cursor = Cursor(serde_json::value::to_raw_value(&state).ok());
    Ok(Reading { progress: state.progress(cursor), started_over, skipped_bytes: 0 })
}

fn fingerprint(events: &[Event]) -> String {
    let name = |event: &Event| match event {
        Event::Turn(turn) => format!("{} {}\n", turn.uuid, turn.part),
        _ => "\n".into(),
    };
    text::fingerprint(events.iter().map(name).collect::<String>())
}
