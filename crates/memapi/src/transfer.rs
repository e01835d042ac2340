//! Imports memory from an export, from another tool, from Markdown or from another memory folder.

use std::path::{Path, PathBuf};

use memcore::files::TextFile;
use memcore::memory::Scope;
use memcore::{Project, redact, text};
use memservice::SharedMemory;
use memstore::Context;
use memstore::caches::Changed;
use memstore::db::{Actor, Summary};
use memstore::merge::{self, ImportedFile, Incoming, MergeMode};
use memstore::transfer::{self, Export, ExportOptions, FORMAT_NAME, FORMAT_VERSION, MAX_MEMORIES};
use memworker::Depth;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::memory::{Changes, Opened};
use crate::{Error, Memory, Result};

const SERVICE: &str = "mcp-memory-service";

#[derive(Default)]
pub struct ImportOptions {
    /// Also takes the entries that have left memory here, and follows none of the file's removals.
    pub restore: bool,
    /// Names the one project to take from an export of several.
    pub from: Option<String>,
    /// Takes only the memories with one of these tags from an mcp-memory-service export.
    pub tags: Vec<String>,
    pub no_global: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct ImportReport {
    /// One for each project that changed.
    pub changes: Vec<ProjectChange>,
    /// How many entries and memories were here already.
    pub known: usize,
    /// What was left out, and how to get it.
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ProjectChange {
    pub project: PathBuf,
    #[serde(flatten)]
    pub summary: Summary,
}

/// The fields that tell the two kinds of JSON apart.
#[derive(Deserialize)]
struct Heading {
    format: Option<String>,
    version: Option<u64>,
    memories: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct ServiceExport {
    memories: Vec<SharedMemory>,
}

impl Memory {
    /// Exports this project, or every project that has memory and is not excluded.
    pub fn export(&self, options: ExportOptions) -> Result<Export> {
        let (context, project) = self.stored()?;
        let projects = transfer::projects_to_export(context, project, options.all)?;
        memworker::catch_up(context, &projects, Depth::MemoryFiles(&Scope::ALL))?;
        Ok(transfer::export(context, project, &projects, options)?)
    }

    /// Copies what is new in another memory folder into the project's, as one change. That folder is only read.
    pub fn merge_folder(&self, folder: &Path) -> Result<Summary> {
        let incoming = transfer::memory_folder(folder)?;
        self.write(Depth::Nothing, |Opened { context, project, .. }, changes| {
            let merged = merge::merge(context, project, Actor::User, &[(Scope::Project, &incoming)])?;
            changes.add(project, &merged.summary);
            Ok(merged.summary)
        })
    }

    /// Imports a file or a folder. All of it is checked before anything is written. If global memory would change,
    /// `allow_global` is first shown how, and may keep that part out.
    pub fn import(
        &self,
        path: &Path,
        options: &ImportOptions,
        allow_global: &dyn Fn(&Summary) -> bool,
    ) -> Result<ImportReport> {
        self.write(Depth::Nothing, |Opened { context, project, .. }, changes| {
            if !context.is_let_in(project)? {
                return Err(Error::Refused(
                    "this project is excluded under [privacy], so nothing is stored for it.".into(),
                ));
            }
            let report = ImportReport::default();
            let mut import =
                Import { context, project, changes, path, options, allow_global, report, rejected: 0 };
            if path.is_dir() || transfer::is_markdown(path) && path.exists() {
                import.memories(transfer::markdown_memories(path)?)?;
            } else {
                import.json()?;
            }
            if import.rejected > 0 {
                import.report.warnings.push(format!(
                    "left out {} that you had removed here. `--restore` brings them back.",
                    text::count(import.rejected, "item")
                ));
            }
            Ok(import.report)
        })
    }
}

struct Import<'a> {
    context: &'a Context,
    project: &'a Project,
    changes: &'a mut Changes,
    path: &'a Path,
    options: &'a ImportOptions,
    allow_global: &'a dyn Fn(&Summary) -> bool,
    report: ImportReport,
    rejected: usize,
}

impl Import<'_> {
    fn json(&mut self) -> Result<()> {
        const OTHER_KIND: &str = "it is not an export of memcore or mcp-memory-service, and not a .md file";
        let json = TextFile::read(self.path)?.ok_or_else(|| self.refusal("there is no such file"))?.text;
        if !json.trim_start().starts_with('{') {
            return Err(self.refusal(OTHER_KIND));
        }
        let heading: Heading = self.parse(&json)?;
        match (heading.format.as_deref(), heading.version, heading.memories) {
            (Some(FORMAT_NAME), Some(1..=FORMAT_VERSION), _) => self.own_export(self.parse(&json)?),
            (Some(FORMAT_NAME), Some(version @ 1..), _) => Err(self.refusal(format!(
                "its version is {version}, and this memcore reads up to {FORMAT_VERSION}, so update memcore"
            ))),
            (Some(FORMAT_NAME), ..) => Err(self.refusal("it has no version")),
            (.., Some(_)) => self.service_export(self.parse(&json)?),
            _ => Err(self.refusal(OTHER_KIND)),
        }
    }

    /// Merges each project of the export into its project here, as one change for each.
    fn own_export(&mut self, export: Export) -> Result<()> {
        let (context, own, from) = (self.context, self.project, self.options.from.as_deref());
        let mode = if self.options.restore { MergeMode::Restore } else { MergeMode::LaterWins };
        let (global, projects) = transfer::validate(&export, mode).map_err(|cause| self.refusal(cause))?;
        let targets = transfer::match_projects(context, own, self.path, &export, from)?;
        let mut merges = Vec::new();
        for ((exported, incoming), target) in export.projects.iter().zip(&projects).zip(&targets) {
            match target {
                Some(project) if context.is_let_in(project)? => {
                    merges.push((project, vec![(Scope::Project, incoming)]))
                }
                _ if from.is_some() => {}
                _ => self.report.warnings.push(format!(
                    "{} is not known here, or is excluded. In its checkout, import this again with `--from`.",
                    text::one_line(&exported.root)
                )),
            }
        }
        // Global memory goes with this project's change, so that one `undo` here reverses both.
        let takes_global = !self.options.no_global && {
            let planned = merge::preview(context, own, Scope::Global, &global)?;
            planned.lines.is_empty() || (self.allow_global)(&planned)
        };
        match merges.iter_mut().find(|(project, _)| *project == own) {
            _ if !takes_global => {}
            Some((_, parts)) => parts.push((Scope::Global, &global)),
            None => merges.push((own, vec![(Scope::Global, &global)])),
        }
        merges.iter().try_for_each(|(project, parts)| self.merge(project, parts))
    }

    fn service_export(&mut self, ServiceExport { mut memories }: ServiceExport) -> Result<()> {
        let (total, tags) = (memories.len(), &self.options.tags);
        memories.retain(|memory| {
            memory.holds()
                && (tags.is_empty() || tags.iter().any(|tag| memory.tags().contains(&tag.to_lowercase())))
        });
        if memories.len() > MAX_MEMORIES {
            let cause =
                format!("it has more than the limit of {MAX_MEMORIES} memories, so choose some with --tag");
            return Err(self.refusal(cause));
        }
        if memories.len() < total {
            let count = text::count(total - memories.len(), "memory");
            self.report.warnings.push(format!("left out {count} as deleted, empty or without the tag."));
        }
        let name = |memory: &SharedMemory| format!("{SERVICE}/{}", memory.file_name());
        let file = |memory| ImportedFile::new(name(memory), memory.to_file(SERVICE, usize::MAX));
        self.memories(memories.iter().map(file).collect())
    }

    fn memories(&mut self, imports: Vec<ImportedFile>) -> Result<()> {
        let source_name =
            Some(redact(&self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy()));
        let incoming = Incoming { mode: MergeMode::AddOnly, imports, source_name, ..Incoming::default() };
        self.merge(self.project, &[(Scope::Project, &incoming)])
    }

    fn merge(&mut self, project: &Project, parts: &[(Scope, &Incoming)]) -> Result<()> {
        let merged = merge::merge(self.context, project, Actor::Import, parts)?;
        self.report.known += merged.known;
        self.rejected += merged.rejected;
        if merged.summary.lines.is_empty() {
            return Ok(());
        }
        if merged.unloaded > 0 {
            self.report.warnings.push(format!(
                "{}'s MEMORY.md now has {} past what Claude Code loads. `claude-memory gc` there makes room.",
                project.name(),
                text::count(merged.unloaded, "entry")
            ));
        }
        self.changes.add(project, &merged.summary);
        self.changes.add(project, Changed::Files);
        self.report.changes.push(ProjectChange { project: project.root.clone(), summary: merged.summary });
        Ok(())
    }

    fn parse<T: DeserializeOwned>(&self, json: &str) -> Result<T> {
        serde_json::from_str(json).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
            let cause = text::shorten_middle(&redact(cause), 200);
            self.refusal(format!("line {}, column {}: {cause}", error.line(), error.column()))
        })
    }

    fn refusal(&self, cause: impl Into<String>) -> Error {
        memstore::Error::BadImport(self.path.into(), cause.into()).into()
    }
}
