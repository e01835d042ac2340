//! Brings PROJECT.md or USER.md up to date, line by line, so that what the user wrote there stays.

use memcore::files::{self, TextFile};
use memcore::memory::{Document, Draft, Entry, FileEdits, Scope, entry_line};
use memcore::supplements::Summary;
use memcore::{Passage, Project, Settings, Sketch, redact, redact_markdown, text};
use memmodel::{Payer, Task};
use memstore::Context;
use memstore::db::{Actor, Chore, Verb, Work};
use memstore::edit::Change;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::input::Input;
use crate::conversation::escape_tags;
use crate::evidence::literals;
use crate::operation::{self, NotApplied};
use crate::refusal::{Refusal, require};
use crate::{Result, evidence};

#[derive(Deserialize, JsonSchema)]
struct Answer {
    #[schemars(with = "Vec<Operation>")]
    operations: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case")]
enum Operation {
    Add {
        /// An exact quotation of three words or more, from one line of the journal or the memory
        evidence: String,
        /// For add: one of the listed sections
        section: String,
        /// For add: one sentence
        text: String,
    },
    Retire {
        evidence: String,
        /// For retire: a handle such as i3
        item: String,
    },
}

struct Reviewer<'a> {
    summary: Summary,
    shown_notes: &'a Document,
    shown: &'a Input,
    /// The same input, read again after the call.
    current: Input,
    /// Lines that a model added and the user took out.
    deleted_by_user: Vec<Sketch>,
    settings: &'a Settings,
    done: Vec<(Verb, String)>,
}

pub(super) fn review(
    context: &Context,
    payer: &Payer,
    chore: Chore,
    summary: Summary,
    shown: &Input,
    settings: &Settings,
) -> Result<String> {
    let project = &payer.project;
    let path = context.layout.distilled(project).join(summary.file_name());
    files::ensure_writable(&path)?;
    let before = starting_point(context, project, summary, shown)?;
    let listing: String = before
        .entries()
        .iter()
        .enumerate()
        .filter(|(_, entry)| !shown.was_removed(words_of(entry), None))
        .map(|(at, entry)| {
            escape_tags(&redact_markdown(&format!(
                "[i{}] {}: {}\n",
                at + 1,
                entry.section.as_deref().unwrap_or_default(),
                text::one_line(words_of(entry))
            )))
        })
        .collect();
    let input = format!(
        "Sections: {}.\nAt most {} lines. Each operation needs `evidence`: a quotation from the journal or the memory.\n<notes>\n{listing}</notes>\n{}",
        summary.sections().join(", "),
        settings.maintenance.max_items,
        shown.render(),
    );
    let mut answer: Answer = memmodel::ask(context, payer, Task::of(Work::Maintain(chore)), input, settings)?;
    // Retiring first makes room.
    answer.operations.sort_by_key(|operation| operation["op"] != "retire");

    // The user may have forgotten some of it during the call.
    let current = Input::gather(context, payer, chore, settings)?;
    let mut change = Change::begin(context, project, Actor::Maintenance)?;
    let draft = change.draft(&path)?;
    if !draft.exists() {
        draft.write_whole(starting_point(context, project, summary, &current)?.text());
    }
    let deleted_by_user = deleted_by_user(context, project, summary, draft.document())?;
    let mut reviewer = Reviewer {
        summary,
        shown_notes: &before,
        shown,
        current,
        deleted_by_user,
        settings,
        done: Vec::new(),
    };
    reviewer.drop_forgotten(draft);
    let refusals = operation::apply_each(answer.operations, |operation| reviewer.apply(draft, operation))?;
    operation::count_refusals(context, project, &refusals)?;
    if reviewer.done.is_empty() {
        return Ok(format!("no change{}", operation::describe(&refusals)));
    }
    for (verb, line) in reviewer.done {
        change.remark(verb, Scope::Project, format!("{}: {}", summary.file_name(), redact(&line)));
    }
    Ok(change.commit()?.tally() + &operation::describe(&refusals))
}

/// Returns our file, or else memsearch's to go on from.
fn starting_point(context: &Context, project: &Project, summary: Summary, input: &Input) -> Result<Document> {
    if let Some(own) = TextFile::read(&context.layout.distilled(project).join(summary.file_name()))? {
        return Ok(Document::parse(own.text));
    }
    let key = project.key();
    let found = summary.find(&context.layout, project, &context.environment).filter(|path| {
        let time = files::modified(path).unwrap_or_default();
        !input.forgotten.hides(Passage { time, project_key: Some(&key), ..Passage::default() })
    });
    Ok(Document::parse(match found {
        Some(path) => redact_markdown(&TextFile::read_text(&path)?),
        _ => format!("# {}\n", summary.title()),
    }))
}

