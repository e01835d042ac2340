//! Carries memory to another machine in one file, and takes in other tools' memories.

mod export;
mod foreign;
mod format;
mod matching;
mod own;

use std::path::{Path, PathBuf};

use memcore::files::TextFile;
use memcore::{Project, redact, text};
use memstore::Context;
use memstore::db::Summary;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::{Error, Result};

pub use export::export;

#[derive(Default)]
pub struct Options {
    /// Also take the entries that have left memory here, and follow none of the file's removals.
    pub restore: bool,
    /// Of an export of several projects, the one that is this project.
    pub from: Option<String>,
    /// Of an mcp-memory-service export, only the memories with one of these.
    pub tags: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// One for each project that changed.
    pub changes: Vec<ProjectChange>,
    /// Entries and memories that were here already.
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

/// Tells the two kinds of JSON apart.
#[derive(serde::Deserialize)]
struct Heading {
    format: Option<String>,
    version: Option<u64>,
    memories: Option<IgnoredAny>,
}

/// All of the input is checked before anything is written.
pub fn import(context: &Context, project: &Project, path: &Path, options: &Options) -> Result<Report> {
    if context.settings(project)?.excludes(project, &context.environment) {
        return Err(Error::Refused(
            "this project is excluded under [privacy], so nothing is stored for it.".into(),
        ));
    }
    if path.is_dir() || foreign::is_markdown(path) && path.exists() {
        return foreign::import_markdown(context, project, path);
    }
    let file = TextFile::read(path)?.ok_or_else(|| refusal(path, "there is no such file"))?;
    let other_kind =
        || refusal(path, "it is neither an export of memcore or mcp-memory-service, nor Markdown named .md");
    if !file.text.trim_start().starts_with('{') {
        return Err(other_kind());
    }
    let heading: Heading = parse(path, &file.text)?;
    match (heading.format.as_deref(), heading.version, heading.memories) {
        (Some(format::NAME), Some(1..=format::VERSION), _) => {
            own::import(context, project, path, parse(path, &file.text)?, options)
        }
        (Some(format::NAME), Some(version @ 1..), _) => Err(refusal(
            path,
            &format!(
                "its version is {version}, and this memcore reads up to {}, so update memcore",
                format::VERSION
            ),
        )),
        (Some(format::NAME), ..) => Err(refusal(path, "it has no version")),
        (.., Some(_)) => {
            foreign::import_service_export(context, project, path, parse(path, &file.text)?, options)
        }
        _ => Err(other_kind()),
    }
}

fn parse<T: DeserializeOwned>(path: &Path, json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        refusal(
            path,
            &format!(
                "line {}, column {}: {}",
                error.line(),
                error.column(),
                text::shorten_middle(&redact(cause), 200)
            ),
        )
    })
}

fn refusal(path: &Path, cause: &str) -> Error {
    Error::Refused(format!(
        "{}: {cause}. Nothing was imported: mend that, and import it again.",
        path.display()
    ))
}

impl Report {
    fn add(&mut self, context: &Context, project: &Project, summary: Summary) -> Result<()> {
        if summary.lines.is_empty() {
            return Ok(());
        }
        let summary = crate::entries::shared(context, project, summary);
        self.changes.push(ProjectChange { project: project.root.clone(), summary });
        Ok(memstore::caches::update_now(context, project)?)
    }
}
