//! Turns a rollout's records into events, and keeps the state that spans records.
//!
//! What was said is taken from Codex's events. Its `response_item` messages repeat that, mixed with AGENTS.md and
//! the output of hooks, so they are read only in the oldest rollouts, which have nothing else.

use std::collections::VecDeque;
use std::path::PathBuf;

use memcore::session::strip_frames;
use memcore::transcript::{Event, Kind};
use memcore::{Time, redact, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tool_calls::{OpenCalls, text_of};
use super::{meta, prompt};
use crate::Stay;
use crate::jsonl::string;
use crate::turn_part::{Place, TurnPart};
use crate::user_text::Sender;

/// This bounds the cursor. A rewind past them takes back only these.
const MAX_PROMPTS: usize = 300;
/// This bounds it too. Past these, replies with the same words are stored once.
const MAX_REPLIES: usize = 300;
const MAX_BRANCH_CHARS: usize = 200;
/// Ends the copy that Codex makes of another agent's session. The original has its own opt-outs.
const END_OF_IMPORT: &str = "<EXTERNAL SESSION IMPORTED>";
const INSTRUCTIONS: &str = "# AGENTS.md instructions";

#[derive(Serialize, Deserialize)]
struct Prompt {
    ordinal: u64,
    seq: u64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct TurnParser {
    pub last_seq: u64,
    pub branch: String,
    session: String,
    /// The session in which the records were first written. A fork may open with a copy of its parent's.
    origin: String,
    cwd: PathBuf,
    pub stays: Vec<Stay>,
    is_attended: bool,
    is_subagent: bool,
    /// Whether prompts have come with the id that an interactive client gives them.
    has_client_ids: bool,
    /// Whether a turn could ask for approval, and whether the latest could not, as in an older `codex exec`.
    could_ask: bool,
    has_stopped_asking: bool,
    /// Whether the latest record that opens this session is a program's.
    is_resumed_by_program: bool,
    /// The oldest rollouts have a time only in their first record.
    time: Option<Time>,
    prompt_count: u64,
    prompts: VecDeque<Prompt>,
    /// Hashes of the replies to the latest prompt.
    replies: Vec<String>,
    last_reply_seq: u64,
    calls: OpenCalls,
}

impl TurnParser {
    pub fn started_over(self) -> Self {
        Self { last_seq: self.last_seq, ..Self::default() }
    }

    pub fn read(&mut self, record: &Value, ordinal: u64, events: &mut Vec<Event>) {
        self.time = string(&record["timestamp"]).parse().ok().or(self.time);
        let payload = &record["payload"];
        let (call, parts) = match string(&record["type"]) {
            _ if self.is_subagent => return,
            "session_meta" => return self.read_meta(payload, events),
            "" if record["id"].is_string() => return self.read_meta(record, events),
            "turn_context" => return self.read_context(payload),
            "event_msg" => self.read_event(payload, ordinal, events),
            "response_item" => self.calls.read_item(payload, &self.cwd),
            "message" => (String::new(), Vec::from_iter(self.read_bare_message(record, ordinal))),
            _ => self.calls.read_item(record, &self.cwd),
        };
        for (part, words) in (0..).zip(parts).filter(|(_, words)| !words.text.trim().is_empty()) {
            self.last_seq += 1;
            let (is_user, is_reply) = (words.kind.is_user(), words.kind == Kind::Reply);
            words.add_to(events, |text| {
                // A record's own id and time change when Codex migrates a rollout or copies it into a fork.
                let what = if call.is_empty() { text } else { &call };
                let uuid =
                    text::fingerprint(format!("{} {} {is_user} {what}", self.origin, self.prompt_count));
                let uuid = if is_reply { self.number_reply(uuid) } else { uuid };
                Place { seq: self.last_seq, line: ordinal + 1, uuid, part, timestamp: self.time }
            });
        }
    }

    /// Gives another id to a reply that repeats an earlier one. Twice in a row is one reply in two records.
    fn number_reply(&mut self, hash: String) -> String {
        let is_same = self.last_reply_seq + 1 == self.last_seq && self.replies.last() == Some(&hash);
        self.last_reply_seq = self.last_seq;
        if !is_same && self.replies.len() < MAX_REPLIES {
            self.replies.push(hash.clone());
        }
        match self.replies.iter().filter(|other| **other == hash).count() {
            0 | 1 => hash,
            number => text::fingerprint(format!("{hash} {number}")),
        }
    }

    fn read_context(&mut self, context: &Value) {
        let never_asks = context["approval_policy"] == "never";
        self.has_stopped_asking = self.could_ask && never_asks;
        self.could_ask |= !never_asks;
        context["cwd"].as_str().into_iter().for_each(|cwd| self.move_to(cwd));
    }

    fn move_to(&mut self, directory: &str) {
        if self.cwd.as_os_str() != directory {
            self.cwd = directory.into();
            let next = self.last_seq + 1;
            self.stays.last_mut().into_iter().for_each(|stay| stay.turns.end = next);
            // Older versions name the directory only after the prompt, so a prompt just before counts for both.
            let prompt = self.prompts.back().map(|prompt| prompt.seq).filter(|seq| *seq == self.last_seq);
            self.stays.push(Stay { directory: directory.into(), turns: prompt.unwrap_or(next)..u64::MAX });
        }
    }

    /// Takes back the prompts from this record on, and all that followed them.
    pub fn rewind_to_ordinal(&mut self, ordinal: u64, events: &mut Vec<Event>) {
        self.rewind(self.prompts.iter().filter(|prompt| prompt.ordinal >= ordinal).count(), events);
    }

    fn rewind(&mut self, prompts: usize, events: &mut Vec<Event>) {
        let abandoned = self.prompts.split_off(self.prompts.len().saturating_sub(prompts));
        self.prompt_count -= abandoned.len() as u64;
        events.extend(abandoned.front().map(|prompt| Event::Rewind { from_seq: prompt.seq }));
    }

    fn read_meta(&mut self, meta: &Value, events: &mut Vec<Event>) {
        self.origin = string(&meta["id"]).to_owned();
        if self.session.is_empty() {
            self.session = self.origin.clone();
            (self.is_attended, self.is_subagent) = (meta::is_attended(meta), meta::is_subagent(meta));
            self.move_to(string(&meta["cwd"]));
            events.extend(string(&meta["forked_from_id"]).parse().ok().map(Event::ForkedFrom));
        }
        self.is_resumed_by_program = !meta::is_attended(meta) && self.origin == self.session;
        if self.origin != self.session {
            events.extend(self.origin.parse().ok().map(Event::ForkedFrom));
        } else if let Some(branch) = meta["git"]["branch"].as_str() {
            self.branch = text::short_line(&redact(branch), MAX_BRANCH_CHARS);
        }
    }

    /// Returns the id of the call that the event ends, if it ends one, and its turns.
    fn read_event(
        &mut self,
        event: &Value,
        ordinal: u64,
        events: &mut Vec<Event>,
    ) -> (String, Vec<TurnPart>) {
        let event = if event["type"] == "item_completed" { &event["item"] } else { event };
        let words = || text_of(event.get("message").or(event.get("text")).unwrap_or(&event["content"]));
        let part = match string(&event["type"]) {
            "user_message" | "UserMessage" if matches!(string(&event["kind"]), "" | "plain") => {
                self.read_prompt(&words(), event["client_id"].is_string(), ordinal)
            }
            "agent_message" | "AgentMessage" if words() == END_OF_IMPORT => {
                self.prompts.clear();
                events.push(Event::Rewind { from_seq: 1 });
                None
            }
            "agent_message" | "AgentMessage" | "Plan" => Some(reply(&words())),
            "thread_rolled_back" => {
                self.rewind(event["num_turns"].as_u64().unwrap_or_default() as usize, events);
                None
            }
            _ => return self.calls.read_event(event, &self.cwd),
        };
        (String::new(), Vec::from_iter(part))
    }

    fn read_bare_message(&mut self, message: &Value, ordinal: u64) -> Option<TurnPart> {
        let words = text_of(&message["content"]);
        match string(&message["role"]) {
            "user" if !words.starts_with(INSTRUCTIONS) => self.read_prompt(&words, false, ordinal),
            "assistant" => Some(reply(&words)),
            _ => None,
        }
    }

    fn read_prompt(&mut self, words: &str, has_client_id: bool, ordinal: u64) -> Option<TurnPart> {
        if self.prompts.len() == MAX_PROMPTS {
            self.prompts.pop_front();
        }
        self.prompts.push_back(Prompt { ordinal, seq: self.last_seq + 1 });
        self.prompt_count += 1;
        self.replies.clear();
        self.has_client_ids |= has_client_id;
        let may_be_exec = self.has_client_ids || self.has_stopped_asking || self.is_resumed_by_program;
        let sender = match self.is_attended {
            false => Sender::Program,
            // `codex exec resume` can add to a person's session.
            true if may_be_exec && !has_client_id => Sender::Unconfirmed,
            true => Sender::Person,
        };
        prompt::words(words, sender)
    }
}

fn reply(words: &str) -> TurnPart {
    TurnPart::of_model(Kind::Reply, strip_frames(words))
}
