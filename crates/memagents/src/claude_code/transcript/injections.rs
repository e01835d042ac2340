//! Finds what our hooks added to a session. The client records that in the transcript, so we keep no copy.

use std::collections::HashMap;
use std::path::Path;

use memcore::session::{BRIEF_OPENING, FINISH_OPENING, HOLD_OPENING, RECALL_FRAME, SESSION_MEMORY_FRAME};
use memcore::{Time, redact};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::{Content, Record, decode, for_each_record};
use super::tool_calls::is_our_hold;
use crate::claude_code::tools::subject_of;
use crate::jsonl::{self, Line, Lines, Position};

/// Says why a hook added text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The session started or was resumed, and got the brief.
    Start,
    Compaction,
    /// Notes matched a prompt.
    Prompt,
    /// A note matched the error of a tool call.
    Failure,
    /// A rule held a tool call.
    Hold,
    /// A rule held the end of a turn.
    Finish,
}

/// One text that Claude was given. It is redacted.
#[derive(Debug, PartialEq)]
pub struct Injection {
    pub cause: Cause,
    pub line: u64,
    pub time: Option<Time>,
    pub text: String,
    /// The command, path or tool of the call that failed or was held.
    pub call: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Attachment {
    r#type: String,
    hook_event: String,
    #[serde(rename = "toolUseID")]
    tool_use_id: String,
    content: Value,
    blocking_error: Value,
}

/// Lists what was added to the main conversation, in order. What a fork has copied is left out.
pub fn injections(transcript: &Path) -> crate::Result<Vec<Injection>> {
    let mut lines = Lines::open(transcript, &Position::default())?;
    let mut finder = Finder::default();
    while let Some(line) = lines.next()? {
        if let Line::Whole { number, bytes, .. } = line {
            for_each_record(bytes, |record| finder.visit(&record, number));
        }
    }
    Ok(finder.found)
}

#[derive(Default)]
struct Finder {
    /// The subject of each tool call, by its id.
    calls: HashMap<String, String>,
    found: Vec<Injection>,
}

impl Finder {
    fn visit(&mut self, record: &Record, line: u64) {
        // Other records, such as the client's log of a request, repeat these.
        let is_message = matches!(&*record.kind, "user" | "assistant" | "attachment");
        if !is_message || record.is_sidechain == Some(true) || record.forked_from.is_some() {
            return;
        }
        let mut texts = Vec::new();
        for block in record.message.iter().flat_map(|message| &message.content.0) {
            if block.kind == "tool_use" {
                let subject = Some(subject_of(block.input)).filter(|subject| !subject.is_empty());
                self.calls.insert(block.id.into(), subject.unwrap_or_else(|| block.name.into()));
            } else if block.is_error == Some(true)
                && let Some(error) = decode::<Content>(block.content).map(|content| content.joined())
                && let Some(start) = error.find(HOLD_OPENING).filter(|_| is_our_hold(&error))
            {
                texts.push((Cause::Hold, error[start..].to_owned(), block.tool_use_id));
            }
        }
        let attachment: Attachment = decode(record.attachment).unwrap_or_default();
        for text in attachment.texts_for_claude() {
            let cause = cause_of(text, &attachment.hook_event);
            texts.extend(cause.map(|cause| (cause, text.to_owned(), attachment.tool_use_id.as_str())));
        }
        let time = record.timestamp.and_then(|time| time.parse().ok());
        for (cause, text, call) in texts {
            let call = self.calls.get(call).map(|subject| redact(subject));
            self.found.push(Injection { cause, line, time, text: redact(text.trim()), call });
        }
    }
}

impl Attachment {
    fn texts_for_claude(&self) -> Vec<&str> {
        match self.r#type.as_str() {
            "hook_additional_context" => jsonl::list(&self.content).iter().map(jsonl::string).collect(),
            // It has content only if the hook printed plain text.
            "hook_success" => vec![jsonl::string(&self.content)],
            "hook_blocking_error" => vec![jsonl::string(&self.blocking_error["blockingError"])],
            _ => Vec::new(),
        }
    }
}

/// Returns `None` for the output of another plugin's hook.
fn cause_of(text: &str, event: &str) -> Option<Cause> {
    let has_notes = text.contains(RECALL_FRAME.0);
    match event {
        "UserPromptSubmit" if has_notes => Some(Cause::Prompt),
        "PostToolUseFailure" if has_notes => Some(Cause::Failure),
        // Notes that were finished after the compaction come with the next prompt.
        _ if text.starts_with(SESSION_MEMORY_FRAME.0) => Some(Cause::Compaction),
        "SessionStart" if has_notes || text.starts_with(BRIEF_OPENING) => Some(Cause::Start),
        "Stop" if text.starts_with(FINISH_OPENING) => Some(Cause::Finish),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn found(record: &Value) -> Vec<Injection> {
        let mut finder = Finder::default();
        for_each_record(record.to_string().as_bytes(), |record| finder.visit(&record, 1));
        finder.found
    }

    #[test]
    fn our_text_is_redacted_and_does_not_count_in_a_subagent_or_a_forks_copy() {
        let notes = "<memcore-notes>\nDB_PASSWORD=Zx81kQp27L\n</memcore-notes>";
        let attachment =
            json!({"type": "hook_additional_context", "hookEvent": "UserPromptSubmit", "content": [notes]});
        let record = json!({"type": "attachment", "attachment": attachment});
        assert_eq!(found(&record)[0].text, notes.replace("Zx81kQp27L", "[redacted]"));
        for (field, value) in [("isSidechain", json!(true)), ("forkedFrom", json!({"sessionId": "a"}))] {
            let mut other = record.clone();
            other[field] = value;
            assert_eq!(found(&other), [], "{field}");
        }
    }

    #[test]
    fn an_error_that_only_quotes_a_hold_is_none() {
        let result = |error: String| {
            let block = json!({"type": "tool_result", "is_error": true, "content": error});
            found(&json!({"type": "user", "message": {"content": [block]}})).len()
        };
        assert_eq!(
            [format!("Hook error: {HOLD_OPENING}"), format!("Exit code 1\n{HOLD_OPENING}")].map(result),
            [1, 0]
        );
    }

    #[test]
    fn a_hold_does_not_count_again_in_the_log_of_a_request() {
        let block = json!({"type": "tool_result", "is_error": true, "content": format!("Hook error: {HOLD_OPENING}")});
        let count = |kind| found(&json!({"type": kind, "message": {"content": [block]}})).len();
        assert_eq!(["user", "api-request-blob"].map(count), [1, 0]);
    }
}
