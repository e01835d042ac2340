//! Checks each operation from a clean-up call, and applies those that pass.

use memcore::Settings;
use memcore::memory::{Entry, Scope, entry_key, entry_line};
use memstore::db::{State, Verb};
use memstore::edit::{Change, NewEntry};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::without_model;
use crate::evidence::{check_rewording, checked_merge, literals};
use crate::refusal::{Refusal, require};
use crate::shown_entries::ShownEntries;
use crate::{Result, operation};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Answer {
    #[schemars(with = "Vec<Operation>")]
    pub operations: Vec<Value>,
}

/// The doc comments on the fields are part of the schema that the model reads.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(super) enum Operation {
    Merge {
        /// The handles to merge
        entries: Vec<String>,
        text: String,
    },
    Supersede {
        /// A handle such as e3
        entry: String,
        text: String,
    },
    Archive {
        entry: String,
        reason: Option<String>,
    },
    // These two are not offered, but a user's own prompt may ask for them.
    #[schemars(skip)]
    Confirm,
    #[schemars(skip)]
    Add,
}

pub(super) struct Checker<'a> {
    pub scope: Scope,
    pub settings: &'a Settings,
    pub shown: ShownEntries,
    /// How many more entries may go than the target calls for.
    pub spare: usize,
}

impl Checker<'_> {
    pub fn apply(&mut self, change: &mut Change, operation: Operation) -> Result<()> {
        let scope = self.scope;
        let reworded = |text| NewEntry { text, ..NewEntry::default() };
        let gone = match operation {
            Operation::Archive { entry, reason } => {
                let (_, entries) = self.shown.removable(&[entry], change)?;
                self.allow_removal(change, &entries)?;
                change.move_to_archive(scope, &entries, State::Archived, &operation::safe_reason(reason))?;
                entries
            }
            Operation::Merge { entries, text } => {
                let (_, parts) = self.shown.removable(&entries, change)?;
                let text = checked_merge(&parts, &text, scope, self.settings.learning.max_entry_chars)?;
                // A merge into what another entry says already leaves nothing in its parts' place.
                let key = entry_key(&text);
                let adds_entry =
                    change.document(scope)?.find(&key).is_none() || parts.iter().any(|part| part.key == key);
                self.allow_removal(change, &parts[adds_entry.into()..])?;
                change.replace(Verb::Merged, scope, &parts, &reworded(text), usize::MAX)?;
                parts
            }
            Operation::Supersede { entry, text } => {
                let (_, old) = self.shown.removable(&[entry], change)?;
                let text = self.checked_rewording(change, &old[0], &text)?;
                // Shortening an entry that keeps its substance is what a file with too many characters needs.
                let is_over_in_chars =
                    change.document(scope)?.size().chars > self.settings.gc.target(scope).chars;
                let only_shortens = text.len() < old[0].text.len() && literals::keeps(&old[0].text, &text);
                if !(is_over_in_chars && only_shortens) {
                    self.spare = self.spare.checked_sub(1).ok_or(Refusal::TooManyRemovals)?;
                }
                change.replace(Verb::Replaced, scope, &old, &reworded(text), usize::MAX)?;
                old
            }
            Operation::Confirm => return Ok(()),
            // With no conversation there is nothing that a new entry could rest on.
            Operation::Add => return Err(Refusal::NoEvidence.into()),
        };
        change.memory_file(scope)?.close_gaps(&gone);
        Ok(())
    }

    /// Checks a rewording. It may drop what is outdated, but any command, path or number in it must come from memory.
    fn checked_rewording(&self, change: &mut Change, old: &Entry, text: &str) -> Result<String> {
        require(self.scope == Scope::Project, Refusal::NotUsersWords)?;
        let line = entry_line(text, self.scope);
        require(line.contains(char::is_alphanumeric), Refusal::Malformed)?;
        require(line.chars().count() <= self.settings.learning.max_entry_chars, Refusal::TooLong)?;
        require(literals::keeps_links(&old.text, &line), Refusal::Lossy)?;
        check_rewording(&line, change.document(self.scope)?.text())?;
        Ok(line)
    }

    /// Removals are free while the file is over its target, and come out of the spare ones after that.
    fn allow_removal(&mut self, change: &mut Change, entries: &[Entry]) -> Result<()> {
        let target = self.settings.gc.target(self.scope);
        let beyond_target = without_model::beyond_target(change.document(self.scope)?, entries, target);
        self.spare = self.spare.checked_sub(beyond_target).ok_or(Refusal::TooManyRemovals)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn schema() {
        insta::assert_snapshot!(format!("{:#}", memmodel::schema_of::<super::Answer>()));
    }
}
