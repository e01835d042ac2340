//! DECISIONS.md: a log of choices with their reasons, oldest first.

use chrono::NaiveDate;

use super::{Category, Document, Draft};
use crate::text;

pub const FILE_NAME: &str = "DECISIONS.md";
const HEADER: &str = "# Decision Log\n\nChoices made in this project and why, oldest first.\n\
    MEMORY.md lists the ones that matter now.\n";
const POINTER: &str = "📌 Full decision log: memory/DECISIONS.md";
const TITLE_CHARS: usize = 80;

/// Each text is one safe line; the optional ones are empty when unknown.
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

pub fn point_to_log(index: &mut Draft) {
    if !index.text().contains(FILE_NAME) {
        index.add_raw(Some(Category::Decision.section()), POINTER);
    }
}

/// The places of the logged decisions whose choice is this entry's text, last first.
pub fn records_of(log: &Document, entry_text: &str) -> Vec<std::ops::Range<usize>> {
    let wanted = text::normalise(super::topic::summary(entry_text));
    let is_choice = |line: &str| {
        let line = text::normalise(line);
        let choice = line.strip_prefix("- choice: ").unwrap_or_default();
        let shortened = wanted.strip_suffix('…').is_some_and(|start| choice.starts_with(start));
        !choice.is_empty() && (choice == wanted || shortened)
    };
    log.sections(2).into_iter().rev().filter(|span| log.text()[span.clone()].lines().any(is_choice)).collect()
}
