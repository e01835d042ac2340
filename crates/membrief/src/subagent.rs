//! Writes the few lines for a subagent that the client gives no memory: the pins, and the user's feedback.

use memcore::memory::topic;
use memcore::session::{RECALL_FRAME, escape_frames};
use memcore::{Layout, Project, text};

use crate::entries;

const MAX_TOKENS: usize = 200;
const LINE_CHARS: usize = 240;
const HEADING: &str = "The user's standing rules, from memory. Follow those that bear on your task.";
/// The room for the line that counts what was left out.
const CUT_TOKENS: usize = 8;

/// Returns an empty text if there is nothing to say.
pub fn for_subagent(layout: &Layout, project: &Project) -> memcore::Result<String> {
    let (entries, standing) = entries::by_weight(layout, project)?;
    let (open, close) = RECALL_FRAME;
    let mut lines = String::new();
    let (mut room, mut left_out) =
        (MAX_TOKENS - CUT_TOKENS - text::tokens(&format!("{open}\n{HEADING}\n{close}")), 0);
    for entry in &entries[..standing] {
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
