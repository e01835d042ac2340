//! Gathers memory for an export. Secrets are redacted, and of what the user took out only a hash leaves.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use memcore::memory::{Scope, archive, folder};
use memcore::{Project, files, redact, redact_markdown};
use memstore::db::{Actor, Record, State};
use memstore::edit::{self, Change};
use memstore::merge::Versions;
use memstore::{Context, git, ingest};

use super::format::{self, Entry, Export, File, ProjectMemory};
use crate::Result;

/// With `all`, every project that has memory and is not excluded.
pub fn export(context: &Context, project: &Project, all: bool) -> Result<Export> {
    let mut projects = vec![project.clone()];
    if all {
        projects.extend(
            ingest::all_projects(context)?.into_iter().filter(|other| other.memory != project.memory),
        );
        projects
            .retain(|project| !context.readable_settings(project).excludes(project, &context.environment));
    }
    let mut memories =
        projects.iter().map(|project| project_memory(context, project)).collect::<Result<Vec<_>>>()?;
    memories.retain(|memory| !all || memory.entries.len() + memory.files.len() + memory.imported.len() > 0);
    Ok(Export {
        format: format::NAME.into(),
        version: format::VERSION,
        exported_at: context.now(),
        all_projects: all,
        whole_keys: true,
        global: entries(context, project, Scope::Global)?,
        global_index: exported_text(&context.layout.global_memory())?,
        projects: memories,
    })
}

fn project_memory(context: &Context, project: &Project) -> Result<ProjectMemory> {
    let copy = edit::service_copy(context, project);
    // First, since it waits for a save that is under way.
    let entries = entries(context, project, Scope::Project)?;
    let mut topics = folder::own_files(&context.layout, project)?;
    topics.retain(|path| *path != project.index() && *path != project.archive());
    let mut imported = files::markdown_in(&context.layout.imported(project))?;
    imported.retain(|path| !path.starts_with(&copy));
    let mut memory = ProjectMemory {
        name: project.name(),
        root: project.root.to_string_lossy().into_owned(),
        remote: git::remote(project),
        entries,
        index: exported_text(&project.index())?,
        files: exported_files(&project.memory, &topics)?,
        imported: exported_files(&context.layout.imported(project), &imported)?,
    };
    let mut change = Change::begin(context, project, Actor::User)?;
    let mut versions = Versions::load(&mut change)?;
    for file in memory.files.iter_mut().chain(&mut memory.imported) {
        versions.add(&file.name, &Versions::of(&file.text));
        file.versions = versions.of_file(&file.name);
    }
    memory.files.iter().for_each(|file| versions.add_parts(&file.name, &file.text));
    versions.save(&mut change)?;
    // A full disk is a reason to export, not to fail.
    if let Err(error) = change.commit() {
        context.log(error);
    }
    Ok(memory)
}

fn exported_text(path: &Path) -> Result<String> {
    Ok(redact_markdown(&memcore::memory::read_settled(path, None)?.unwrap_or_default().text)
        .replace("\r\n", "\n"))
}

fn entries(context: &Context, project: &Project, scope: Scope) -> Result<Vec<Entry>> {
    let mut change = Change::begin(context, project, Actor::User)?;
    let (index, records) = (change.document(scope)?.clone(), change.records(scope)?.clone());
    let log = change.archive(scope)?.document().clone();
    drop(change);
    let users_part = folder::users_part(&context.layout, project, &scope.archive(&context.layout, project));
    let (mut entries, mut seen) = (Vec::new(), HashSet::new());
    for (document, state, start) in [(&index, State::Live, 0), (&log, State::Archived, users_part)] {
        for entry in document.entries().iter().filter(|entry| entry.span.start >= start) {
            let archived_before_us = || Record {
                text: redact(&entry.text),
                state,
                section: archive::former_section(entry),
                left_at: archive::archived_at(document, entry),
                ..Record::default()
            };
            let record = records.get(&entry.key).cloned().unwrap_or_else(archived_before_us);
            if record.state == state && seen.insert(&entry.key) {
                let record = Record { section: record.section.as_deref().map(redact), ..record };
                let markdown = redact(document.raw(entry)).replace("\r\n", "\n");
                entries.push(Entry { key: entry.key.clone(), markdown, pinned: entry.pinned, record });
            }
        }
    }
    for (key, record) in
        records.iter().filter(|(key, record)| !seen.contains(key) && record.state != State::Live)
    {
        let record = record.tombstone();
        entries.push(Entry { key: key.clone(), markdown: String::new(), pinned: false, record });
    }
    Ok(entries)
}

fn exported_files(folder: &Path, paths: &[PathBuf]) -> Result<Vec<File>> {
    let file = |path: &Path| {
        let stem = path.strip_prefix(folder).unwrap_or(path).with_extension("");
        let name = redact(&stem.to_string_lossy()) + ".md";
        Ok(File {
            name,
            modified: files::modified(path),
            text: exported_text(path)?,
            versions: BTreeSet::new(),
        })
    };
    paths.iter().map(|path| file(path)).collect()
}
