//! Merges two texts of one topic file or log, and rewrites links to renamed files.

use std::collections::HashMap;

use memcore::memory::{Document, decisions, topic};
use memcore::redact_markdown;

use super::seen::{SeenVersions, content, parts};

const MERGED_HEADING: &str = "## From an import";

/// Maps a topic file's name in the source to the name that it has here.
pub(super) type Renamed = HashMap<String, String>;

pub(super) fn rewrite_links(text: &str, renamed: &Renamed) -> String {
    let mut text = text.to_owned();
    for link in topic::links(&text).into_iter().rev() {
        let title = text[link.span.clone()].rsplit_once("](").map(|(title, _)| title.to_owned());
        if let Some((title, name)) = title.zip(renamed.get(&link.file)) {
            text.replace_range(link.span, &format!("{title}]({name})"));
        }
    }
    text
}

/// Returns the passages to append to our topic file, or `None` if theirs should replace it. A part that
/// `seen` has, and ours has not, was deleted here and is not appended.
pub(super) fn topic_additions(
    name: &str,
    own_file: &str,
    their_file: &str,
    is_later: bool,
    seen: &SeenVersions,
) -> Option<Vec<String>> {
    let redacted = redact_markdown(own_file);
    // The other side has never had our secrets, so its version cannot replace a file that has one.
    let can_be_replaced = is_later && redacted == own_file;
    let redacted = redacted.replace("\r\n", "\n");
    let ours = content(&redacted);
    let (deleted, mut missing): (Vec<&str>, Vec<&str>) = parts(name, their_file)
        .filter(|part| !ours.contains(part))
        .partition(|part| seen.has_part(name, part));
    missing.retain(|part| *part != MERGED_HEADING);
    match content(their_file).strip_prefix(ours) {
        Some("") => Some(Vec::new()),
        Some(rest) if rest.starts_with('\n') && deleted.is_empty() => Some(vec![format!("{}\n", &rest[1..])]),
        _ if can_be_replaced => None,
        _ if missing.is_empty() => Some(Vec::new()),
        _ => {
            let heading = (!ours.contains(MERGED_HEADING)).then(|| MERGED_HEADING.to_owned());
            Some(
                heading.into_iter().chain([missing.join("\n\n")]).map(|part| format!("\n{part}\n")).collect(),
            )
        }
    }
}

/// Returns a decision log with only the decisions that `is_wanted` accepts. It also gets each one's text.
pub(super) fn filter_decisions(log: &str, is_wanted: impl Fn(&decisions::Logged, &str) -> bool) -> String {
    let is_kept = |&(at, part): &(usize, &str)| {
        at == 0 || decisions::parse(&format!("## {part}")).pop().is_none_or(|logged| is_wanted(&logged, part))
    };
    // The line break makes a log with no title split like any other.
    let log = format!("\n{log}");
    log.split("\n## ").enumerate().filter(is_kept).map(|(_, part)| part).collect::<Vec<_>>().join("\n## ")
}

/// Returns the `##` sections of their log that ours lacks.
pub(super) fn log_additions(ours: &str, theirs: &str) -> Vec<String> {
    let theirs = format!("\n{}", theirs.replace("\r\n", "\n"));
    let mut parts = theirs.split("\n## ").map(str::trim);
    let opening = parts.next().unwrap_or_default();
    let ours = redact_markdown(ours).replace("\r\n", "\n");
    // A title and its introduction are needed once, but entries above the first heading are content.
    let is_needed = ours.trim().is_empty()
        || Document::parse(opening).entries().iter().any(|entry| !entry.marker.is_empty());
    let sections = parts.map(|section| format!("## {section}"));
    let passages = is_needed.then(|| opening.to_owned()).into_iter().chain(sections);
    passages.filter(|passage| !ours.contains(passage)).collect()
}
