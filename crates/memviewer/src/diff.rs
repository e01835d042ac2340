//! Compares two texts word by word.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

/// After this long, as with a large file that was rewritten, the rest of the diff is coarser.
const PATIENCE: Duration = Duration::from_secs(1);

/// Splits two texts into runs of words, each marked `same`, `removed` or `added`.
pub(crate) fn words(before: &str, after: &str) -> Vec<(&'static str, String)> {
    let mut runs: Vec<(&str, String)> = Vec::new();
    for change in TextDiff::configure().timeout(PATIENCE).diff_words(before, after).iter_all_changes() {
        let tag = match change.tag() {
            ChangeTag::Equal => "same",
            ChangeTag::Delete => "removed",
            ChangeTag::Insert => "added",
        };
        match runs.last_mut() {
            Some((last, text)) if *last == tag => *text += change.value(),
            _ => runs.push((tag, change.value().to_owned())),
        }
    }
    runs
}
