//! Imports memcore's own export: checks all of it, makes its texts safe, and merges it project by project.

use std::path::{Component, Path, PathBuf};

use memcore::memory::{Document, Scope, whole_key, without_imports};
use memcore::{Project, Time, files, redact_markdown, text};
use memstore::Context;
use memstore::db::{Actor, Record, State, Verb};
use memstore::edit::Change;
use memstore::merge::{Arrival, Arriving, ArrivingFile, Versions};

use super::format::{Entry, Export, File, ProjectMemory};
use super::{Options, Report, matching, refusal};
use crate::Result;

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
    let mut global = Some(Arriving {
        entries: arrivals(&export.global, Scope::Global, "global").map_err(refused)?,
        index: safe_text(&export.global_index, Scope::Global),
        restore: options.restore,
        has_caseless_keys: !export.whole_keys,
        ..Arriving::default()
    });
    let checked =
        export.projects.iter().enumerate().map(|(at, memory)| arriving(&export, memory, at, options));
    let checked = checked.collect::<Result<Vec<_>, _>>().map_err(refused)?;
    let targets = matching::targets(context, own, path, &export, options.from.as_deref())?;

    let mut report = Report::default();
    let mut parts = Vec::new();
    for ((memory, arriving), target) in export.projects.iter().zip(&checked).zip(&targets) {
        match target {
            Some(project) if !context.settings(project)?.excludes(project, &context.environment) => {
                parts.push((project, Some((memory, arriving))))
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
    let mut removed = 0;
    for (project, part) in parts {
        removed += merge(context, project, part, global.take_if(|_| project == own), &mut report)?;
    }
    report.warnings.extend((removed > 0).then(|| {
        format!(
            "left out {} that had been taken out of memory here. `--restore` brings them back.",
            text::count(removed, "item")
        )
    }));
    Ok(report)
}

/// As one change. Returns how many entries and files were left out because they had been removed here.
fn merge(
    context: &Context,
    project: &Project,
    part: Option<(&ProjectMemory, &Arriving)>,
    global: Option<Arriving>,
    report: &mut Report,
) -> Result<usize> {
    let mut change = Change::begin(context, project, Actor::Import)?;
    let mut removed = 0;
    let scopes = [(Scope::Project, part.map(|(_, arriving)| arriving)), (Scope::Global, global.as_ref())];
    for (scope, arriving) in scopes {
        let Some(arriving) = arriving else { continue };
        let passed = change.merge_arrivals(scope, arriving)?;
        report.known += passed.known;
        removed += passed.removed;
    }
    if change.summary.lines.is_empty() && change.changes_records() {
        change.remark(Verb::Merged, Scope::Project, "what is known about entries".into());
    }
    let unloaded = change.document(Scope::Project)?.unloaded_entries().len();
    if unloaded > 0 && !change.summary.lines.is_empty() {
        report.warnings.push(format!(
            "{}'s MEMORY.md now has {} past what Claude Code loads. `claude-memory gc` there makes room.",
            project.name(),
            text::count(unloaded, "entry")
        ));
    }
    let dated = part.map(|(memory, _)| new_files(&change, memory)).unwrap_or_default();
    let summary = change.commit()?;
    for (path, time) in dated {
        // A topic file's age is that of its last change. Failing this, it only looks new.
        let _ = std::fs::File::open(path).and_then(|file| file.set_modified(time.min(context.now()).into()));
    }
    report.add(context, project, summary)?;
    Ok(removed)
}

fn arriving(
    export: &Export,
    memory: &ProjectMemory,
    at: usize,
    options: &Options,
) -> Result<Arriving, String> {
    Ok(Arriving {
        files: arriving_files(&memory.files, &format!("projects[{at}].files"))?,
        imported: arriving_files(&memory.imported, &format!("projects[{at}].imported"))?,
        entries: arrivals(&memory.entries, Scope::Project, &format!("projects[{at}].entries"))?,
        index: safe_text(&memory.index, Scope::Project),
        restore: options.restore,
        has_caseless_keys: !export.whole_keys,
    })
}

fn safe_text(text: &str, scope: Scope) -> String {
    if scope == Scope::Global { without_imports(&redact_markdown(text)) } else { redact_markdown(text) }
}

fn is_hash(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.chars().all(|digit| digit.is_ascii_hexdigit())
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
    let safe = |text: &str| safe_text(text, scope);
    let other = entry.record.redacted();
    if !is_hash(&entry.key) {
        return Err("its key is no hash");
    }
    if entry.markdown.is_empty() && other.state != State::Live {
        let record = other.tombstone();
        return Ok(Arrival { key: entry.key.clone(), markdown: String::new(), record });
    }
    let document = Document::parse(format!("{}\n", safe(entry.markdown.trim_end())));
    let ([parsed], State::Live | State::Archived) = (document.entries(), other.state) else {
        return Err("its markdown is not one entry of memory or the archive");
    };
    let section =
        other.section.as_deref().map(|title| safe(&text::one_line(title))).filter(|title| !title.is_empty());
    let raw = document.raw(parsed);
    let has_pin = parsed.pinned || section.as_ref().is_some_and(|title| title.contains(memcore::memory::PIN));
    let markdown =
        parsed.with_pin(raw).filter(|_| entry.pinned && !has_pin).unwrap_or_else(|| raw.to_owned());
    Ok(Arrival {
        key: whole_key(&entry.key, &parsed.text),
        markdown,
        record: Record { text: parsed.text.clone(), section, ..other },
    })
}

/// A name must lead to a Markdown file inside its folder, and not to the index or the archive.
fn arriving_files(files: &[File], place: &str) -> Result<Vec<ArrivingFile>, String> {
    let is_safe = |name: &str| {
        let stays_inside = Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(part) if part.len() <= 255));
        let is_log = ["MEMORY.md", "ARCHIVE.md"].iter().any(|log| log.eq_ignore_ascii_case(name));
        stays_inside && name.ends_with(".md") && !is_log && !name.contains(char::is_control)
    };
    let checked = |(at, file): (usize, &File)| {
        if !is_safe(&file.name) || !is_safe(&memcore::visible(&file.name)) {
            return Err(format!("{place}[{at}]: its name is not that of a Markdown file inside the folder"));
        }
        let text = redact_markdown(&file.text);
        let earlier = file.versions.iter().filter(|version| is_hash(version)).cloned();
        let versions = earlier.chain([Versions::of(&text)]).collect();
        Ok(ArrivingFile { name: memcore::visible(&file.name).into_owned(), text, versions })
    };
    files.iter().enumerate().map(checked).collect()
}

/// The topic files that this change makes, each with the time that it had.
fn new_files(change: &Change, memory: &ProjectMemory) -> Vec<(PathBuf, Time)> {
    let dated =
        memory.files.iter().filter_map(|file| Some((change.project.memory.join(&file.name), file.modified?)));
    dated.filter(|(path, _)| change.is_drafted(path) && files::modified(path).is_none()).collect()
}
