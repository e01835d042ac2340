//! Writes an entry for a reader who does not have the memory folder.

use memcore::memory::{Category, Entry, PIN, Scope, decisions, topic};
use memstore::edit::{Change, is_topic};
use memstore::instructions;

use crate::Result;

/// Returns the heading to put it under. One of the user's own may say where the entry applies.
pub(super) fn heading(entry: &Entry) -> String {
    match (entry.category(), entry.section.as_deref().map(unpinned)) {
        (Some(Category::Feedback), _) => "Conventions".into(),
        (_, Some(section)) if !section.trim().is_empty() => section.trim().into(),
        _ => "Notes".into(),
    }
}

/// Returns the entry's lines without its pin, and with the text of its topic files and the reasons for a decision.
pub(super) fn lines(change: &mut Change, scope: Scope, entry: &Entry) -> Result<String> {
    let details = if scope == Scope::Project { details(change, entry)? } else { Vec::new() };
    let Some(first) = details.first() else {
        let marker = if entry.marker.is_empty() || entry.text.contains('\n') { &entry.marker } else { "- " };
        return Ok(format!("{marker}{}\n", unpinned(&entry.text)));
    };
    let summary = unpinned(&topic::unlinked(topic::summary(&entry.text)));
    // The topic file of a long entry starts with all of it.
    let is_repeated = summary.trim().is_empty() || instructions::has_entry(first, &summary);
    let text = Vec::from_iter((!is_repeated).then_some(summary).into_iter().chain(details)).join("\n\n");
    let indented = text.trim().lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n");
    Ok(format!("- {}", indented.collect::<String>().trim_start()))
}

fn details(change: &mut Change, entry: &Entry) -> Result<Vec<String>> {
    let (project, mut details) = (change.project, Vec::new());
    let linked = topic::links(&entry.text).into_iter().map(|link| project.memory.join(link.file));
    for path in linked.filter(|path| is_topic(project, path)) {
        details.push(topic::current(topic::body(change.draft(&path)?.text())).replace("\r\n", "\n"));
    }
    let log = decisions::parse(change.draft(&project.decisions())?.text());
    details.extend(log.into_iter().rfind(|logged| logged.is_about(&entry.text)).map(|logged| logged.reasons));
    details.retain(|detail| !detail.is_empty());
    Ok(details)
}

fn unpinned(text: &str) -> String {
    text.replace(&format!("{PIN} "), "").replace(PIN, "")
}
