//! Reads and edits DECISIONS.md, a log of choices with their reasons, oldest first.

use chrono::{Local, NaiveDate, NaiveTime};

use super::{Category, Document, Draft};
use crate::{Time, text};

pub const FILE_NAME: &str = crate::project::DECISIONS_FILE;
const HEADER: &str = "# Decision Log\n\nChoices made in this project and why, oldest first.\n\
    MEMORY.md lists the ones that matter now.\n";
const POINTER: &str = "📌 Full decision log: memory/DECISIONS.md";
const TITLE_CHARS: usize = 80;

/// A decision to append. Each text is one safe line, and is empty if it is not known.
pub struct Decision<'a> {
    pub date: NaiveDate,
    pub choice: &'a str,
    pub alternatives: &'a str,
    pub why: &'a str,
    pub replaces: &'a str,
}

pub fn append(log: &mut Draft, decision: &Decision) {
    if log.text().trim().is_empty() {
        log.append_framing(HEADER);
    }
    let title = text::shorten(decision.choice.trim_end_matches('.'), TITLE_CHARS);
    let fields = [
        ("Choice", decision.choice),
        ("Alternatives", decision.alternatives),
        ("Why", decision.why),
        ("Replaces", decision.replaces),
    ];
    let known = fields.iter().filter(|(_, value)| !value.is_empty());
    let bullets: String = known.map(|(name, value)| format!("- **{name}:** {value}\n")).collect();
    log.append(&format!("\n## {}: {title}\n{bullets}", decision.date));
}

/// Finds where our part of the log starts. A log with our header is ours from its first line.
pub(super) fn first_addition(log: &str) -> Option<usize> {
    if log.trim_start().lines().take(HEADER.lines().count()).eq(HEADER.lines()) {
        return Some(0);
    }
    let choice = log.find("\n- **Choice:** ")?;
    Some(log[..choice].rfind("\n## ").unwrap_or(choice) + 1)
}

pub fn point_to_log(memory: &mut Draft) {
    if !memory.text().contains(FILE_NAME) {
        memory.add_raw(Some(Category::Decision.section()), POINTER);
    }
}

/// A decision as the log has it.
pub struct Logged {
    /// The start of its day.
    pub time: Option<Time>,
    /// What was to be decided, if the title says more than the choice.
    pub subject: Option<String>,
    pub choice: String,
    /// The rest of the record, such as `Why: …`.
    pub reasons: String,
    /// Whether a later decision says that it replaces this one.
    pub(crate) is_replaced: bool,
}

impl Logged {
    pub fn text(&self) -> String {
        let subject = self.subject.as_ref().map(|subject| format!("{subject}: ")).unwrap_or_default();
        format!("{subject}{}\n{}", self.choice, self.reasons).trim_end().to_owned()
    }

    pub fn is_about(&self, entry_text: &str) -> bool {
        is_same_choice(
            &text::normalise_prose(&self.choice),
            &text::normalise_prose(super::topic::summary(entry_text)),
        )
    }
}

/// Tells whether this entry only says where the log is.
pub fn is_pointer(entry_text: &str) -> bool {
    entry_text == POINTER
}

/// Parses the log, oldest first. Each `##` section is one decision, whatever it holds.
pub fn parse(log: &str) -> Vec<Logged> {
    let mut logged: Vec<Logged> = Vec::new();
    for span in Document::parse(log).sections(2) {
        let mut lines =
            log[span].lines().map(|line| line.trim_start_matches(['#', '-', ' ']).replace("**", ""));
        let title = lines.next().unwrap_or_default();
        let date = title.get(..10).and_then(|date| date.parse::<NaiveDate>().ok());
        let title = if date.is_some() { title[10..].trim_start_matches([':', ' ']) } else { &title };
        let (choices, reasons): (Vec<String>, Vec<String>) =
            lines.filter(|line| !line.is_empty()).partition(|line| line.starts_with("Choice: "));
        for replaced in reasons.iter().filter_map(|line| line.strip_prefix("Replaces: ")) {
            logged.iter_mut().for_each(|earlier| earlier.is_replaced |= earlier.is_about(replaced));
        }
        let choice = choices.first().map_or(title, |line| &line["Choice: ".len()..]);
        let subject = (!choice.starts_with(title.trim_end_matches('…'))).then(|| title.to_owned());
        logged.push(Logged {
            time: date
                .and_then(|date| date.and_time(NaiveTime::MIN).and_local_timezone(Local).earliest())
                .map(|time| time.to_utc()),
            choice: choice.to_owned(),
            reasons: reasons.join("\n"),
            subject,
            is_replaced: false,
        });
    }
    logged
}

/// Finds the spans of the logged decisions whose choice is this entry's text, last first.
pub fn records_of(log: &Document, entry_text: &str) -> Vec<std::ops::Range<usize>> {
    let wanted = text::normalise_prose(super::topic::summary(entry_text));
    let is_choice = |line: &str| {
        is_same_choice(text::normalise_prose(line).strip_prefix("- choice: ").unwrap_or_default(), &wanted)
    };
    log.sections(2).into_iter().rev().filter(|span| log.text()[span.clone()].lines().any(is_choice)).collect()
}

/// Tells whether a normalised entry is this choice, or the shortened start of it.
fn is_same_choice(choice: &str, entry: &str) -> bool {
    !choice.is_empty()
        && (choice == entry || entry.strip_suffix('…').is_some_and(|start| choice.starts_with(start)))
}
