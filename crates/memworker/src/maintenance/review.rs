//! Brings PROJECT.md or USER.md up to date, line by line, so that what the user wrote there stays.

use memcore::extra_notes::Summary;
use memcore::files::{self, TextFile};
use memcore::memory::{Document, Draft, Entry, FileEdits, Scope, entry_line};
use memcore::{Passage, Settings, Sketch, redact, redact_markdown, text};
use memmodel::{Caller, Task};
use memstore::db::{Actor, JobKind, MaintenanceTask, Verb};
use memstore::edit::Change;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::input::Input;
use crate::conversation::escape_tags;
use crate::evidence::{self, literals};
use crate::refusal::{Refusal, require};
use crate::{Result, operation, refresh, shown_entries};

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
    /// The file as the model saw it.
    before: Document,
    shown: &'a Input,
    /// The same input, read again after the call.
    current: Input,
    /// Lines that a model added and the user took out.
    deleted_by_user: Vec<Sketch>,
    settings: &'a Settings,
    done: Vec<(Verb, String)>,
}

/// Asks the model for changes to the task's file, and applies those that pass. Returns a line for the log.
pub(super) fn review(caller: &Caller, task: MaintenanceTask, shown: &Input) -> Result<String> {
    let Caller { context, project, settings, .. } = *caller;
    let summary = if task == MaintenanceTask::UserProfile { Summary::User } else { Summary::Project };
    let path = context.layout.distilled(project).join(summary.file_name());
    files::ensure_writable(&path)?;
    let before = Document::parse(match TextFile::read(&path)? {
        Some(own) => own.text,
        None => first_text(caller, summary, shown)?,
    });
    let mut listing = String::new();
    for (entry, number) in before.entries().iter().zip(1..) {
        if !shown.was_removed(words_of(entry), None) {
            let (section, words) =
                (entry.section.as_deref().unwrap_or_default(), text::one_line(words_of(entry)));
            listing += &escape_tags(&redact_markdown(&format!("[i{number}] {section}: {words}\n")));
        }
    }
    let input = format!(
        "Sections: {}.\nAt most {} lines. Each operation needs `evidence`: a quotation from the journal or the memory.\n<notes>\n{listing}</notes>\n{}",
        summary.sections().join(", "),
        settings.maintenance.max_items,
        shown.render(),
    );
    let mut answer: Answer = caller.ask(Task::of(JobKind::Maintain(task)), input)?;
    // Retiring first makes room.
    answer.operations.sort_by_key(|operation| operation["op"] != "retire");

    // The user may have forgotten some of it during the call.
    let current = Input::gather(caller, task)?;
    let mut change = Change::begin(context, project, Actor::Maintenance)?;
    let draft = change.draft(&path)?;
    if !draft.exists() {
        draft.write_whole(&first_text(caller, summary, &current)?);
    }
    let deleted_by_user = deleted_by_user(caller, summary, draft.document())?;
    let mut reviewer =
        Reviewer { summary, before, shown, current, deleted_by_user, settings, done: Vec::new() };
    reviewer.drop_forgotten(draft);
    let refusals = operation::apply_each(answer.operations, |operation| reviewer.apply(draft, operation))?;
    let refused = operation::count_refusals(context, project, &refusals)?;
    if reviewer.done.is_empty() {
        return Ok(format!("no change{refused}"));
    }
    for (verb, line) in reviewer.done {
        change.report(verb, Scope::Project, format!("{}: {}", summary.file_name(), redact(&line)));
    }
    Ok(refresh::commit(change)?.tally() + &refused)
}

/// Returns the text for a new file: that of memsearch's file if there is one, and otherwise a title.
fn first_text(&Caller { context, project, .. }: &Caller, summary: Summary, input: &Input) -> Result<String> {
    let key = project.key();
    let found = summary.find(&context.layout, project, &context.environment).filter(|path| {
        let time = files::modified(path).unwrap_or_default();
        !input.forgotten.hides(Passage { time, project_key: Some(&key), ..Passage::default() })
    });
    let Some(path) = found else { return Ok(format!("# {}\n", summary.title())) };
    Ok(redact_markdown(&TextFile::read_text(&path)?))
}

/// Returns the lines that maintenance added and never retired, and that are gone all the same.
fn deleted_by_user(
    &Caller { context, project, .. }: &Caller,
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
        let own = files.iter().filter(|file| file.path.ends_with(summary.file_name()));
        for edit in own.flat_map(FileEdits::of_entries) {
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
        let mut forgotten = draft.document().entries().to_vec();
        forgotten.retain(|entry| !entry.pinned && self.current.was_removed(words_of(entry), changed_at));
        self.done.extend(forgotten.iter().map(|entry| (Verb::Removed, words_of(entry).to_owned())));
        draft.remove(&forgotten);
    }

    fn apply(&mut self, draft: &mut Draft, operation: Operation) -> Result<()> {
        let (Operation::Add { evidence, .. } | Operation::Retire { evidence, .. }) = &operation;
        let source = self.shown.find(evidence, None).filter(|line| self.current.lines.contains(line));
        let source = source.ok_or(Refusal::NoEvidence)?;
        let limits = &self.settings.maintenance;
        match operation {
            Operation::Add { section, text, .. } => {
                let is_named = |known: &&&str| text::words(known) == text::words(&section);
                let section = self.summary.sections().iter().find(is_named).ok_or(Refusal::Malformed)?;
                let line = entry_line(&text, Scope::Project);
                require(line.chars().count() <= self.settings.learning.max_entry_chars, Refusal::TooLong)?;
                require(evidence::shares_subject(&line, &source.text), Refusal::Unfounded)?;
                require(self.current.has_literals(&literals::exact_words(&line)), Refusal::Unfounded)?;
                let (sketch, similarity) =
                    (Sketch::of(&line), self.settings.session_start.duplicate_similarity);
                let repeats = |other: &Sketch| sketch.says_the_same(other, similarity);
                let entries = draft.document().entries();
                let is_known = entries.iter().any(|entry| repeats(&Sketch::of(words_of(entry))));
                require(is_known || !self.deleted_by_user.iter().any(repeats), Refusal::Tombstone)?;
                if !is_known {
                    require(entries.len() < limits.max_items, Refusal::TooManyAdditions)?;
                    let mark = source.session.as_ref().map(Summary::source_mark).unwrap_or_default();
                    draft.add(section, &format!("{line}{mark}"));
                    self.done.push((Verb::Added, line));
                }
            }
            Operation::Retire { item, .. } => {
                let shown = shown_entries::by_label(&item, 'i', self.before.entries())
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
