//! The forms in which memories pass to and from the service.

use memcore::extra_notes::ExtraNote;
use memcore::{Time, text};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// In seconds this is the year 5138, so a larger time is in milliseconds.
const MILLISECONDS_FROM: f64 = 1e11;

/// Starts the tag that holds a pushed entry's key, by which a machine that has or had the entry knows it.
pub const ENTRY_TAG: &str = "entry:";

#[derive(Deserialize)]
pub struct Page {
    pub memories: Vec<SharedMemory>,
    pub has_more: bool,
}

impl Page {
    /// The most that the service allows.
    pub const SIZE: usize = 100;
}

/// A memory as the service lists it, and as its export holds it.
#[derive(Debug, Default, Deserialize)]
pub struct SharedMemory {
    pub content: String,
    /// A list, or one text with commas.
    #[serde(default)]
    pub tags: Value,
    pub memory_type: Option<String>,
    /// Unix seconds, or an ISO time.
    #[serde(default)]
    pub created_at: Value,
    #[serde(default)]
    pub metadata: Value,
    pub deleted_at: Option<Value>,
}

pub struct Outgoing {
    pub content: String,
    pub tags: Vec<String>,
    pub memory_type: &'static str,
    /// The service refuses a text that was once deleted, unless it is told to take it back.
    pub restores: bool,
}

#[derive(PartialEq)]
pub enum Stored {
    New,
    Duplicate,
    /// Someone has deleted this text there.
    Refused,
}

/// Returns the service's id for a text.
pub fn content_hash(content: &str) -> String {
    format!("{:x}", Sha256::digest(content.trim().to_lowercase()))
}

impl SharedMemory {
    pub fn tags(&self) -> Vec<String> {
        let list = self.tags.as_array().map_or(std::slice::from_ref(&self.tags), Vec::as_slice);
        let tags = list.iter().filter_map(Value::as_str).flat_map(|tags| tags.split(','));
        tags.map(|tag| tag.trim().to_lowercase()).filter(|tag| !tag.is_empty()).collect()
    }

    /// Tells whether the memory has text, and was not deleted, superseded or put in quarantine.
    pub fn holds(&self) -> bool {
        let is_overruled = self.metadata["quarantined"] == true
            || self.metadata["superseded_by"].as_str().is_some_and(|by| !by.is_empty());
        self.deleted_at.is_none() && !is_overruled && self.content.contains(char::is_alphanumeric)
    }

    /// Returns the name of its local copy, which is the same from a pull and from an export.
    pub fn file_name(&self) -> String {
        format!("{}.md", &content_hash(&self.content)[..16])
    }

    pub fn to_file(&self, origin: &str, max_chars: usize) -> String {
        let text = text::shorten(&memcore::redact_markdown(&self.content), max_chars);
        let kind = self.memory_type.clone().unwrap_or_default();
        let tags = self.tags().into_iter().filter(|tag| !tag.starts_with(ENTRY_TAG)).collect();
        ExtraNote { origin: origin.into(), kind, tags, time: self.time(), text, ..Default::default() }
            .to_file()
    }

    fn time(&self) -> Option<Time> {
        if let Some(text) = self.created_at.as_str() {
            return text.parse().or_else(|_| format!("{text}Z").parse()).ok();
        }
        let number = self.created_at.as_f64()?;
        Time::from_timestamp((if number < MILLISECONDS_FROM { number } else { number / 1e3 }) as i64, 0)
    }
}
