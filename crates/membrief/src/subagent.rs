//! Writes the few lines for a subagent that the client gives no memory: the pins, and the user's feedback.

use memcore::files::TextFile;
use memcore::memory::{Category, Document, Entry, Scope, topic};
use memcore::session::{RECALL_FRAME, escape_frames};
use memcore::{Layout, Project, text};

const MAX_TOKENS: usize = 200;
const LINE_CHARS: usize = 240;
const HEADING: &str = "The user's standing rules, from memory. Follow those that bear on your task.";
/// The room for the line that counts what was left out.
const CUT_TOKENS: usize = 8;

/// Returns an empty text if there is nothing to say.
pub fn for_subagent(layout: &Layout, project: &Project) -> memcore::Result<String> {
    let mut entries: Vec<Entry> = Vec::new();
    for scope in Scope::ALL {
        let document = Document::parse(TextFile::read_text(&scope.memory_file(layout, project))?);
        // The newest feedback is at the end of its section.
        entries.extend(document.entries().iter().rev().cloned());
    }
    let pins = entries.iter().filter(|entry| entry.pinned);
    let feedback =
        entries.iter().filter(|entry| !entry.pinned && entry.category() == Some(Category::Feedback));

    let (open, close) = RECALL_FRAME;
    let mut lines = String::new();
    let (mut room, mut left_out) =
        (MAX_TOKENS - CUT_TOKENS - text::tokens(&format!("{open}\n{HEADING}\n{close}")), 0);
    for entry in pins.chain(feedback) {
        let words = topic::plain_summary(&entry.text);
        let line = format!("- {}\n", escape_frames(&text::short_line(&words, LINE_CHARS)));
        match room.checked_sub(text::tokens(&line)) {
            _ if lines.contains(&line) => {}
            Some(rest) => (room, lines) = (rest, lines + &line),
            None => left_out += 1,
        }
    }
    if left_out > 0 {
        lines += &format!("({left_out} more did not fit.)\n");
    }
    Ok(if lines.is_empty() { lines } else { format!("{open}\n{HEADING}\n{lines}{close}") })
}
