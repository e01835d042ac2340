//! Shows what a command would do to a file.

use std::path::Path;

use memcore::redact_markdown;
use similar::TextDiff;

use crate::output::{ADDED, FAINT, REMOVED, STRONG, paint, printable};

pub fn unified(path: &Path, old: &str, new: &str) -> String {
    let (name, old, new) = (path.to_string_lossy(), redact_markdown(old), redact_markdown(new));
    TextDiff::from_lines(&old, &new).unified_diff().context_radius(2).header(&name, &name).to_string()
}

pub fn colour(line: &str) -> String {
    match line.as_bytes() {
        [b'-', b'-', b'-', b' ', b'/', ..] | [b'+', b'+', b'+', b' ', b'/', ..] => paint(STRONG, line),
        [b'+', ..] => paint(ADDED, line),
        [b'-', ..] => paint(REMOVED, line),
        [b'@', ..] => paint(FAINT, line),
        _ => printable(line),
    }
}
