//! Imports an mcp-memory-service export, or Markdown, into the project's imported memories.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use memcore::files::{self, TextFile};
use memcore::memory::{Scope, topic};
use memcore::supplements::Imported;
use memcore::{Project, text};
use memservice::SharedMemory;
use memstore::Context;
use memstore::db::{Actor, Verb};
use memstore::edit::{self, Change};
use serde::Deserialize;

use super::{Options, Report, refusal};
use crate::Result;

const MAX_MEMORIES: usize = 20_000;
const MAX_FOLDER_MB: usize = 32;
const NOT_NOTES: [&str; 3] = ["node_modules", "target", "vendor"];

#[derive(Deserialize)]
pub(super) struct ServiceExport {
    memories: Vec<SharedMemory>,
}

pub(super) fn is_markdown(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["md", "markdown"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub(super) fn import_service_export(
    context: &Context,
    project: &Project,
    path: &Path,
    export: ServiceExport,
    options: &Options,
) -> Result<Report> {
    let is_wanted = |memory: &&SharedMemory| {
        options.tags.is_empty() || options.tags.iter().any(|tag| memory.tags().contains(&tag.to_lowercase()))
    };
    let wanted: Vec<&SharedMemory> =
        export.memories.iter().filter(|memory| memory.holds()).filter(is_wanted).collect();
    if wanted.len() > MAX_MEMORIES {
        return Err(refusal(
            path,
            &format!("it has more than the limit of {MAX_MEMORIES} memories, so choose some with --tag"),
        ));
    }
    let files =
        wanted.iter().map(|memory| (memory.file_name(), memory.to_file("mcp-memory-service", usize::MAX)));
    let mut report = store(context, project, "mcp-memory-service", files.collect(), path)?;
    let left_out = export.memories.len() - wanted.len();
    report.warnings.extend((left_out > 0).then(|| {
        format!("left out {} as deleted, empty or without the tag.", text::count(left_out, "memory"))
    }));
    Ok(report)
}

/// A file that has changed since its last import replaces its earlier text.
pub(super) fn import_markdown(context: &Context, project: &Project, path: &Path) -> Result<Report> {
    let root = fs_err::canonicalize(path)?;
    let mut sources = Vec::new();
    if root.is_dir() {
        find_markdown(&root, &mut sources)?
    } else {
        sources.push(root.clone())
    }
    let (mut files, mut bytes) = (Vec::new(), 0);
    for source in &sources {
        let file = TextFile::read_text(source)?;
        bytes += file.len();
        if files.len() == MAX_MEMORIES || bytes > MAX_FOLDER_MB << 20 {
            return Err(refusal(
                path,
                &format!(
                    "it has more than the limit of {MAX_MEMORIES} files or {MAX_FOLDER_MB} MB, so take its folders one by one"
                ),
            ));
        }
        let parsed = Imported::parse(&file, files::modified(source));
        let origin = format!("imported {}", source.file_name().unwrap_or_default().display());
        let name = format!("{}.md", text::fingerprint(source.as_os_str().as_encoded_bytes()));
        files.extend(
            parsed
                .text
                .contains(char::is_alphanumeric)
                .then(|| (name, Imported { origin, ..parsed }.to_file())),
        );
    }
    if files.is_empty() {
        return Err(refusal(path, "there is no Markdown with any text"));
    }
    store(context, project, "markdown", files, path)
}

/// Hidden, built and linked folders are not entered.
fn find_markdown(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    for path in files::list(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || NOT_NOTES.contains(&&*name) || path.is_symlink() {
            continue;
        }
        if path.is_dir() {
            find_markdown(&path, found)?;
        } else if is_markdown(&path) {
            found.push(path);
        }
    }
    Ok(())
}

/// `arriving` are names with their content.
fn store(
    context: &Context,
    project: &Project,
    shelf: &str,
    arriving: Vec<(String, String)>,
    source: &Path,
) -> Result<Report> {
    let mut change = Change::begin(context, project, Actor::Import)?;
    let imported = context.layout.imported(project);
    let mut report = Report::default();
    let mut added = 0;
    let folder = imported.join(shelf);
    let copy = edit::service_copy(context, project);
    let names = edit::imported_names(context, project, Some(&copy))?;
    let mut texts = HashSet::new();
    for path in files::markdown_in(&imported)?.iter().filter(|path| !path.starts_with(&copy)) {
        texts.insert(text::fingerprint(topic::body(&TextFile::read_text(path).unwrap_or_default())));
    }
    for (name, file) in arriving {
        let was_forgotten = names.contains(&name) && !folder.join(&name).exists();
        if was_forgotten || !texts.insert(text::fingerprint(topic::body(&file))) {
            report.known += 1;
            continue;
        }
        change.draft(&folder.join(&name))?.write_whole(&file);
        // The service's copy goes when the service is switched off, and an import stays.
        change.draft(&copy.join(&name))?.write_whole("");
        added += 1;
    }
    if added > 0 {
        let name = memcore::redact(&source.file_name().unwrap_or(source.as_os_str()).to_string_lossy());
        change.remark(
            Verb::Added,
            Scope::Project,
            format!("{} from {name}", text::count(added, "imported memory")),
        );
    }
    let summary = change.commit()?;
    report.add(context, project, summary)?;
    Ok(report)
}
