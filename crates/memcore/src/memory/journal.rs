//! Edits the journal, which has one file a day of what each session did, in memsearch's format.

use std::path::{Path, PathBuf};

use chrono::Local;

use super::{Document, Draft};
use crate::{SessionId, Time, text};

pub fn file_for(folder: &Path, at: Time) -> PathBuf {
    folder.join(format!("{}.md", crate::local_date(at)))
}

pub struct Anchor<'a> {
    pub at: Time,
    pub session: &'a SessionId,
    /// The id of the first user message that the lines cover.
    pub turn: &'a str,
    pub transcript: &'a Path,
}

/// Appends a block. Each of `lines` must be one safe line.
pub fn append(journal: &mut Draft, anchor: &Anchor, lines: &[String]) {
    if lines.is_empty() {
        return;
    }
    let time = anchor.at.with_timezone(&Local).format("%H:%M");
    let session = format!("<!-- session:{} ", anchor.session);
    let heading =
        if journal.text().contains(&session) { String::new() } else { format!("\n## Session {time}\n\n") };
    let source = text::one_line(&format!("turn:{} transcript:{}", anchor.turn, anchor.transcript.display()));
    let bullets: String = lines.iter().map(|line| format!("- {line}\n")).collect();
    journal.append(&format!("{heading}### {time}\n{session}{} -->\n{bullets}\n", source.replace("-->", "")));
}

/// Finds the spans of one session's blocks and of the headings above them, last first.
pub fn blocks_of(journal: &Document, session: &SessionId) -> Vec<std::ops::Range<usize>> {
    let anchor = format!("<!-- session:{session} ");
    let is_own = |span: &std::ops::Range<usize>| journal.text()[span.clone()].contains(&anchor);
    let blocks = journal.sections(3);
    let mut own: Vec<_> = blocks.iter().filter(|block| is_own(block)).cloned().collect();
    for section in journal.sections(2) {
        let mut inside = blocks.iter().filter(|block| section.contains(&block.start));
        if let Some(first) = inside.next().filter(|first| is_own(first) && inside.all(is_own)) {
            own.push(section.start..first.start);
        }
    }
    own.sort_by_key(|span| std::cmp::Reverse(span.start));
    own
}
