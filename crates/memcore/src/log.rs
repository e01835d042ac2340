//! Writes the log that the hooks, the worker and the commands share. It never holds conversation text.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::{Layout, Time, files, redact, text};

const ROTATE_AT_BYTES: u64 = 1 << 20;
const MAX_LINE_CHARS: usize = 1000;

/// Appends a line. A failure to write is ignored.
pub fn write(layout: &Layout, now: Time, message: impl Display) {
    let message = text::short_line(&redact(&message.to_string()), MAX_LINE_CHARS);
    let time = now.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M:%S");
    let _ = append(layout, &format!("[{time}] {message}\n"));
}

/// Returns the last `count` lines, oldest first.
pub fn tail(layout: &Layout, count: usize) -> io::Result<Vec<String>> {
    let mut lines = Vec::new();
    for path in [rotated(layout), layout.log()] {
        let bytes = files::if_present(fs_err::read(path))?.unwrap_or_default();
        lines.extend(String::from_utf8_lossy(&bytes).lines().map(str::to_owned));
    }
    Ok(lines.split_off(lines.len().saturating_sub(count)))
}

fn append(layout: &Layout, line: &str) -> io::Result<()> {
    let path = layout.log();
    if path.metadata().is_ok_and(|metadata| metadata.len() >= ROTATE_AT_BYTES) {
        fs_err::rename(&path, rotated(layout))?;
    }
    files::open_private(&path)?.write_all(line.as_bytes())
}

fn rotated(layout: &Layout) -> PathBuf {
    layout.log().with_extension("log.1")
}
