//! Turns records into events, keeping the little state that spans records.

use serde::{Deserialize, Serialize};

use super::rewind::Rewinds;
use super::speech::{self, Speech};
use super::tools::{Finding, OpenCalls};
use super::wire::{Content, Record, decode};
use super::{Event, Kind, Turn, paste};
use crate::session::strip_frames;
use crate::{SessionId, redact, text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Narrator {
    last_seq: u64,
    rewinds: Rewinds,
    calls: OpenCalls,
    /// Set from one of our slash commands until the user speaks again.
    echoing_memory: bool,
    fork_reported: bool,
    pub branch: String,
}

#[derive(Deserialize)]
struct Origin {
    kind: String,
}

impl Narrator {
    pub fn start_over(&mut self) {
        *self = Self { last_seq: self.last_seq, ..Self::default() };
    }

    pub fn read(&mut self, record: &Record, line: u64, events: &mut Vec<Event>) {
        if record.is_sidechain == Some(true) {
            return;
        }
        events.extend(self.fork(record));
        if let Some(branch) = record.git_branch.as_deref().filter(|branch| *branch != self.branch) {
            self.branch = text::short_line(&redact(branch), 200);
        }
        let findings = match (record.kind.as_ref(), &record.message) {
            ("user", Some(message)) => self.read_user(record, &message.content, events),
            ("assistant", Some(message)) if message.model.as_deref() != Some("<synthetic>") => {
                self.read_assistant(record, &message.content)
            }
            ("attachment", _) => queued_prompt(record).into_iter().collect(),
            _ => return,
        };
        let findings = findings.into_iter().filter(|(_, text, _)| !text.trim().is_empty());
        for (part, (kind, text, detail)) in (0..).zip(findings) {
            if kind.is_user() && speech::opts_out(&text) {
                events.push(Event::OptOut);
            }
            let text = if kind.is_prose() { redact(text.trim()) } else { text };
            let made_up_id = || text::fingerprint(format!("{}{text}", record.timestamp.unwrap_or_default()));
            let uuid = record.uuid.map_or_else(made_up_id, str::to_owned);
            let timestamp = record.timestamp.and_then(|timestamp| timestamp.parse().ok());
            self.last_seq += 1;
            events.push(Event::Turn(Turn {
                seq: self.last_seq,
                line,
                uuid,
                part,
                timestamp,
                kind,
                text,
                detail,
            }));
        }
    }

    fn fork(&mut self, record: &Record) -> Option<Event> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Fork {
            session_id: SessionId,
        }

        let Fork { session_id } = decode(record.forked_from.filter(|_| !self.fork_reported))?;
        self.fork_reported = true;
        Some(Event::ForkedFrom(session_id))
    }

    fn read_user(&mut self, record: &Record, content: &Content, events: &mut Vec<Event>) -> Vec<Finding> {
        if record.is_compact_summary == Some(true) || record.is_visible_in_transcript_only == Some(true) {
            return Vec::new();
        }
        let results: Vec<_> = content.0.iter().filter(|block| block.kind == "tool_result").collect();
        let mut findings: Vec<Finding> =
            results.iter().flat_map(|result| self.calls.close(result, record)).collect();

        let from_person = record.is_meta != Some(true) && is_human(decode(record.origin));
        let speech: Vec<Speech> = content.texts().filter(|_| from_person).map(speech::classify).collect();
        let starts_turn = speech.iter().any(|speech| !matches!(speech, Speech::Machine));
        if results.is_empty()
            && let (Some(own), Some(parent)) = (record.uuid, record.parent())
        {
            // A built-in command after a rewind begins with a meta record, which then is the sibling.
            if starts_turn || record.is_meta == Some(true) {
                let abandoned = self.rewinds.abandoned_by(own, parent);
                events.extend(abandoned.map(|from_seq| Event::Rewind { from_seq }));
            }
            if starts_turn {
                self.rewinds.see_prompt(own, parent, self.last_seq + 1);
            }
        }
        if starts_turn {
            self.echoing_memory = speech.iter().any(|speech| matches!(speech, Speech::OwnCommand));
        }

        let words = joined_words(speech);
        // The client submits an approved plan as a prompt, but Claude wrote it.
        let words =
            if record.plan_content.is_some() && !words.is_empty() { paste::wrap(&words) } else { words };
        findings.push((Kind::Prompt, words, String::new()));
        let skills = content.texts().filter(|_| from_person).filter_map(speech::skill_name);
        findings.extend(skills.map(|name| (Kind::Skill, name, String::new())));
        findings
    }

    fn read_assistant(&mut self, record: &Record, content: &Content) -> Vec<Finding> {
        if self.echoing_memory || record.is_api_error_message == Some(true) {
            return Vec::new();
        }
        content.0.iter().filter(|block| block.kind == "tool_use").for_each(|call| self.calls.open(call));
        match strip_frames(&content.joined()) {
            prose if prose == "(no content)" => Vec::new(),
            prose => vec![(Kind::Reply, prose, String::new())],
        }
    }
}

/// A prompt typed during a tool call has no `user` record.
fn queued_prompt(record: &Record) -> Option<Finding> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Queued<'a> {
        r#type: &'a str,
        prompt: Content<'a>,
        command_mode: Option<&'a str>,
        origin: Option<Origin>,
        is_meta: Option<bool>,
    }

    let queued: Queued = decode(record.attachment.filter(|raw| raw.get().contains("\"queued_command\"")))?;
    let is_prompt =
        queued.r#type == "queued_command" && queued.command_mode.is_none_or(|mode| mode == "prompt");
    let words = joined_words(queued.prompt.texts().map(speech::classify).collect());
    let from_person = queued.is_meta != Some(true) && is_human(queued.origin);
    (is_prompt && from_person).then_some((Kind::Prompt, words, String::new()))
}

/// Older clients name no origin.
fn is_human(origin: Option<Origin>) -> bool {
    origin.is_none_or(|origin| origin.kind == "human")
}

fn joined_words(speech: Vec<Speech>) -> String {
    let words = speech.into_iter().filter_map(|speech| match speech {
        Speech::Words(words) => Some(words),
        _ => None,
    });
    words.collect::<Vec<_>>().join("\n")
}
