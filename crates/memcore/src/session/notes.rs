//! Reads and writes a session's notes in session-recharge's format: four header lines and six headings.

use std::path::Path;

use serde::Serialize;

use crate::files::TextFile;
use crate::{Result, SessionId, Time, redact_markdown, text};

pub(super) const GOAL: &str = "Session Goal";
pub(super) const DECISIONS: &str = "Key Decisions Made";
pub(super) const STATE: &str = "Current State";
pub(super) const BLOCKERS: &str = "Active Problems / Blockers";
pub(super) const CONTEXT: &str = "Important Context";
pub(super) const PREFERENCES: &str = "User Preferences (this session)";
const HEADINGS: [&str; 6] = [GOAL, DECISIONS, STATE, BLOCKERS, CONTEXT, PREFERENCES];
const CORRECTION: &str = "Correction: ";
const NOTHING: &str = "None.";

/// A model's notes on one session. Each list runs from oldest to newest.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Notes {
    /// The transcript lines that these notes cover.
    pub last_line: u64,
    pub goal: String,
    pub decisions: Vec<String>,
    pub state: Vec<String>,
    pub blockers: Vec<String>,
    pub context: Vec<String>,
    pub corrections: Vec<String>,
    pub preferences: Vec<String>,
}

impl Notes {
    /// Reads the notes. Returns `None` if there is no file, or it holds no notes.
    pub fn load(path: &Path) -> Result<Option<Self>> {
        Ok(Self::parse(&TextFile::read_text(path)?))
    }

    /// Parses the notes. Returns `None` if no heading is there: session-recharge stored error texts too.
    pub fn parse(file: &str) -> Option<Self> {
        let (mut last_line, mut current) = (0, None);
        let mut sections: [Vec<String>; 6] = Default::default();
        for line in redact_markdown(file).lines() {
            if let Some(comment) = line.trim().strip_prefix("<!--") {
                let number =
                    comment.trim().strip_prefix("LastLine:").map(|rest| rest.trim_end_matches("-->"));
                last_line = number.and_then(|number| number.trim().parse().ok()).unwrap_or(last_line);
            } else if let Some(section) = section_of(line) {
                current = Some(section);
            } else if let Some(section) = current {
                push_line(&mut sections[section], line);
            }
        }
        current?;
        let [goal, decisions, state, blockers, context, preferences] =
            sections.map(|items| clean_items(&items));
        let (corrections, context): (Vec<_>, _) =
            context.into_iter().partition(|item| item.starts_with(CORRECTION));
        let corrections = corrections.iter().map(|item| item[CORRECTION.len()..].to_owned()).collect();
        let goal = goal.join(" ");
        Some(Self { last_line, goal, decisions, state, blockers, context, corrections, preferences })
    }

    pub fn to_file(&self, session: &SessionId, now: Time) -> String {
        let mut file = format!(
            "<!-- Session: {session} -->\n<!-- Updated: {} -->\n<!-- Source: {session}.jsonl -->\n<!-- LastLine: {} -->\n",
            now.format("%Y-%m-%dT%H:%M:%SZ"),
            self.last_line,
        );
        let list =
            |items: &[String], label: &str| items.iter().map(|item| format!("- {label}{item}\n")).collect();
        let bodies: [String; 6] = [
            self.goal.trim_start_matches(['#', '-', '*', ' ']).to_owned(),
            list(&self.decisions, ""),
            list(&self.state, ""),
            list(&self.blockers, ""),
            list(&self.corrections, CORRECTION) + &list(&self.context, ""),
            list(&self.preferences, ""),
        ];
        for (heading, body) in HEADINGS.iter().zip(&bodies) {
            file +=
                &format!("\n### {heading}\n{}\n", if body.is_empty() { NOTHING } else { body.trim_end() });
        }
        file
    }
}

fn section_of(line: &str) -> Option<usize> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
    let first_words = |heading: &str| heading.to_lowercase().split(' ').take(2).collect::<Vec<_>>().join(" ");
    HEADINGS.iter().position(|heading| title.starts_with(&first_words(heading)))
}

/// Adds a line as a new item, or to the item above if it is indented.
fn push_line(items: &mut Vec<String>, line: &str) {
    match items.last_mut() {
        Some(item) if line.starts_with([' ', '\t']) => *item += line,
        _ => items.push(line.strip_prefix("- ").or(line.strip_prefix("* ")).unwrap_or(line).to_owned()),
    }
}

/// Puts each item on one line, and drops those that say nothing.
pub fn clean_items(items: &[String]) -> Vec<String> {
    let says_nothing =
        |item: &str| matches!(text::normalise(item).as_str(), "" | "none" | "none currently" | "n/a" | "---");
    items.iter().map(|item| text::one_line(item)).filter(|item| !says_nothing(item)).collect()
}
