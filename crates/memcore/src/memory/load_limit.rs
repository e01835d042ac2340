//! Computes how much of a MEMORY.md the client loads.

use serde::Serialize;

use super::{Document, Entry};
use crate::text;

/// The client does not load what lies past either limit.
pub const LOAD_LIMIT: Size = Size { lines: 200, chars: 25_000 };

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Size {
    pub lines: usize,
    /// In UTF-16 units, as the client counts.
    pub chars: usize,
}

impl Size {
    pub fn of(text: &str) -> Self {
        Self { lines: text.split_inclusive('\n').count(), chars: text::utf16_len(text) }
    }

    pub fn minus(self, part: Self) -> Self {
        Self { lines: self.lines.saturating_sub(part.lines), chars: self.chars.saturating_sub(part.chars) }
    }

    fn add_line(&mut self, line: &str) -> Self {
        *self = Self { lines: self.lines + 1, chars: self.chars + text::utf16_len(line) };
        *self
    }

    pub fn exceeds(self, limit: Self) -> bool {
        self.lines > limit.lines || self.chars > limit.chars
    }
}

/// Returns the start of a MEMORY.md that the client loads. Most files need no parsing for that.
pub fn loaded_part(text: &str) -> &str {
    if text.starts_with("---") || text.contains("<!--") {
        return &text[..Document::parse(text).loaded_length()];
    }
    let mut size = Size::default();
    let loaded = text.split_inclusive('\n').take_while(|line| !size.add_line(line).exceeds(LOAD_LIMIT));
    &text[..loaded.map(str::len).sum()]
}

impl Document {
    /// Returns the size without front matter and comments, which the client does not count.
    pub fn size(&self) -> Size {
        self.running_sizes().last().map_or(Size::default(), |(_, size)| size)
    }

    /// Returns the offset up to which the client loads this file.
    pub fn loaded_length(&self) -> usize {
        let loaded = self.running_sizes().take_while(|(_, size)| !size.exceeds(LOAD_LIMIT));
        loaded.last().map_or(0, |(end, _)| end)
    }

    pub fn unloaded_entries(&self) -> &[Entry] {
        let loaded = self.loaded_length();
        &self.entries()[self.entries().partition_point(|entry| entry.span.end <= loaded)..]
    }

    /// Returns the entries that the client loads whole.
    pub fn loaded_entries(&self) -> &[Entry] {
        &self.entries()[..self.entries().len() - self.unloaded_entries().len()]
    }

    /// Yields the end of each line that counts, with the size up to there.
    fn running_sizes(&self) -> impl Iterator<Item = (usize, Size)> {
        let mut end = self.body_start;
        let mut size = Size::default();
        self.text()[self.body_start..].split_inclusive('\n').filter_map(move |line| {
            let next_comment = self.comments.partition_point(|comment| comment.end <= end);
            let in_comment = self.comments.get(next_comment).is_some_and(|comment| comment.contains(&end));
            end += line.len();
            (!in_comment).then(|| (end, size.add_line(line)))
        })
    }
}
