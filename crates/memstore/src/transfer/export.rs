//! Defines and fills the export. Secrets are redacted, and of what the user removed only a hash is exported.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use memcore::memory::{Document, Scope, archive, folder, read_when_stable};
use memcore::{Project, Time, files, redact, redact_markdown};
use serde::{Deserialize, Serialize};

use crate::db::{Actor, Record, State, UserChoice};
use crate::edit::{Change, Snapshot, Triggers};
use crate::merge::{ImportedEntry, ImportedFile, SeenVersions, service_copy, version_of};
use crate::{Context, Result, git, ingest};

pub const FORMAT_NAME: &str = "memcore-export";
/// A later memcore may add fields, and raises this only when an older one would misread the file.
pub const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Export {
    pub(super) format: String,
    pub(super) version: u64,
    pub(super) exported_at: Time,
    /// If this is not set, the one project goes into whichever project imports it.
    pub(super) all_projects: bool,
    pub(super) global: Vec<ImportedEntry>,
    #[serde(default, rename = "global_index")]
    pub(super) global_file: String,
    pub projects: Vec<ExportedProject>,
    /// This is not set in an export of version 0.1.0, whose keys do not tell `-d` from `-D`.
    #[serde(default)]
    pub(super) whole_keys: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ExportedProject {
    pub(super) name: String,
    pub root: String,
    /// Such as `example.com/team/shop`.
    pub(super) remote: Option<String>,
    pub(super) entries: Vec<ImportedEntry>,
    /// MEMORY.md as it stands, for its headings and its order.
    #[serde(default, rename = "index")]
    pub(super) memory_file: String,
    /// Topic files and DECISIONS.md.
    pub(super) files: Vec<ImportedFile>,
    pub(super) imported: Vec<ImportedFile>,
}

#[derive(Clone, Copy)]
pub struct ExportOptions {
    /// Takes every project.
    pub all: bool,
    pub no_global: bool,
}

impl Export {
    /// Counts the global entries whose text it holds, archived ones too.
    pub fn global_entries(&self) -> usize {
        self.global.iter().filter(|entry| !entry.markdown.is_empty()).count()
    }
}

/// Lists this project, or with `all` every project that is not excluded.
pub fn projects_to_export(context: &Context, project: &Project, all: bool) -> Result<Vec<Project>> {
    let mut projects = vec![project.clone()];
    if all {
        let others = ingest::all_projects(context)?.into_iter();
        projects.extend(others.filter(|other| other.memory != project.memory));
        projects.retain(|one| !context.readable_settings(one).excludes(one, &context.environment));
    }
    Ok(projects)
}

/// Exports the projects and global memory. With `all`, a project that has no memory is left out.
pub fn export(
    context: &Context,
    project: &Project,
    projects: &[Project],
    ExportOptions { all, no_global }: ExportOptions,
) -> Result<Export> {
    let mut projects =
        projects.iter().map(|project| export_project(context, project)).collect::<Result<Vec<_>>>()?;
    projects.retain(|one| !all || one.entries.len() + one.files.len() + one.imported.len() > 0);
    Ok(Export {
        format: FORMAT_NAME.into(),
        version: FORMAT_VERSION,
        exported_at: context.now(),
        all_projects: all,
        whole_keys: true,
        global: if no_global { Vec::new() } else { export_entries(context, project, Scope::Global)? },
        global_file: if no_global { String::new() } else { export_text(&context.layout.global_memory())? },
        projects,
    })
}

fn export_project(context: &Context, project: &Project) -> Result<ExportedProject> {
    // These come first, since reading them waits for a save that is under way.
    let entries = export_entries(context, project, Scope::Project)?;
    let mut topics = folder::own_files(&context.layout, project)?;
    topics.retain(|path| *path != project.memory_file() && *path != project.archive());
    let mut imported = files::markdown_in(&context.layout.imported(project))?;
    let copy = service_copy(context, project);
    imported.retain(|path| !path.starts_with(&copy));

    let mut seen = SeenVersions::load(context, project)?;
    let files = export_files(&project.memory, &topics, &mut seen)?;
    let imported = export_files(&context.layout.imported(project), &imported, &mut seen)?;
    files.iter().for_each(|file| seen.add_parts(&file.name, &file.text));
    if !seen.is_saved() {
        let mut change = Change::begin(context, project, Actor::User)?;
        seen.save(&mut change)?;
        // A full disk is a reason to export, not to fail.
        change.commit().map(drop).unwrap_or_else(|error| context.log(error));
    }
    Ok(ExportedProject {
        name: project.name(),
        root: project.root.to_string_lossy().into_owned(),
        remote: git::remote(project),
        entries,
        memory_file: export_text(&project.memory_file())?,
        files,
        imported,
    })
}

fn export_entries(context: &Context, project: &Project, scope: Scope) -> Result<Vec<ImportedEntry>> {
    let Snapshot { document: memory, records, .. } = Snapshot::read(context, project, scope)?;
    let path = scope.archive(&context.layout, project);
    let archive = Document::parse(read_when_stable(&path, None)?.unwrap_or_default().text);
    let user_prefix_length = folder::user_prefix_length(&context.layout, project, &path);
    let triggers = Triggers::read(&context.layout, project, scope);
    Ok(entries_in(&memory, (&archive, user_prefix_length), &records, &triggers))
}

/// Returns the entries in memory, then those in the archive from this offset on, then a tombstone for each of the rest.
pub(crate) fn entries_in(
    memory: &Document,
    (archive, user_prefix_length): (&Document, usize),
    records: &BTreeMap<String, Record>,
    triggers: &Triggers,
) -> Vec<ImportedEntry> {
    let (mut entries, mut seen) = (Vec::new(), HashSet::new());
    for (document, state, start) in [(memory, State::Live, 0), (archive, State::Archived, user_prefix_length)]
    {
        let whole = redact_markdown(document.text());
        let public: HashSet<&str> = whole.lines().map(str::trim).collect();
        // A private key may have a blank line, and the entry after that does not look like a secret by itself.
        let is_part_of_secret =
            |raw: &str| raw.lines().any(|line| !public.contains(line.trim())) && redact(raw) == raw;
        for entry in document.entries().iter().filter(|entry| entry.span.start >= start) {
            if is_part_of_secret(document.raw(entry)) {
                continue;
            }
            let archived_before_us = || Record {
                text: redact(&entry.text),
                state,
                section: archive::former_section(entry),
                left_at: archive::archived_at(document, entry),
                ..Record::default()
            };
            let record = records.get(&entry.key).cloned().unwrap_or_else(archived_before_us);
            if record.state == state && seen.insert(&entry.key) {
                let mut record = Record { section: record.section.as_deref().map(redact), ..record };
                record
                    .triggers
                    .extend(triggers.of(&entry.key).iter().map(|setting| redact(&setting.options())));
                let markdown = redact(document.raw(entry)).replace("\r\n", "\n");
                let (key, pinned) = (entry.key.clone(), entry.pinned);
                entries.push(ImportedEntry { key, markdown, pinned, record });
            }
        }
    }
    let gone = records.iter().filter(|(key, record)| !seen.contains(key) && record.state != State::Live);
    // A rejection stays on this machine. Elsewhere it would remove an entry that someone has added on purpose.
    let gone = gone.filter(|(_, record)| !record.was_never_added());
    entries.extend(gone.map(|(key, record)| ImportedEntry::tombstone(key, record)));
    entries
        .iter_mut()
        .for_each(|entry| _ = entry.record.user_choice.take_if(|choice| *choice == UserChoice::Rejected));
    entries
}

fn export_files(folder: &Path, paths: &[PathBuf], seen: &mut SeenVersions) -> Result<Vec<ImportedFile>> {
    let file = |path: &PathBuf| {
        let name = memcore::files::slashed(path.strip_prefix(folder).unwrap_or(path));
        let (name, text) = (portable_name(&name), export_text(path)?);
        seen.add(&name, &version_of(&text));
        Ok(ImportedFile { versions: seen.of_file(&name), name, modified: files::modified(path), text })
    };
    paths.iter().map(file).collect()
}

fn export_text(path: &Path) -> Result<String> {
    Ok(portable(&read_when_stable(path, None)?.unwrap_or_default().text))
}

/// Returns a Markdown file's name as it leaves this machine. With its ending, a secret would pass for a file's name.
pub(crate) fn portable_name(name: &str) -> String {
    redact(name.rsplit_once('.').map_or(name, |(stem, _)| stem)) + ".md"
}

/// Returns a file's text as it leaves this machine.
pub(crate) fn portable(text: &str) -> String {
    redact_markdown(text).replace("\r\n", "\n")
}
