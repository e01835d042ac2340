//! Gathers memory for an export. Secrets are redacted, and of what the user took out only a hash leaves.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use memcore::files::{self, TextFile};
use memcore::memory::{Document, Scope, archive};
use memcore::{Project, redact};

use super::format::{self, Entry, Export, File, ProjectMemory};
use crate::edit::{self, Actor, Change, Record, State, Versions};
use crate::{Context, Result, git, history, sharing};

/// With `all`, every project that has memory and is not excluded.
pub fn export(context: &Context, project: &Project, all: bool) -> Result<Export> {
    let mut projects = vec![project.clone()];
    if all {
        projects.extend(
            history::all_projects(context)?.into_iter().filter(|other| other.memory != project.memory),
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
    let copy = sharing::copy_folder(context, project);
    let mut memory = ProjectMemory {
        name: project.name(),
        root: project.root.to_string_lossy().into_owned(),
        remote: git::remote(project),
        entries: entries(context, project, Scope::Project)?,
        index: exported_text(&project.index())?,
        files: files_in(&project.memory, |path| path != project.index() && path != project.archive())?,
        imported: files_in(&context.layout.imported(project), |path| !path.starts_with(&copy))?,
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
    Ok(redact(&TextFile::read_text(path)?).replace("\r\n", "\n"))
}

fn entries(context: &Context, project: &Project, scope: Scope) -> Result<Vec<Entry>> {
    edit::notice_other_writers(context, project)?;
    let read = |path: &Path| Ok::<_, crate::Error>(Document::parse(TextFile::read_text(path)?));
    let index = read(&scope.index(&context.layout, project))?;
    let log = read(&scope.archive(&context.layout, project))?;
    let records = context.store.records(&scope.index(&context.layout, project))?;
    let (mut entries, mut seen) = (Vec::new(), HashSet::new());
    for (document, state) in [(&index, State::Live), (&log, State::Archived)] {
        for entry in document.entries() {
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
    for (key, Record { state, left_at, reason, .. }) in
        records.iter().filter(|(key, record)| !seen.contains(key) && record.state != State::Live)
    {
        let record = Record { state: *state, left_at: *left_at, reason: reason.clone(), ..Record::default() };
        entries.push(Entry { key: key.clone(), markdown: String::new(), pinned: false, record });
    }
    Ok(entries)
}

fn files_in(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<File>> {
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
    files::markdown_in(folder)?.iter().filter(|path| is_wanted(path)).map(|path| file(path)).collect()
}
