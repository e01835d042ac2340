//! Defines an extra note, and the file with front matter in which an imported one is stored.

use std::path::PathBuf;

use chrono::SecondsFormat;

use crate::memory::topic;
use crate::{Time, front_matter, redact, redact_markdown, text};

const LABEL_CHARS: usize = 60;
const MAX_TAGS: usize = 20;

/// One memory, or one section of a longer file. Its text is not redacted yet.
#[derive(Clone, Debug, Default)]
pub struct ExtraNote {
    pub path: PathBuf,
    /// Where it comes from, such as `team service`.
    pub origin: String,
    pub kind: String,
    pub tags: Vec<String>,
    pub time: Option<Time>,
    pub text: String,
}

impl ExtraNote {
    /// Returns an id that is one digit longer than an entry's, so that the two cannot be confused.
    pub fn id(&self) -> String {
        text::fingerprint(&self.text)[..8].to_owned()
    }

    /// Parses a file. One that the user put there names no origin, and is dated by its last change.
    pub fn parse(file: &str, modified: Option<Time>) -> Self {
        let field = |name| front_matter::field(file, name).unwrap_or_default();
        let origin = front_matter::field(file, "origin");
        Self {
            path: PathBuf::new(),
            origin: label(origin.as_deref().unwrap_or("imported")),
            kind: label(&field("type")).to_lowercase(),
            tags: field("tags").split(',').map(label).filter(|tag| !tag.is_empty()).collect(),
            time: field("created").parse().ok().or(modified.filter(|_| origin.is_none())),
            text: topic::with_description(file).replace("\r\n", "\n"),
        }
    }

    /// Returns the file's text, redacted.
    pub fn to_file(&self) -> String {
        let tags: Vec<String> =
            self.tags.iter().take(MAX_TAGS).map(|tag| label(tag).replace(',', " ")).collect();
        let created = self.time.map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true));
        let fields = [
            ("origin", label(&self.origin)),
            ("type", label(&self.kind)),
            ("tags", tags.join(", ")),
            ("created", created.unwrap_or_default()),
        ];
        let known = fields.iter().filter(|(_, value)| !value.is_empty());
        let front_matter: String = known.map(|(name, value)| format!("{name}: \"{value}\"\n")).collect();
        format!("---\n{front_matter}---\n\n{}\n", redact_markdown(self.text.trim()).replace("\r\n", "\n"))
    }
}

/// Makes a text safe inside quotes, brackets and our frames.
fn label(text: &str) -> String {
    text::short_line(&redact(text).replace(['"', '\\', '<', '>', '(', ')'], " "), LABEL_CHARS)
}
