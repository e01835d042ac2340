//! Reads and writes a session's notes in session-recharge's format: four header lines and six headings.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::TextFile;
use crate::{Result, SessionId, Time, redact, redact_markdown, text};

const HEADINGS: [&str; 6] = [
    "Session Goal",
    "Key Decisions Made",
    "Current State",
    "Active Problems / Blockers",
    "Important Context",
    "User Preferences (this session)",
];
const CORRECTION: &str = "Correction: ";
const NOTHING: &str = "None.";
const MAX_ITEM_CHARS: usize = 600;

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

/// A model's answer about the newest part of a session.
#[derive(Debug, Deserialize)]
pub struct Revision {
    goal: String,
    #[serde(default)]
    decisions: Vec<String>,
    #[serde(default)]
    state: Vec<String>,
    #[serde(default)]
    blockers: Vec<String>,
    #[serde(default)]
    context: Vec<String>,
    #[serde(default)]
    corrections: Vec<String>,
    #[serde(default)]
    preferences: Vec<String>,
    #[serde(default)]
    retire: Vec<String>,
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
        let [goal, decisions, state, blockers, context, preferences] = sections.map(|items| cleaned(&items));
        let (corrections, context): (Vec<_>, _) =
            context.into_iter().partition(|item| item.starts_with(CORRECTION));
        let corrections = corrections.iter().map(|item| item[CORRECTION.len()..].to_owned()).collect();
        Some(Self {
            last_line,
            goal: goal.join(" "),
            decisions,
            state,
            blockers,
            context,
            corrections,
            preferences,
        })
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

    /// Formats the notes for a model, with a handle on each item that stays until it is retired.
    pub fn with_handles(&self) -> String {
        let mut shown = format!("Goal: {}\n", self.goal);
        let mut handles = 1..;
        for (name, items) in ["Decisions", "Corrections", "Preferences", "Context"].iter().zip(self.lasting())
        {
            shown += &format!("{name}:\n");
            shown
                .extend(items.iter().zip(&mut handles).map(|(item, number)| format!("[e{number}] {item}\n")));
        }
        for (name, items) in [("State", &self.state), ("Blockers", &self.blockers)] {
            shown += &format!("{name}:\n");
            shown.extend(items.iter().map(|item| format!("- {item}\n")));
        }
        shown
    }

    /// Applies a model's answer. Goal, state and blockers are replaced. All else carries over unless it is
    /// retired by its handle in `shown`, the notes as the model saw them.
    pub fn revise(&mut self, shown: &Self, revision: &Revision, last_line: u64) {
        let is_retired = |number: usize| {
            revision.retire.iter().any(|handle| handle.trim_matches(['[', ']', ' ']) == format!("e{number}"))
        };
        let handled = shown.lasting().into_iter().flatten().zip(1..);
        let retired: Vec<&String> =
            handled.filter(|(_, number)| is_retired(*number)).map(|(item, _)| item).collect();
        let lasting = [&mut self.decisions, &mut self.corrections, &mut self.preferences, &mut self.context];
        let additions =
            [&revision.decisions, &revision.corrections, &revision.preferences, &revision.context];
        for (items, added) in lasting.into_iter().zip(additions) {
            items.retain(|item| !retired.contains(&item));
            for item in cleaned_answer(added) {
                if !items.iter().any(|known| text::normalise_prose(known) == text::normalise_prose(&item)) {
                    items.push(item);
                }
            }
        }
        if let Some(goal) = cleaned_answer(std::slice::from_ref(&revision.goal)).pop() {
            self.goal = goal;
        }
        if !revision.state.is_empty() {
            self.state = cleaned_answer(&revision.state);
        }
        self.blockers = cleaned_answer(&revision.blockers);
        self.last_line = last_line;
    }

    fn lasting(&self) -> [&Vec<String>; 4] {
        [&self.decisions, &self.corrections, &self.preferences, &self.context]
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

fn cleaned(items: &[String]) -> Vec<String> {
    let says_nothing =
        |item: &str| matches!(text::normalise(item).as_str(), "" | "none" | "none currently" | "n/a" | "---");
    items.iter().map(|item| text::one_line(item)).filter(|item| !says_nothing(item)).collect()
}

/// Redacts and shortens a model's items, and breaks up `<!--` so that none can forge the `LastLine` header.
fn cleaned_answer(items: &[String]) -> Vec<String> {
    let safe = |item: &String| text::shorten(&redact(item).replace("<!--", "<! --"), MAX_ITEM_CHARS);
    cleaned(&items.iter().map(safe).collect::<Vec<_>>())
}
