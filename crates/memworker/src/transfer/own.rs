//! Imports memcore's own export: checks all of it, makes its texts safe, and merges it project by project.

use std::path::{Component, Path};

use memcore::memory::{Document, Scope, without_imports};
use memcore::{Project, files, redact, text};

use super::format::{Entry, Export, File, ProjectMemory};
use super::{Options, Report, matching, refusal};
use crate::edit::{self, Actor, Arrival, Change, Record, State, Verb};
use crate::{Context, Result};

/// In memory and its archive together. Each costs a reading of the file that it goes into.
const MAX_ENTRIES: usize = 10_000;

pub(super) fn import(
    context: &Context,
    own: &Project,
    path: &Path,
    export: Export,
    options: &Options,
) -> Result<Report> {
    let refused = |cause: String| refusal(path, &cause);
    let mut global = Some(arrivals(&export.global, Scope::Global, "global").map_err(refused)?);
    let mut checked = Vec::new();
    for (at, memory) in export.projects.iter().enumerate() {
        check_names(&memory.files, &format!("projects[{at}].files"))
            .and(check_names(&memory.imported, &format!("projects[{at}].imported")))
            .map_err(refused)?;
        checked.push(
            arrivals(&memory.entries, Scope::Project, &format!("projects[{at}].entries")).map_err(refused)?,
        );
    }
    let targets = matching::targets(context, own, path, &export, options.from.as_deref())?;

    let (mut report, mut removed, mut parts) = (Report::default(), 0, Vec::new());
    for ((memory, arrivals), target) in export.projects.iter().zip(&checked).zip(&targets) {
        match target {
            Some(project) if !context.settings(project)?.excludes(project, &context.environment) => {
                parts.push((project, Some((memory, arrivals))))
            }
            _ if options.from.is_some() => {}
            _ => report.warnings.push(format!(
                "{} is not known here, or is excluded. In its checkout, import this again with `--from`.",
                text::one_line(&memory.root)
            )),
        }
    }
    // Global memory goes with this project's change, so that one `undo` here takes both back.
    parts.extend(parts.iter().all(|(project, _)| *project != own).then_some((own, None)));
    for (project, part) in parts {
        let mut change = Change::begin(context, project, Actor::Import)?;
        let mut passed = Vec::new();
        if let Some((memory, arrivals)) = part {
            let files: Vec<_> =
                memory.files.iter().map(|file| (file.name.clone(), redact(&file.text))).collect();
            passed.push(change.merge_arrivals(Scope::Project, arrivals, &files, options.restore)?);
            add_imported(&mut change, memory)?;
        }
        if let Some(global) = global.take_if(|_| project == own) {
            passed.push(change.merge_arrivals(Scope::Global, &global, &[], options.restore)?);
        }
        for passed in passed {
            (report.known, removed) = (report.known + passed.known, removed + passed.removed);
        }
        if change.summary.lines.is_empty() && change.changes_records() {
            change.remark(Verb::Merged, Scope::Project, "what is known about entries".into());
        }
        let dated = part.map(|(memory, _)| new_files(&mut change, memory)).unwrap_or_default();
        let summary = change.commit()?;
        for (path, time) in dated {
            // A topic file's age is that of its last change. Failing this, it only looks new.
            let _ =
                std::fs::File::open(path).and_then(|file| file.set_modified(time.min(context.now()).into()));
        }
        report.add(context, project, summary)?;
    }
    report.warnings.extend((removed > 0).then(|| {
        format!(
            "left out {} that had been taken out of memory here. `--restore` brings them back.",
            text::count(removed, "entry")
        )
    }));
    Ok(report)
}

/// Fails with the place and the cause.
fn arrivals(entries: &[Entry], scope: Scope, place: &str) -> Result<Vec<Arrival>, String> {
    if entries.iter().filter(|entry| !entry.markdown.is_empty()).count() > MAX_ENTRIES {
        return Err(format!("{place} has more than the limit of {MAX_ENTRIES} entries"));
    }
    let checked = |(at, entry)| arrival(entry, scope).map_err(|cause| format!("{place}[{at}]: {cause}"));
    entries.iter().enumerate().map(checked).collect()
}

fn arrival(entry: &Entry, scope: Scope) -> Result<Arrival, &'static str> {
    let safe =
        |text: &str| if scope == Scope::Global { without_imports(&redact(text)) } else { redact(text) };
    let other = entry.record.redacted();
    if entry.key.is_empty()
        || entry.key.len() > 64
        || !entry.key.chars().all(|digit| digit.is_ascii_hexdigit())
    {
        return Err("its key is no hash");
    }
    if entry.markdown.is_empty() && other.state != State::Live {
        let record =
            Record { state: other.state, left_at: other.left_at, reason: other.reason, ..Record::default() };
        return Ok(Arrival { key: entry.key.clone(), markdown: String::new(), record });
    }
    let document = Document::parse(format!("{}\n", safe(entry.markdown.trim_end())));
    let ([parsed], State::Live | State::Archived) = (document.entries(), other.state) else {
        return Err("its markdown is not one entry of memory or the archive");
    };
    let section =
        other.section.as_deref().map(|title| safe(&text::one_line(title))).filter(|title| !title.is_empty());
    let (raw, has_pin) = (
        document.raw(parsed),
        parsed.pinned || section.as_ref().is_some_and(|title| title.contains(memcore::memory::PIN)),
    );
    let markdown =
        parsed.with_pin(raw).filter(|_| entry.pinned && !has_pin).unwrap_or_else(|| raw.to_owned());
    Ok(Arrival {
        key: entry.key.clone(),
        markdown,
        record: Record { text: parsed.text.clone(), section, ..other },
    })
}

/// A name must lead to a Markdown file inside its folder, and not to the index or the archive.
fn check_names(files: &[File], place: &str) -> Result<(), String> {
    let is_safe = |name: &str| {
        let stays_inside = Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(part) if part.len() <= 255));
        let is_log = ["MEMORY.md", "ARCHIVE.md"].iter().any(|log| log.eq_ignore_ascii_case(name));
        stays_inside && name.ends_with(".md") && !is_log && !name.contains(char::is_control)
    };
    match files.iter().position(|file| !is_safe(&file.name)) {
        Some(at) => Err(format!("{place}[{at}]: its name is not that of a Markdown file inside the folder")),
        None => Ok(()),
    }
}

fn add_imported(change: &mut Change, memory: &ProjectMemory) -> Result<()> {
    let (folder, known) = (
        change.context.layout.imported(change.project),
        edit::imported_names(change.context, change.project, None)?,
    );
    let new: Vec<&File> = memory
        .imported
        .iter()
        .filter(|file| !known.contains(file.name.rsplit('/').next().unwrap_or_default()))
        .collect();
    for file in &new {
        change.draft(&folder.join(&file.name))?.write_whole(&redact(&file.text));
    }
    if !new.is_empty() {
        change.remark(Verb::Added, Scope::Project, text::count(new.len(), "imported memory"));
    }
    Ok(())
}

/// The topic files that this change makes, each with the time that it had.
fn new_files(change: &mut Change, memory: &ProjectMemory) -> Vec<(std::path::PathBuf, memcore::Time)> {
    let dated =
        memory.files.iter().filter_map(|file| Some((change.project.memory.join(&file.name), file.modified?)));
    dated.filter(|(path, _)| change.is_drafted(path) && files::modified(path).is_none()).collect()
}
