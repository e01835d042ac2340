//! Turns records into events, and keeps the state that spans records.

use memcore::session::strip_frames;
use memcore::transcript::{Author, Event, Kind, paste};
use memcore::{SessionId, redact, text};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::planning;
use super::prompt_queue::PromptQueue;
use super::record::{Content, Record, decode};
use super::rewinds::Rewinds;
use super::sender::Senders;
use super::titles::title_in;
use super::tool_calls::OpenCalls;
use crate::turn_part::{Place, TurnPart};
use crate::user_text::{self, Sender, UserText};

/// These bound the cursor. The client has far fewer tools of its own, with shorter names.
const MAX_OTHER_TOOLS: usize = 100;
const MAX_TOOL_CHARS: usize = 60;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct TurnParser {
    last_seq: u64,
    rewinds: Rewinds,
    calls: OpenCalls,
    senders: Senders,
    queue: PromptQueue,
    /// Set from one of our slash commands until the user speaks again.
    echoing_memory: bool,
    fork_reported: bool,
    pub branch: String,
    pub other_calls: Vec<(String, u32)>,
}

impl TurnParser {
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
        if let Some(title) = title_in(record) {
            title.add_to(events, |_| Place { seq: self.last_seq, line, ..Place::default() });
        }
        let parts = match (record.kind.as_ref(), &record.message) {
            ("user", Some(message)) => self.read_user(record, &message.content, events),
            ("assistant", Some(message)) if message.model.as_deref() != Some("<synthetic>") => {
                self.read_assistant(record, &message.content)
            }
            ("attachment", _) => self.read_attachment(record).into_iter().collect(),
            ("system", _) => self.read_local_command(record).into_iter().collect(),
            _ => return,
        };
        self.add_turns(parts, record, line, events);
    }

    /// Updates the prompt queue. If Claude now gets a queued prompt, returns its line's offset for
    /// `read_queued`.
    pub fn follow_queue(&mut self, record: &Record, offset: u64) -> Option<u64> {
        let operation = decode(record.operation.filter(|_| record.kind == "queue-operation"))?;
        let words = self.queued_words(record);
        match operation {
            "enqueue" => self.queue.enqueue(&words?.text, offset),
            // A client that gives a reason also records the prompt, with its sender.
            "remove" if record.reason.is_some() => drop(self.queue.deliver(&words?.text)),
            "remove" if record.content.is_some() => return self.queue.remove(Some(&words?.text)),
            "remove" => return self.queue.remove(None),
            "dequeue" => self.queue.dequeue(),
            "popAll" => self.queue.clear(),
            _ => {}
        }
        None
    }

    pub fn read_queued(&mut self, enqueue: &Record, line: u64, events: &mut Vec<Event>) {
        let words = self.queued_words(enqueue);
        self.add_turns(words.into_iter().collect(), enqueue, line, events);
    }

    fn queued_words(&self, record: &Record) -> Option<TurnPart> {
        let content: Content = decode(record.content.filter(|_| record.operation.is_some()))?;
        // A slash command waits for the turn's end, and then has a record.
        words_in(&content, self.senders.unstated()).filter(|words| !user_text::is_slash_command(&words.text))
    }

    fn add_turns(&mut self, parts: Vec<TurnPart>, record: &Record, line: u64, events: &mut Vec<Event>) {
        let parts = parts.into_iter().filter(|part| !part.text.trim().is_empty());
        for (part, words) in (0..).zip(parts) {
            self.last_seq += 1;
            words.add_to(events, |text| {
                let made_up_id =
                    || text::fingerprint(format!("{}{text}", record.timestamp.unwrap_or_default()));
                let uuid = record.uuid.map_or_else(made_up_id, str::to_owned);
                let timestamp = record.timestamp.and_then(|timestamp| timestamp.parse().ok());
                Place { seq: self.last_seq, line, uuid, part, timestamp }
            });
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

    fn read_user(&mut self, record: &Record, content: &Content, events: &mut Vec<Event>) -> Vec<TurnPart> {
        if record.is_compact_summary == Some(true) || record.is_visible_in_transcript_only == Some(true) {
            return Vec::new();
        }
        let results: Vec<_> = content.0.iter().filter(|block| block.kind == "tool_result").collect();
        let mut parts: Vec<TurnPart> =
            results.iter().flat_map(|result| self.calls.close(result, record)).collect();
        for part in &mut parts {
            part.author = self.senders.author_of_response(part.author);
        }
        if content.texts().next().is_none() {
            return parts;
        }

        let sender = self.senders.of(record, record.origin, record.is_meta);
        let texts: Vec<UserText> = content.texts().map(|text| user_text::classify(text, sender)).collect();
        let starts_turn = texts.iter().any(|text| !matches!(text, UserText::Generated));
        if results.is_empty()
            && let (Some(own), Some(parent)) = (record.uuid, record.parent())
        {
            // A built-in command after a rewind begins with a meta record, which then is the sibling.
            if starts_turn || record.is_meta == Some(true) {
                let abandoned = self.rewinds.abandoned_by(own, parent);
                events.extend(abandoned.map(|from_seq| Event::Rewind { from_seq }));
            }
            if starts_turn {
                self.rewinds.record_prompt(own, parent, self.last_seq + 1);
            }
        }
        if starts_turn {
            self.echoing_memory = texts.iter().any(|text| matches!(text, UserText::OwnCommand));
            self.senders.record_prompt(sender);
        }

        if let Some(mut words) = joined_words(texts) {
            let is_new = self.queue.deliver(&words.text);
            self.queue.start_turn();
            words.author = self.senders.author_of_prompt(words.author);
            // The client submits an approved plan as a prompt, but Claude wrote it.
            if record.plan_content.is_some() && words.author != Author::Pasted {
                words = TurnPart { author: Author::Pasted, text: paste::wrap(&words.text), ..words };
            }
            parts.extend(is_new.then_some(words));
        }
        parts.extend(
            content.texts().find_map(|text| planning::plan_in_prompt(text, record)).into_iter().flatten(),
        );
        let skills = content.texts().filter(|_| sender != Sender::Machine).filter_map(user_text::skill_name);
        parts.extend(skills.map(|name| TurnPart::of_model(Kind::Skill, name)));
        parts
    }

    /// Reads a prompt that was typed during a tool call, which has no `user` record.
    fn read_attachment(&mut self, record: &Record) -> Option<TurnPart> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Queued<'a> {
            r#type: &'a str,
            prompt: Content<'a>,
            command_mode: Option<&'a str>,
            origin: Option<&'a RawValue>,
            is_meta: Option<bool>,
        }

        let queued: Queued =
            decode(record.attachment.filter(|raw| raw.get().contains("\"queued_command\"")))?;
        let is_prompt =
            queued.r#type == "queued_command" && queued.command_mode.is_none_or(|mode| mode == "prompt");
        let words = words_in(&queued.prompt, self.senders.of(record, queued.origin, queued.is_meta))?;
        (is_prompt && self.queue.deliver(&words.text)).then_some(words)
    }

    /// Reads a built-in command that is recorded as `system`.
    fn read_local_command(&self, record: &Record) -> Option<TurnPart> {
        let content = decode(record.content.filter(|raw| raw.get().starts_with("\"<command-name>")))?;
        words_in(&content, self.senders.of(record, record.origin, record.is_meta))
    }

    fn count_other_call(&mut self, tool: &str) {
        let tool = text::shorten(tool, MAX_TOOL_CHARS);
        match self.other_calls.iter().position(|(known, _)| *known == tool) {
            Some(at) => self.other_calls[at].1 += 1,
            None if self.other_calls.len() < MAX_OTHER_TOOLS => self.other_calls.push((tool, 1)),
            None => {}
        }
    }

    fn read_assistant(&mut self, record: &Record, content: &Content) -> Vec<TurnPart> {
        if self.echoing_memory || record.is_api_error_message == Some(true) {
            return Vec::new();
        }
        for call in content.0.iter().filter(|block| block.kind == "tool_use") {
            if !self.calls.open(call) {
                self.count_other_call(call.name);
            }
        }
        match strip_frames(&content.joined()) {
            prose if prose == "(no content)" => Vec::new(),
            prose => vec![TurnPart::of_model(Kind::Reply, prose)],
        }
    }
}

fn words_in(content: &Content, sender: Sender) -> Option<TurnPart> {
    joined_words(content.texts().map(|text| user_text::classify(text, sender)).collect())
}

/// Joins the blocks of a message. It counts as typed only if each block is typed or marked as a paste.
fn joined_words(texts: Vec<UserText>) -> Option<TurnPart> {
    let words = texts.into_iter().filter_map(|text| match text {
        UserText::Message(words) => Some(words),
        _ => None,
    });
    words.reduce(|joined, next| {
        let author = match (joined.author, next.author) {
            (Author::Pasted, other) | (other, Author::Pasted) | (Author::Typed, other) => other,
            (first, _) => first,
        };
        TurnPart { author, text: format!("{}\n{}", joined.text, next.text), ..joined }
    })
}
