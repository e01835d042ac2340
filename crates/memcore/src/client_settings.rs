//! Reads the few of Claude Code's own settings that bear on memory. A file that is broken sets nothing.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Layout;
use crate::files::TextFile;

/// After how many days the user wants transcripts deleted, if they have said so.
pub fn cleanup_period_days(layout: &Layout) -> Option<u32> {
    value_in(&layout.client_settings(), "cleanupPeriodDays")
}

pub(crate) fn of_project<T: DeserializeOwned>(
    key: &str,
    directory: &Path,
    root: &Path,
    layout: &Layout,
) -> Option<T> {
    let strongest_first = [
        root.join(".claude/settings.local.json"),
        directory.join(".claude/settings.local.json"),
        directory.join(".claude/settings.json"),
        layout.client_settings(),
    ];
    strongest_first.iter().find_map(|path| value_in(path, key))
}

fn value_in<T: DeserializeOwned>(path: &Path, key: &str) -> Option<T> {
    let text = TextFile::read(path).ok()??.text;
    let mut settings: Value = text.contains(key).then(|| serde_json::from_str(&text).ok())??;
    serde_json::from_value(settings.get_mut(key)?.take()).ok()
}
