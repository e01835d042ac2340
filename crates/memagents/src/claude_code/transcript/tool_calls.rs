//! Pairs tool calls with their results. Of a result only the outcome and the user's words are kept.

use std::collections::VecDeque;
use std::sync::LazyLock;

use memcore::session::HOLD_OPENING;
use memcore::transcript::{Author, Kind, error_lines, hides_failure};
use memcore::{redact, text};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::planning;
use super::record::{Block, Content, Record, decode};
use crate::claude_code::tools;
use crate::turn_part::{self, END_BYTES, TurnPart};
use crate::{generated_text, user_text};

const MAX_OPEN_CALLS: usize = 64;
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
    /// The id of the task that it changes.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    task: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OpenCalls(VecDeque<Call>);

impl OpenCalls {
    /// Notes a call until its result comes. Returns `false` if no turn will name the call.
    pub fn open(&mut self, call: &Block) -> bool {
        if let Some((kind, subject, task)) = planning::call(call) {
            self.push(Call { id: call.id.to_owned(), kind, subject, is_mcp: false, task });
            return false;
        }
        let is_mcp = call.name.starts_with("mcp__");
        let kind = tools::kind_of(call.name);
        let subject = match kind {
            Kind::Tool if is_mcp || call.name.starts_with("Web") => {
                turn_part::tool_subject(call.name, call.input.map_or("", |input| input.get()))
            }
            Kind::Tool => return false,
            _ => tools::subject_of(call.input),
        };
        if kind == Kind::MemoryRead
            && !(["/memory/", r"\memory\"].iter().any(|folder| subject.contains(folder))
                && subject.ends_with(".md"))
        {
            return false;
        }
        if kind == Kind::Skill && user_text::is_own_command(&subject) {
            return false;
        }
        self.push(Call { id: call.id.to_owned(), kind, subject, is_mcp, task: String::new() });
        true
    }

    fn push(&mut self, call: Call) {
        if self.0.len() == MAX_OPEN_CALLS {
            self.0.pop_front();
        }
        let subject = turn_part::subject(&call.subject);
        self.0.push_back(Call { subject, ..call });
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
            Some(Call { kind: Kind::Plan, subject, .. }) => {
                vec![planning::plan_in_result(&subject, &output(), record)]
            }
            Some(Call { kind: Kind::Task, subject, task, .. }) => {
                vec![planning::task(subject, task, &output())]
            }
            Some(call) if call.kind == Kind::Command && hides_failure(&call.subject, || ends_of(result)) => {
                Vec::from_iter(failed(call, &output()))
            }
            Some(call) => vec![TurnPart::of_model(call.kind, call.subject)],
            None if reads_as_answer() => answers(record).unwrap_or_default(),
            None => Vec::new(),
        }
    }
}

/// Returns the first and last lines of a result that is one string, without decoding all of it.
fn ends_of(result: &Block) -> String {
    let json = result.content.and_then(|raw| raw.get().strip_prefix('"')?.strip_suffix('"'));
    let escapes = [("\\n", "\n"), ("\\t", "\t"), ("\\r", ""), ("\\u001b", "\u{1b}"), ("\\\"", "\"")];
    let ends = text::head_and_tail(json.unwrap_or_default(), END_BYTES).into_owned();
    escapes.iter().fold(ends, |ends, (escape, plain)| ends.replace(escape, plain))
}

/// A held call did not run, and its reason is our own text. The client puts a few words before that.
pub(super) fn is_our_hold(output: &str) -> bool {
    let Some((before, _)) = output.split_once(HOLD_OPENING) else { return false };
    !before.contains('\n')
}

fn failed(call: Call, output: &str) -> Option<TurnPart> {
    let (kind, text) = match call.kind {
        Kind::Command => (Kind::FailedCommand, call.subject),
        Kind::Tool => (Kind::FailedTool, call.subject),
        Kind::Skill if !call.subject.is_empty() => (Kind::FailedTool, format!("Skill {}", call.subject)),
        Kind::Agent if !call.subject.is_empty() => (Kind::FailedTool, format!("Agent {}", call.subject)),
        _ => return None,
    };
    let output = output.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
    Some(TurnPart { detail: error_lines(output), ..TurnPart::of_model(kind, text) })
}

fn failure(call: Option<Call>, output: &str, record: &Record) -> Vec<TurnPart> {
    let feedback: Option<String> = decode(record.user_feedback);
    if feedback.is_none() && !output.starts_with(REJECTED) {
        return Vec::from_iter(call.filter(|_| !is_our_hold(output)).and_then(|call| failed(call, output)));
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
            let subject = |call: Call| if call.kind == Kind::Plan { "the plan".into() } else { call.subject };
            let detail = call.map(subject).unwrap_or_default();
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
