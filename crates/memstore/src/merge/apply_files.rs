//! Applies the part of a merge plan that is about topic files, logs and imported memories.

use std::collections::HashSet;
use std::path::Path;

use memcore::files::TextFile;
use memcore::memory::{Scope, folder, topic};
use memcore::{redact_markdown, text};

use super::incoming::{ImportedFile, Incoming, MergeMode};
use super::lines::{says_something, with_own_secrets};
use super::local::{REPLACED, import_folders, service_copy};
use super::plan::{EntryAction, FileAction, MergePlan};
use super::seen::{SeenVersions, version_of};
use super::texts::{Renamed, filter_decisions, log_additions, topic_additions};
use crate::Result;
use crate::db::Verb;
use crate::edit::Change;

/// Merges the files, and records their versions as seen. Returns the files that have another name here.
pub(super) fn apply_files(
    change: &mut Change,
    incoming: &Incoming,
    plan: &MergePlan,
    seen: &SeenVersions,
) -> Result<Renamed> {
    // A text that we have seen and no longer have was removed on purpose.
    let removed = if incoming.mode == MergeMode::Restore { &SeenVersions::default() } else { seen };
    let (mut seen, mut renamed) = (seen.clone(), Renamed::new());
    for (file, action) in &plan.files {
        let name = match action {
            FileAction::Add => add_topic(change, file, &incoming.files)?,
            FileAction::Keep(name) => name.clone(),
            FileAction::Update { name, is_later } => {
                update_topic(change, name, &file.text, *is_later, removed)?;
                name.clone()
            }
            FileAction::Replace => {
                let (memory, forgotten) =
                    (&change.project.memory, change.context.layout.forgotten(change.project));
                replace_file(change, file, memory, &forgotten)?;
                continue;
            }
            FileAction::MergeDecisions => {
                let log = filter_decisions(&file.text, |decision, text| {
                    let is_of =
                        |action| plan.entries_to(action).any(|entry| decision.is_about(&entry.record.text));
                    !is_of(EntryAction::Reject)
                        && (!removed.has_part(&file.name, text) || is_of(EntryAction::Add))
                });
                append_log(change, &file.name, &log)?;
                seen.add_parts(&file.name, &file.text);
                continue;
            }
            FileAction::Reject | FileAction::Ignore => continue,
        };
        file.versions.iter().for_each(|version| seen.add(&name, version));
        seen.add_parts(&name, &file.text);
        renamed.extend((name != file.name).then(|| (file.name.clone(), name)));
    }
    if incoming.mode.has_versions() {
        incoming.imports.iter().for_each(|file| seen.add(&file.name, &version_of(&file.text)));
        seen.save(change)?;
    }
    Ok(renamed)
}

/// Writes a topic file and returns its name. That is a new one if its own is taken or not allowed.
fn add_topic(change: &mut Change, file: &ImportedFile, all: &[ImportedFile]) -> Result<String> {
    let project = change.project;
    let is_taken = |name: &str| {
        let path = project.memory.join(name);
        !folder::may_hold(&change.context.layout, project, &path)
            || change.changed_drafts().iter().any(|draft| draft.path() == path)
            || path.symlink_metadata().is_ok()
                && !TextFile::read_text(&path).is_ok_and(|own| redact_markdown(&own) == file.text)
    };
    let mut name = file.name.clone();
    if is_taken(&name) {
        let is_reserved = |name: &str| is_taken(name) || all.iter().any(|other| other.name == name);
        name = topic::free_name(name.trim_end_matches(".md"), is_reserved);
    }
    let draft = change.draft(&project.memory.join(&name))?;
    if !draft.exists() && !file.text.trim().is_empty() {
        draft.write_whole(&file.text);
        change.report(Verb::Merged, Scope::Project, name.clone());
    }
    Ok(name)
}

fn update_topic(
    change: &mut Change,
    name: &str,
    text: &str,
    is_later: bool,
    removed: &SeenVersions,
) -> Result<()> {
    let path = change.project.memory.join(name);
    let draft = change.draft(&path)?;
    match topic_additions(name, draft.text(), text, is_later, removed) {
        Some(passages) if passages.is_empty() => return Ok(()),
        Some(passages) => passages.iter().for_each(|passage| draft.append(passage)),
        None => {
            let kept = change.context.layout.forgotten(change.project).join(REPLACED).join(name);
            change.move_file(&path, &kept)?;
            change.draft(&path)?.write_whole(text);
        }
    }
    change.report(Verb::Merged, Scope::Project, name.into());
    Ok(())
}

/// Gives a file in `folder` the source's text, or deletes it. What it loses is kept under `forgotten`.
fn replace_file(change: &mut Change, file: &ImportedFile, folder: &Path, forgotten: &Path) -> Result<()> {
    let (path, name) = (folder.join(&file.name), &file.name);
    if file.text.is_empty() {
        change.report(Verb::Removed, Scope::Project, name.clone());
        // From there `restore` brings it back with its entry.
        return change.move_file(&path, &forgotten.join(name));
    }
    let draft = change.draft(&path)?;
    let (own, is_new) = (draft.text().replace("\r\n", "\n"), !draft.exists());
    let text = with_own_secrets(&own, &file.text);
    match text.strip_prefix(&own).filter(|_| own.ends_with('\n')) {
        Some(addition) => draft.append(addition),
        None if draft.text().contains("\r\n") => draft.write_whole(&text.replace('\n', "\r\n")),
        None => draft.write_whole(&text),
    }
    let stays: HashSet<&str> = text.lines().collect();
    let lost: String = own
        .lines()
        .filter(|line| says_something(line) && !stays.contains(line))
        .flat_map(|line| [line, "\n"])
        .collect();
    if !lost.is_empty() {
        change
            .draft(&change.context.layout.forgotten(change.project).join(REPLACED).join(name))?
            .append(&lost);
    }
    change.report(if is_new { Verb::Added } else { Verb::Merged }, Scope::Project, name.clone());
    Ok(())
}

/// Appends the sections that the log of this name lacks.
pub(super) fn append_log(change: &mut Change, name: &str, theirs: &str) -> Result<()> {
    let log = change.draft(&change.project.memory.join(name))?;
    for passage in log_additions(log.text(), theirs) {
        log.append(&format!("{}{passage}\n", if log.text().is_empty() { "" } else { "\n" }));
    }
    if log.text() != log.original_text() {
        change.report(Verb::Merged, Scope::Project, name.into());
    }
    Ok(())
}

pub(super) fn apply_imports(change: &mut Change, incoming: &Incoming, plan: &MergePlan) -> Result<()> {
    let (context, project) = (change.context, change.project);
    if incoming.mode == MergeMode::Settled {
        let [imported, forgotten] = import_folders(context, project);
        return plan.imports.iter().try_for_each(|file| replace_file(change, file, &imported, &forgotten));
    }
    for file in &plan.imports {
        // The import takes the place of the team's copy, which goes when the service is switched off.
        change.draft(&service_copy(context, project).join(file.file_name()))?.write_whole("");
        change.draft(&context.layout.imported(project).join(&file.name))?.write_whole(&file.text);
    }
    if !plan.imports.is_empty() {
        let count = text::count(plan.imports.len(), "imported memory");
        let source = incoming.source_name.as_ref().map(|name| format!(" from {name}"));
        change.report(Verb::Added, Scope::Project, count + &source.unwrap_or_default());
    }
    Ok(())
}
