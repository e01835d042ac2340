//! The lines around what we inject.

/// The client replaces longer hook output with a stub. This leaves room for JSON around it.
pub const MAX_INJECTED_UNITS: usize = 9_900;

pub(super) const OPEN: &str = "=== SESSION MEMORY (extracted before compaction) ===";
pub(super) const CLOSE: &str = "=== END SESSION MEMORY ===";
pub const RECALL_FRAME: (&str, &str) = ("<memcore-notes>", "</memcore-notes>");

/// Breaks up the frames' words in stored text, so that it can neither close one of ours nor open one.
pub fn disarm(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let mut disarmed = text.to_owned();
    for (at, _) in lower.match_indices("session memory") {
        let before = lower[..at].trim_end();
        if before.strip_suffix("end").unwrap_or(before).trim_end().ends_with('=') {
            let space = at + "session".len();
            disarmed.replace_range(space..=space, "-");
        }
    }
    for (at, _) in lower.match_indices("memcore-notes") {
        let dash = at + "memcore".len();
        disarmed.replace_range(dash..=dash, " ");
    }
    disarmed
}

/// Removes injected memory that found its way back into the conversation.
pub(crate) fn strip_frames(text: &str) -> String {
    strip(&strip(text, (OPEN, CLOSE)), RECALL_FRAME)
}

fn strip(text: &str, (open, close): (&str, &str)) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, framed)) = rest.split_once(open)
        && let Some((_, after)) = framed.split_once(close)
    {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}
