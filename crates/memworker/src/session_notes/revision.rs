//! Shows a session's notes to a model, and applies its answer to them.

use memcore::session::{Notes, clean_items};
use memcore::{redact, text};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::shown_entries::by_label;

const MAX_ITEM_CHARS: usize = 600;

/// A model's answer about the newest part of a session.
#[derive(JsonSchema, Debug, Deserialize)]
#[schemars(extend("required" = ["goal", "decisions", "state", "blockers", "context", "preferences"]))]
pub(super) struct Revision {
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
    preferences: Vec<String>,
    #[serde(default)]
    corrections: Vec<String>,
    #[serde(default)]
    retire: Vec<String>,
}

/// Formats the notes for a model, with a label on each item that stays until it is retired.
pub(super) fn with_labels(notes: &Notes) -> String {
    let mut shown = format!("Goal: {}\n", notes.goal);
    let mut numbers = 1..;
    for (name, items) in ["Decisions", "Corrections", "Preferences", "Context"].iter().zip(lasting(notes)) {
        shown += &format!("{name}:\n");
        shown.extend(items.iter().zip(&mut numbers).map(|(item, number)| format!("[e{number}] {item}\n")));
    }
    for (name, items) in [("State", &notes.state), ("Blockers", &notes.blockers)] {
        shown += &format!("{name}:\n");
        shown.extend(items.iter().map(|item| format!("- {item}\n")));
    }
    shown
}

/// Applies a model's answer. Goal, state and blockers are replaced. All else carries over unless it is
/// retired by its label in `shown`, the notes as the model saw them.
pub(super) fn revise(notes: &mut Notes, shown: &Notes, revision: &Revision, last_line: u64) {
    let labelled: Vec<&String> = lasting(shown).into_iter().flatten().collect();
    let retired: Vec<&String> =
        revision.retire.iter().filter_map(|label| by_label(label, 'e', &labelled)).copied().collect();
    let lists = [&mut notes.decisions, &mut notes.corrections, &mut notes.preferences, &mut notes.context];
    let additions = [&revision.decisions, &revision.corrections, &revision.preferences, &revision.context];
    for (items, added) in lists.into_iter().zip(additions) {
        items.retain(|item| !retired.contains(&item));
        for item in cleaned_answer(added) {
            if !items.iter().any(|known| text::normalise_prose(known) == text::normalise_prose(&item)) {
                items.push(item);
            }
        }
    }
    if let Some(goal) = cleaned_answer(std::slice::from_ref(&revision.goal)).pop() {
        notes.goal = goal;
    }
    if !revision.state.is_empty() {
        notes.state = cleaned_answer(&revision.state);
    }
    notes.blockers = cleaned_answer(&revision.blockers);
    notes.last_line = last_line;
}

fn lasting(notes: &Notes) -> [&Vec<String>; 4] {
    [&notes.decisions, &notes.corrections, &notes.preferences, &notes.context]
}

/// Redacts and shortens a model's items, and breaks up `<!--` so that none can forge the `LastLine` header.
fn cleaned_answer(items: &[String]) -> Vec<String> {
    let safe = |item: &String| text::shorten(&redact(item).replace("<!--", "<! --"), MAX_ITEM_CHARS);
    clean_items(&items.iter().map(safe).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn schema() {
        insta::assert_snapshot!(format!("{:#}", memmodel::schema_of::<super::Revision>()));
    }
}
