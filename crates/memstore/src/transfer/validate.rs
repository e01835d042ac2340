//! Checks an export, which is untrusted input, and makes its texts safe to merge.

use memcore::memory::{Document, PIN, Scope, whole_key, without_imports};
use memcore::{redact_markdown, text, visible};

use super::export::Export;
use crate::db::{Record, State};
use crate::merge::{ImportedEntry, ImportedFile, Incoming, MergeMode, version_of};

/// The limit for memory and its archive together. Adding an entry parses the file that it goes into.
const MAX_ENTRIES: usize = 10_000;

/// Returns the global memory and that of each project. The error gives the place in the file and the cause.
pub fn validate(export: &Export, mode: MergeMode) -> Result<(Incoming, Vec<Incoming>), String> {
    let base = || Incoming { mode, has_caseless_keys: !export.whole_keys, ..Incoming::default() };
    let global = Incoming {
        entries: safe_entries(&export.global, Scope::Global, "global")?,
        memory_file: safe_text(&export.global_file, Scope::Global),
        ..base()
    };
    let mut projects = Vec::new();
    for (at, project) in export.projects.iter().enumerate() {
        projects.push(Incoming {
            files: check_each(&project.files, &format!("projects[{at}].files"), safe_file)?,
            imports: check_each(&project.imported, &format!("projects[{at}].imported"), safe_file)?,
            entries: safe_entries(&project.entries, Scope::Project, &format!("projects[{at}].entries"))?,
            memory_file: safe_text(&project.memory_file, Scope::Project),
            ..base()
        });
    }
    Ok((global, projects))
}

fn check_each<T>(
    items: &[T],
    place: &str,
    check: impl Fn(&T) -> Result<T, &'static str>,
) -> Result<Vec<T>, String> {
    let checked = |(at, item)| check(item).map_err(|cause| format!("{place}[{at}]: {cause}"));
    items.iter().enumerate().map(checked).collect()
}

pub(crate) fn safe_entries(
    entries: &[ImportedEntry],
    scope: Scope,
    place: &str,
) -> Result<Vec<ImportedEntry>, String> {
    if entries.iter().filter(|entry| !entry.markdown.is_empty()).count() > MAX_ENTRIES {
        return Err(format!("{place} has more than the limit of {MAX_ENTRIES} entries"));
    }
    check_each(entries, place, |entry| safe_entry(entry, scope))
}

fn safe_entry(entry: &ImportedEntry, scope: Scope) -> Result<ImportedEntry, &'static str> {
    let record = entry.record.redacted();
    if !is_hash(&entry.key) {
        return Err("its key is no hash");
    }
    if entry.markdown.is_empty() && record.state != State::Live {
        return Ok(ImportedEntry::tombstone(&entry.key, &record));
    }
    let document = Document::parse(format!("{}\n", safe_text(entry.markdown.trim_end(), scope)));
    let ([parsed], State::Live | State::Archived) = (document.entries(), record.state) else {
        return Err("its markdown is not one entry of memory or the archive");
    };
    let section = record.section.as_deref().map(|title| safe_text(&text::one_line(title), scope));
    let section = section.filter(|title| !title.is_empty());
    let raw = document.raw(parsed);
    let has_pin = parsed.pinned || section.as_ref().is_some_and(|title| title.contains(PIN));
    let markdown =
        parsed.with_pin(raw).filter(|_| entry.pinned && !has_pin).unwrap_or_else(|| raw.to_owned());
    Ok(ImportedEntry {
        key: whole_key(&entry.key, &parsed.text),
        pinned: markdown.contains(PIN),
        markdown,
        record: Record { text: parsed.text.clone(), section, ..record },
    })
}

/// Accepts only a name that leads to a Markdown file inside its folder, and not to MEMORY.md or the archive.
pub(crate) fn safe_file(file: &ImportedFile) -> Result<ImportedFile, &'static str> {
    let is_safe = |name: &str| {
        let is_reserved = ["MEMORY.md", "ARCHIVE.md"].iter().any(|own| own.eq_ignore_ascii_case(name));
        memcore::files::is_plain_name(name)
            && name.ends_with(".md")
            && !is_reserved
            && !name.contains(char::is_control)
    };
    let name = visible(&file.name).into_owned();
    if !is_safe(&file.name) || !is_safe(&name) {
        return Err("its name is not that of a Markdown file inside the folder");
    }
    let text = redact_markdown(&file.text);
    let earlier = file.versions.iter().filter(|version| is_hash(version)).cloned();
    let versions = earlier.chain([version_of(&text)]).collect();
    Ok(ImportedFile { name, modified: file.modified, versions, text })
}

pub(crate) fn safe_text(text: &str, scope: Scope) -> String {
    if scope == Scope::Global { without_imports(&redact_markdown(text)) } else { redact_markdown(text) }
}

pub(crate) fn is_hash(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.chars().all(|digit| digit.is_ascii_hexdigit())
}