/// Returns the lines that maintenance added and never retired, and that are gone all the same.
fn deleted_by_user(
    context: &Context,
    project: &Project,
    summary: Summary,
    now: &Document,
) -> Result<Vec<Sketch>> {
    let lines = |text: &str| -> Vec<String> {
        Document::parse(text).entries().iter().map(|entry| words_of(entry).to_owned()).collect()
    };
    let mut added: Vec<String> = Vec::new();
    let changes = context.store.changes(project, 0)?.into_iter().rev();
    for change in changes.filter(|change| change.summary.actor == Actor::Maintenance) {
        let files = context.store.write_set(change.id)?.files;
        for edit in files
            .iter()
            .filter(|file| file.path.ends_with(summary.file_name()))
            .flat_map(FileEdits::of_entries)
        {
            added.retain(|line| !lines(&edit.removed).contains(line));
            added.extend(lines(&edit.inserted));
        }
    }
    added.retain(|text| now.entries().iter().all(|entry| words_of(entry) != text));
    Ok(added.iter().map(|text| Sketch::of(text)).collect())
}

fn words_of(entry: &Entry) -> &str {
    Summary::without_source(&entry.text)
}

impl Reviewer<'_> {
    fn drop_forgotten(&mut self, draft: &mut Draft) {
        let changed_at = files::modified(draft.path());
        let entries = draft
            .document()
            .entries()
            .iter()
            .filter(|entry| !entry.pinned && self.current.was_removed(words_of(entry), changed_at));
        let forgotten: Vec<Entry> = entries.cloned().collect();
        self.done.extend(forgotten.iter().map(|entry| (Verb::Removed, words_of(entry).to_owned())));
        draft.remove(&forgotten);
    }

    fn apply(&mut self, draft: &mut Draft, operation: Operation) -> Result<(), NotApplied> {
        let (Operation::Add { evidence, .. } | Operation::Retire { evidence, .. }) = &operation;
        let source = self
            .shown
            .find(evidence, None)
            .filter(|line| self.current.lines.contains(line))
            .ok_or(Refusal::NoEvidence)?;
        let limits = &self.settings.maintenance;
        match operation {
            Operation::Add { section, text, .. } => {
                let mut sections = self.summary.sections().iter();
                let section = sections
                    .find(|known| text::words(known) == text::words(&section))
                    .ok_or(Refusal::Malformed)?;
                let line = entry_line(&text, Scope::Project);
                require(line.chars().count() <= self.settings.learning.max_entry_chars, Refusal::TooLong)?;
                require(
                    evidence::shares_subject(&line, &source.text)
                        && self.current.has_literals(&literals::exact_words(&line)),
                    Refusal::Unfounded,
                )?;
                let sketch = Sketch::of(&line);
                let entries = draft.document().entries();
                let repeats = |other: &Sketch| {
                    sketch.says_the_same(other, self.settings.session_start.duplicate_similarity)
                };
                let is_known = entries.iter().any(|entry| repeats(&Sketch::of(words_of(entry))));
                require(is_known || !self.deleted_by_user.iter().any(repeats), Refusal::Tombstone)?;
                if !is_known {
                    require(entries.len() < limits.max_items, Refusal::TooManyAdditions)?;
                    draft.add(
                        section,
                        &(line.clone()
                            + &source.session.as_ref().map(Summary::source_mark).unwrap_or_default()),
                    );
                    self.done.push((Verb::Added, line));
                }
            }
            Operation::Retire { item, .. } => {
                let shown = crate::handles::numbered(&item, 'i', self.shown_notes.entries())
                    .ok_or(Refusal::UnknownEntry)?;
                let entry = draft.document().find(&shown.key).ok_or(Refusal::Changed)?.clone();
                require(!entry.pinned, Refusal::Pinned)?;
                require(evidence::shares_subject(words_of(&entry), &source.text), Refusal::Unfounded)?;
                require(self.done.len() < limits.max_removals, Refusal::TooManyRemovals)?;
                self.done.push((Verb::Removed, words_of(&entry).to_owned()));
                draft.remove(&[entry]);
            }
        }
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
