//! The archive: dated blocks of the entries that left a memory file, as cc-simple-memory wrote them.

use super::{Draft, Entry};
use crate::Time;

/// Moves entries from `index` to the end of `archive`.
pub fn move_entries(index: &mut Draft, entries: &[Entry], archive: &mut Draft, now: Time) {
    copy_entries(index, entries, archive, now);
    index.remove(entries);
}

/// Appends the entries' exact lines, each under the heading that it had.
pub fn copy_entries(index: &Draft, entries: &[Entry], archive: &mut Draft, now: Time) {
    if entries.is_empty() {
        return;
    }
    let mut block =
        format!("\n## Archived {}\n", now.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M:%S"));
    let mut previous: Option<&Entry> = None;
    for entry in entries {
        let new_section = previous.is_none_or(|previous| previous.section != entry.section);
        let continues_list =
            previous.is_some_and(|previous| !previous.marker.is_empty()) && !entry.marker.is_empty();
        if new_section || !continues_list {
            block.push('\n');
        }
        if let Some(section) = entry.section.as_ref().filter(|_| new_section) {
            block += &format!("### {section}\n");
        }
        let raw = index.document().raw(entry);
        block.extend([raw, if raw.ends_with('\n') { "" } else { "\n" }]);
        previous = Some(entry);
    }
    archive.append(&block);
}
