//! Pairs tool calls with their results. Of a result only the outcome and the user's words are kept.

use std::collections::VecDeque;
use std::sync::LazyLock;

use memcore::transcript::{Author, Kind, error_lines};
use memcore::{redact, text};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::record::{Block, Content, Record, TurnPart, decode};
use super::{generated_text, user_text};

const MAX_OPEN_CALLS: usize = 64;
const MAX_COMMAND_CHARS: usize = 2000;
const REJECTED: &str = "The user doesn't want to proceed with this tool use.";
const BEFORE_REASON: [&str; 2] = ["the user said:", "following reason for the rejection:"];
const AFTER_REASON: &str = "\n\nNote: The user's next message";
const ANSWERED: [&str; 3] =
    ["User has answered your question", "The user answered", "Your questions have been answered"];

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Call {
    id: String,
    kind: Kind,
    /// The command, path or name. It is redacted, because an open call is stored in the cursor.
    subject: String,
    /// Whether it calls an MCP server, which could word an error so that it reads as the user's refusal.
    #[serde(default)]
    is_mcp: bool,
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

        let is_mcp = call.name.starts_with("mcp__");
        let kind = match call.name {
            "Bash" => Kind::Command,
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => Kind::Edit,
            "Read" => Kind::MemoryRead,
            "AskUserQuestion" => Kind::Answer,
            "Skill" => Kind::Skill,
            "Agent" | "Task" => Kind::Agent,
            // With no subject, such a call gives no turn of its own.
            _ if is_mcp => Kind::Agent,
            _ => return,
        };
        let subject =
            decode(call.input.filter(|_| !is_mcp)).map(|input: Input| input.command).unwrap_or_default();
        if kind == Kind::MemoryRead && !(subject.contains("/memory/") && subject.ends_with(".md")) {
            return;
        }
        if kind == Kind::Skill && user_text::is_own_command(&subject) {
            return;
        }
        if self.0.len() == MAX_OPEN_CALLS {
            self.0.pop_front();
        }
        let subject = text::shorten(redact(&subject).trim(), MAX_COMMAND_CHARS);
        self.0.push_back(Call { id: call.id.to_owned(), kind, subject, is_mcp });
    }

    /// Returns the turns that a tool's result gives. The user's words in them are not redacted yet.
    pub fn close(&mut self, result: &Block, record: &Record) -> Vec<TurnPart> {
        let call =
            self.0.iter().position(|call| call.id == result.tool_use_id).and_then(|at| self.0.remove(at));
        let output = || decode(result.content).map(|content: Content| content.joined()).unwrap_or_default();
        if result.is_error == Some(true) {
            return failure(call, &output(), record);
        }
        let reads_as_answer = || {
            let start = result.content.map_or("", |raw| raw.get().trim_start_matches('"'));
            ANSWERED.iter().any(|wording| start.starts_with(wording))
        };
        match call {
            Some(Call { kind: Kind::Answer, .. }) => {
                answers(record).unwrap_or_else(|| answers_in_text(&output()))
            }
            Some(call) => vec![TurnPart::of_claude(call.kind, call.subject)],
            None if reads_as_answer() => answers(record).unwrap_or_default(),
            None => Vec::new(),
        }
    }
}

fn failure(call: Option<Call>, output: &str, record: &Record) -> Vec<TurnPart> {
    let feedback: Option<String> = decode(record.user_feedback);
    if feedback.is_none() && !output.starts_with(REJECTED) {
        let failed = |call: Call| TurnPart {
            detail: error_lines(output),
            ..TurnPart::of_claude(Kind::FailedCommand, call.subject)
        };
        return call.filter(|call| call.kind == Kind::Command).map(failed).into_iter().collect();
    }
    let is_doubtful = feedback.is_none() && call.as_ref().is_some_and(|call| call.is_mcp);
    let worded = || {
        let (_, reason) = BEFORE_REASON.iter().find_map(|marker| output.split_once(marker))?;
        reason.split(AFTER_REASON).next().map(str::to_owned)
    };
    match feedback.or_else(worded) {
        Some(text) if generated_text::is_about_questions(text.trim_start()) => listed_answers(&text),
        Some(text) => {
            let author = if is_doubtful { Author::Relayed } else { Author::Typed };
            let detail = call.map(|call| call.subject).unwrap_or_default();
            vec![TurnPart { kind: Kind::Rejection, author, text, detail }]
        }
        None => Vec::new(),
    }
}

/// Reads the user's answers. Claude wrote the options, so an answer is typed only if it is none of them.
fn answers(record: &Record) -> Option<Vec<TurnPart>> {
    #[derive(Deserialize)]
    struct Answered {
        answers: Map<String, Value>,
        #[serde(default)]
        questions: Value,
        #[serde(default)]
        annotations: Value,
    }

    let Answered { answers, questions, annotations } = decode(record.tool_use_result)?;
    let part = |(question, answer): (String, Value)| {
        let chosen = answer.as_array().map_or(std::slice::from_ref(&answer), Vec::as_slice);
        let notes = &annotations[&question]["notes"];
        let mut words: Vec<&str> =
            chosen.iter().chain([notes]).filter_map(Value::as_str).map(str::trim).collect();
        words.dedup();
        let text = words.join("; ");
        let asked = questions.as_array().into_iter().flatten().find(|asked| asked["question"] == *question);
        let is_chosen = |option: &Value| {
            let label = option["label"].as_str().unwrap_or_default();
            text.split("; ").any(|part| part == label)
                || format!(", {text}, ").contains(&format!(", {label}, "))
        };
        let options = asked.and_then(|asked| asked["options"].as_array());
        let is_typed = options.is_some_and(|options| !options.iter().any(is_chosen));
        let author = if is_typed { Author::Typed } else { Author::Pasted };
        TurnPart { author, ..answer_to(&question, &text) }
    };
    Some(answers.into_iter().map(part).collect())
}

/// Reads answers that are recorded only as text: `…: "Which one?"="This one", "Why?"="Because". …`
fn answers_in_text(output: &str) -> Vec<TurnPart> {
    static PAIR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?s)"(.+?)"="(.*?)"(?:, |\. |\.?$)"#).expect("a test compiles it"));
    PAIR.captures_iter(output).map(|pair| answer_to(&pair[1], &pair[2])).collect()
}

/// Reads the answers from before the user chose to talk: `- "Which one?"`, and under it `Answer: This one`.
fn listed_answers(text: &str) -> Vec<TurnPart> {
    let mut question = "";
    let answer = |line| {
        let line = str::trim(line);
        question = line.strip_prefix("- ").map_or(question, |asked| asked.trim_matches('"'));
        Some(answer_to(question, line.strip_prefix("Answer: ").or(line.strip_prefix("User notes: "))?))
    };
    text.lines().filter_map(answer).collect()
}

fn answer_to(question: &str, answer: &str) -> TurnPart {
    TurnPart { kind: Kind::Answer, author: Author::Pasted, text: answer.to_owned(), detail: redact(question) }
}
