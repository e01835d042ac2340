//! The two lines around an injected session memory.

pub(super) const OPEN: &str = "=== SESSION MEMORY (extracted before compaction) ===";
pub(super) const CLOSE: &str = "=== END SESSION MEMORY ===";

/// Breaks up the frame's words in stored text, so that it can neither close our frame nor open one.
pub(super) fn disarm(text: &str) -> String {
    let (lower, mut disarmed) = (text.to_ascii_lowercase(), text.to_owned());
    for (at, _) in lower.match_indices("session memory") {
        let before = lower[..at].trim_end();
        if before.strip_suffix("end").unwrap_or(before).trim_end().ends_with('=') {
            let space = at + "session".len();
            disarmed.replace_range(space..=space, "-");
        }
    }
    disarmed
}

/// Removes injected memory that found its way back into the conversation.
pub(crate) fn strip_frames(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, framed)) = rest.split_once(OPEN)
        && let Some((_, after)) = framed.split_once(CLOSE)
    {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}
