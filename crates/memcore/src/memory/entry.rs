//! Defines an entry of a memory file, and makes any text safe to store as one.

use std::ops::Range;
use std::path::PathBuf;

use pulldown_cmark::{Event, Parser, Tag};
use serde::{Deserialize, Serialize};

use super::{caseless_key, entry_key};
use crate::{Layout, Project, redact, text};

pub const PIN: &str = "📌";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Project,
    Global,
}

impl Scope {
    pub const ALL: [Self; 2] = [Self::Project, Self::Global];
    /// The length of an entry's id. The id of any other passage of a file is longer.
    pub const ID_CHARS: usize = 7;

    pub fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Global => "global",
        }
    }

    /// Returns the short id by which people name an entry. It changes when the wording does.
    pub fn id(self, key: &str) -> String {
        text::fingerprint(format!("{}{key}", self.name()))[..Self::ID_CHARS].to_owned()
    }

    /// Tells whether this is the entry's id, or the one that version 0.1.0 gave it.
    pub fn has_id(self, key: &str, id: &str) -> bool {
        [key, caseless_key(key)].iter().any(|key| self.id(key) == id)
    }

    pub fn memory_file(self, layout: &Layout, project: &Project) -> PathBuf {
        match self {
            Self::Project => project.memory_file(),
            Self::Global => layout.global_memory(),
        }
    }

    pub fn archive(self, layout: &Layout, project: &Project) -> PathBuf {
        match self {
            Self::Project => project.archive(),
            Self::Global => layout.global_archive(),
        }
    }
}

/// An entry's kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Feedback,
    Fact,
    Solution,
    Architecture,
    Project,
    Decision,
}

impl Category {
    pub const ALL: [Self; 6] =
        [Self::Feedback, Self::Fact, Self::Solution, Self::Architecture, Self::Project, Self::Decision];

    pub fn name(self) -> &'static str {
        ["feedback", "fact", "solution", "architecture", "project", "decision"][self as usize]
    }

    pub fn section(self) -> &'static str {
        match self {
            Self::Feedback => "Feedback",
            Self::Fact => "Key Facts",
            Self::Solution => "Solutions",
            Self::Architecture => "Architecture",
            Self::Project => "Active Projects",
            Self::Decision => "Decisions",
        }
    }

    pub fn of_section(section: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|category| same_title(category.section(), section))
    }
}

/// Compares headings, and ignores their case, emphasis, emoji and colon.
pub(super) fn same_title(one: &str, other: &str) -> bool {
    text::words(one) == text::words(other)
}

/// A list item with all that is nested in it, or a paragraph, table, quotation or code block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Whole lines of the file.
    pub span: Range<usize>,
    /// The bullet or number with its spacing; empty when this is no list item.
    pub marker: String,
    pub text: String,
    /// See `entry_key`.
    pub key: String,
    /// The nearest heading above.
    pub section: Option<String>,
    pub pinned: bool,
}

impl Entry {
    pub(super) fn new(source: &str, span: Range<usize>, section: Option<String>) -> Self {
        let raw = &source[span.clone()];
        let (marker, text) = raw.split_at(marker_length(raw));
        let text = text.trim_end().replace("\r\n", "\n");
        let pinned = text.contains(PIN) || section.as_ref().is_some_and(|title| title.contains(PIN));
        Self { span, marker: marker.to_owned(), key: entry_key(&text), text, section, pinned }
    }

    pub fn category(&self) -> Option<Category> {
        Category::of_section(self.section.as_deref()?)
    }

    /// Returns the entry's lines with a pin in front, or `None` for a block, which a pin would break.
    pub fn with_pin(&self, raw: &str) -> Option<String> {
        let rest = raw.strip_prefix(&self.marker)?;
        (!is_block(&self.text)).then(|| format!("{}{PIN} {rest}", self.marker))
    }
}

/// Tells whether an entry is a table, a quotation or fenced code. Nothing can be put in front of those.
pub fn is_block(text: &str) -> bool {
    text.contains('\n') && ["|", ">", "```", "~~~"].iter().any(|start| text.trim_start().starts_with(start))
}

pub(super) fn marker_length(line: &str) -> usize {
    let indented = line.trim_start_matches(' ');
    let after_digits = indented.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let after_marker = if after_digits.len() < indented.len() {
        after_digits.strip_prefix(['.', ')'])
    } else {
        indented.strip_prefix(['-', '*', '+', '•'])
    };
    let spaced = after_marker.filter(|rest| rest.starts_with([' ', '\t']));
    spaced.map_or(0, |rest| line.len() - rest.trim_start_matches([' ', '\t']).len())
}

/// Makes any text safe as one entry: a redacted line that is no pin, heading, fence, comment or import.
pub fn entry_line(text: &str, scope: Scope) -> String {
    let line = text::one_line(&redact(text).replace(PIN, " ")).replace("<!--", "<! --");
    let line = line[marker_length(&line)..].trim_start_matches(['\u{fe0f}', ' ']);
    let opens_block = ["# ", "## ", "### ", "```", "~~~", "> "].iter().any(|start| line.starts_with(start))
        || marker_length(line) > 0
        || !line.is_empty() && line.chars().all(|mark| "-*_ ".contains(mark));
    let line = if opens_block { format!("\\{line}") } else { line.to_owned() };
    if scope == Scope::Global { without_imports(&line) } else { line }
}

/// Escapes each `@path`, which the client would load from a rules file or a skill. An email address stays.
pub fn without_imports(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character == '@' && !safe.ends_with(|last: char| last.is_ascii_alphanumeric()) {
            safe.truncate(safe.trim_end_matches('\\').len());
            safe.push('\\');
        }
        safe.push(character);
    }
    safe
}

/// Does the same as `without_imports` for Markdown that people read. Code imports nothing, and stays as it is.
pub fn without_imports_outside_code(markdown: &str) -> String {
    let (mut safe, mut copied) = (String::new(), 0);
    for (event, span) in Parser::new(markdown).into_offset_iter() {
        if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) {
            safe.extend([&without_imports(&markdown[copied..span.start]), &markdown[span.clone()]]);
            copied = span.end;
        }
    }
    safe + &without_imports(&markdown[copied..])
}
