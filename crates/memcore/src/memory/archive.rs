//! Reads and edits the archive: dated blocks of entries that left a memory file, as in cc-simple-memory.

use super::{Document, Draft, Entry};
use crate::Time;

const BLOCK_TITLE: &str = "Archived ";
const TIME_FORMAT: &str = "%Y-%m-%d %H:%M:%S";

/// Returns the entries' exact lines, each under the heading that it had.
pub fn lines(memory: &Document, entries: &[Entry]) -> String {
    let mut lines = String::new();
    let mut previous = None::<&Entry>;
    for entry in entries {
        let new_section = previous.is_none_or(|previous| previous.section != entry.section);
        let continues_list =
            previous.is_some_and(|previous| !previous.marker.is_empty()) && !entry.marker.is_empty();
        if new_section || !continues_list {
            lines.push('\n');
        }
        if let Some(section) = entry.section.as_ref().filter(|_| new_section) {
            lines += &format!("### {section}\n");
        }
        let raw = memory.raw(entry);
        lines.extend([raw, if raw.ends_with('\n') { "" } else { "\n" }]);
        previous = Some(entry);
    }
    lines
}

/// Appends lines to the archive. Everything that one change archives goes into one block.
pub fn append(archive: &mut Draft, lines: &str, now: Time) {
    if lines.is_empty() {
        return;
    }
    if archive.text() == archive.original_text() {
        open_block(archive, now);
    }
    let block = archive.text().get(archive.original_text().len()..).unwrap_or_default();
    archive.append(continued(block, lines).unwrap_or(lines));
}

/// Appends a block of its own, for entries that were archived at another time.
pub fn append_block(archive: &mut Draft, lines: &str, time: Time) {
    open_block(archive, time);
    archive.append(lines);
}

fn open_block(archive: &mut Draft, time: Time) {
    let time = time.with_timezone(&chrono::Local).format(TIME_FORMAT);
    archive.append_framing(&format!("\n## {BLOCK_TITLE}{time}\n"));
}

/// Returns the lines without their heading, if they continue the list that the block ends with.
fn continued<'a>(block: &str, lines: &'a str) -> Option<&'a str> {
    let (block, addition) = (Document::parse(block), Document::parse(lines));
    let last = block.entries().last()?;
    let next = addition.entries().first()?;
    let goes_on =
        !last.marker.is_empty() && last.marker == next.marker && former_section(last) == next.section;
    goes_on.then(|| &lines[next.span.start..])
}

/// Removes entries, and the headings that this leaves empty.
pub fn remove(archive: &mut Draft, entries: &[Entry]) {
    let titles = entries.iter().filter_map(|entry| block_title(archive.document(), entry));
    let mut blocks: Vec<String> = titles.map(str::to_owned).collect();
    blocks.dedup();
    archive.remove(entries);
    archive.close_gaps(entries);
    blocks.iter().for_each(|title| archive.remove_empty_section(title));
}

/// Finds where the first dated block starts.
pub(super) fn first_block(archive: &str) -> Option<usize> {
    let heading = format!("## {BLOCK_TITLE}");
    let is_dated = |at: &usize| {
        chrono::NaiveDateTime::parse_and_remainder(&archive[at + heading.len()..], TIME_FORMAT).is_ok()
    };
    archive.match_indices(&heading).map(|(at, _)| at).find(is_dated)
}

/// Returns the time of the block that an entry stands in.
pub fn archived_at(archive: &Document, entry: &Entry) -> Option<Time> {
    let time = block_title(archive, entry)?.strip_prefix(BLOCK_TITLE)?;
    let local = chrono::NaiveDateTime::parse_from_str(time, TIME_FORMAT).ok()?;
    Some(local.and_local_timezone(chrono::Local).earliest()?.to_utc())
}

/// Returns the title of the block that an entry stands in.
fn block_title<'a>(archive: &'a Document, entry: &Entry) -> Option<&'a str> {
    let above = archive.headings.partition_point(|heading| heading.span.start < entry.span.start);
    archive.headings[..above]
        .iter()
        .map(|heading| &*heading.title)
        .rfind(|title| title.starts_with(BLOCK_TITLE))
}

/// Returns the heading that an archived entry had in its memory file.
pub fn former_section(entry: &Entry) -> Option<String> {
    entry.section.clone().filter(|title| !title.starts_with(BLOCK_TITLE))
}
