//! Pairs tool calls with their results. Of a result only the outcome and the user's words are kept.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Kind;
use super::wire::{Block, Content, Record, decode};
use crate::{redact, text};

const MAX_OPEN_CALLS: usize = 64;
const MAX_COMMAND_CHARS: usize = 2000;
const REJECTED: &str = "The user doesn't want to proceed with this tool use.";
const BEFORE_REASON: [&str; 2] = ["the user said:", "following reason for the rejection:"];
const AFTER_REASON: &str = "\n\nNote: The user's next message";
const ANSWERED: [&str; 3] =
    ["User has answered your question", "The user answered", "Your questions have been answered"];

/// A turn's kind, text and detail.
pub(super) type Finding = (Kind, String, String);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Call {
    id: String,
    kind: Kind,
    /// Redacted, since an open call is stored with the cursor.
    subject: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OpenCalls(VecDeque<Call>);

impl OpenCalls {
    pub fn open(&mut self, call: &Block) {
        #[derive(Deserialize)]
        struct Input {
            #[serde(alias = "file_path", alias = "notebook_path", alias = "skill", alias = "subagent_type")]
            command: String,
        }

        let kind = match call.name {
            "Bash" => Kind::Command,
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => Kind::Edit,
            "Read" => Kind::MemoryRead,
            "AskUserQuestion" => Kind::Answer,
            "Skill" => Kind::Skill,
            "Agent" | "Task" => Kind::Agent,
            _ => return,
        };
        let subject = decode(call.input).map(|input: Input| input.command).unwrap_or_default();
        if kind == Kind::MemoryRead && !(subject.contains("/memory/") && subject.ends_with(".md")) {
            return;
        }
        if kind == Kind::Skill && super::speech::is_own_command(&subject) {
            return;
        }
        if self.0.len() == MAX_OPEN_CALLS {
            self.0.pop_front();
        }
        let subject = text::shorten(redact(&subject).trim(), MAX_COMMAND_CHARS);
        self.0.push_back(Call { id: call.id.to_owned(), kind, subject });
    }

    /// The user's words in the findings are not redacted yet.
    pub fn close(&mut self, result: &Block, record: &Record) -> Vec<Finding> {
        let call =
            self.0.iter().position(|call| call.id == result.tool_use_id).and_then(|at| self.0.remove(at));
        let output = || decode(result.content).map(|content: Content| content.joined()).unwrap_or_default();
        if result.is_error == Some(true) {
            return failure(call, &output(), record).into_iter().collect();
        }
        let reads_as_answer = || {
            let start = result.content.map_or("", |raw| raw.get().trim_start_matches('"'));
            ANSWERED.iter().any(|wording| start.starts_with(wording))
        };
        match call {
            Some(Call { kind: Kind::Answer, .. }) => {
                answers(record).unwrap_or_else(|| worded_answers(&output()))
            }
            Some(call) => vec![(call.kind, call.subject, String::new())],
            None if reads_as_answer() => answers(record).unwrap_or_default(),
            None => Vec::new(),
        }
    }
}

fn failure(call: Option<Call>, output: &str, record: &Record) -> Option<Finding> {
    let feedback: Option<String> = decode(record.user_feedback);
    if feedback.is_some() || output.starts_with(REJECTED) {
        let worded = || {
            let (_, reason) = BEFORE_REASON.iter().find_map(|marker| output.split_once(marker))?;
            reason.split(AFTER_REASON).next().map(str::to_owned)
        };
        let refused = call.map(|call| call.subject).unwrap_or_default();
        return Some((Kind::Rejection, feedback.or_else(worded)?, refused));
    }
    let call = call.filter(|call| call.kind == Kind::Command)?;
    Some((Kind::FailedCommand, call.subject, super::error_lines(output)))
}

fn answers(record: &Record) -> Option<Vec<Finding>> {
    #[derive(Deserialize)]
    struct Answered {
        answers: Map<String, Value>,
        #[serde(default)]
        annotations: Value,
    }

    let Answered { answers, annotations } = decode(record.tool_use_result)?;
    let finding = |(question, answer): (String, Value)| {
        let chosen = answer.as_array().map_or(std::slice::from_ref(&answer), Vec::as_slice);
        let notes = &annotations[&question]["notes"];
        let words: Vec<&str> = chosen.iter().chain([notes]).filter_map(Value::as_str).collect();
        (Kind::Answer, words.join("; "), redact(&question))
    };
    Some(answers.into_iter().map(finding).collect())
}

/// For records with no structured result: `…: "Which one?"="This one", "Why?"="Because". …`
fn worded_answers(output: &str) -> Vec<Finding> {
    static PAIR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?s)"(.+?)"="(.*?)"(?:, |\. |\.?$)"#).expect("a test compiles it"));
    PAIR.captures_iter(output).map(|pair| (Kind::Answer, pair[2].to_owned(), redact(&pair[1]))).collect()
}
