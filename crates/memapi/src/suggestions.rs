//! Proposes triggers for the entries that have none, and for the rules in CLAUDE.md.

use std::path::PathBuf;

use memcore::memory::{Category, Document, Scope, entry_line, is_block, topic};
use memcore::{redact, text};
use memrules::file::Switch;
use memrules::{Trial, Trigger, triggers_for};
use memstore::db::Summary;
use memstore::edit::{Snapshot, Triggers};
use memstore::{instructions, past_calls};
use memworker::Depth;
use serde::Serialize;

use crate::memory::Opened;
use crate::{Memory, Note, Result};

#[derive(Debug, Serialize)]
pub struct Suggestion {
    /// The entry's id. A sentence from a file of instructions has none until it is accepted.
    pub id: Option<String>,
    pub file: Option<PathBuf>,
    pub scope: Scope,
    pub text: String,
    pub trigger: Trigger,
    pub trial: Trial,
}

#[derive(Debug, Default, Serialize)]
pub struct Suggestions {
    pub suggestions: Vec<Suggestion>,
    pub warnings: Vec<String>,
}

impl Memory {
    /// Also lists what the learning model has suggested.
    pub fn suggest_rules(&self) -> Result<Suggestions> {
        let Opened { context, project, .. } = self.read(Depth::Transcripts)?;
        let history = past_calls(context, project)?;
        let (mut found, mut known) = (Suggestions::default(), Vec::new());
        let mut suggest = |id: Option<String>, file: Option<PathBuf>, scope, text: &str, trigger: Trigger| {
            if found.suggestions.iter().all(|other| other.trigger != trigger) {
                let trial = history.trial(&trigger);
                found.suggestions.push(Suggestion { id, file, scope, text: redact(text), trigger, trial });
            }
        };
        for scope in Scope::ALL {
            let document = Snapshot::read(context, project, scope)?.document;
            let triggers = Triggers::read(&self.layout, project, scope);
            for entry in document.entries().iter().filter(|entry| !is_block(&entry.text)) {
                let settings = triggers.of(&entry.key);
                let own =
                    if settings.is_empty() { triggers_for(topic::summary(&entry.text)) } else { Vec::new() };
                let (suggested, decided): (Vec<_>, Vec<_>) =
                    settings.into_iter().partition(|setting| setting.switch == Switch::Suggested);
                known.extend(decided.into_iter().map(|setting| setting.trigger));
                for trigger in suggested.into_iter().map(|setting| setting.trigger).chain(own) {
                    suggest(Some(scope.id(&entry.key)), None, scope, &entry.text, trigger);
                }
            }
        }
        let mut warnings = Vec::new();
        for (scope, path) in instructions::main_files(&self.layout, project) {
            let file = project.read_file(&path).map_err(|error| warnings.push(error.to_string()));
            let document = Document::parse(file.ok().flatten().unwrap_or_default().text);
            for sentence in document
                .entries()
                .iter()
                .filter(|entry| !is_block(&entry.text))
                .flat_map(|entry| sentences(&entry.text))
            {
                let text = entry_line(&sentence, scope);
                triggers_for(&text)
                    .into_iter()
                    .for_each(|trigger| suggest(None, Some(path.clone()), scope, &text, trigger));
            }
        }
        found.suggestions.retain(|suggestion| !known.contains(&suggestion.trigger));
        Ok(Suggestions { warnings, ..found })
    }

    /// A sentence from a file becomes an entry, so that a repository cannot change what a rule says.
    pub fn accept_suggestion(
        &self,
        Suggestion { id, scope, text, trigger, .. }: &Suggestion,
    ) -> Result<Summary> {
        let (text, trigger) = (text.clone(), trigger.clone());
        let Some(id) = id else {
            let (category, trigger) = (Category::Feedback, Some(trigger));
            return self.add_note(Note {
                text,
                scope: *scope,
                category,
                pinned: false,
                tags: Vec::new(),
                trigger,
            });
        };
        self.edit(|change| {
            let key = change.find_id(id)?.key;
            crate::rules::add_trigger(change, *scope, &key, trigger)
        })
    }
}

/// Splits a paragraph or a list item. A line that is only wrapped goes on, and a nested item starts anew.
fn sentences(entry: &str) -> Vec<String> {
    let mut joined = String::new();
    for line in entry.lines().map(str::trim) {
        joined.extend([
            if line.starts_with(['-', '*']) && line[1..].starts_with(' ') { "\n" } else { " " },
            line,
        ]);
    }
    text::sentences(&joined).map(str::to_owned).collect()
}
