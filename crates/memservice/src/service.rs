//! What we ask of an MCP Memory Service, by either protocol.

use memcore::supplements::Imported;
use memcore::{Time, text};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// In seconds this is the year 5138, so a larger time is in milliseconds.
const MILLISECONDS_FROM: f64 = 1e11;

/// Starts the tag that holds a pushed entry's key, by which a machine that has or had the entry knows it.
pub const ENTRY_TAG: &str = "entry:";

/// Names the cause and the next step.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ServiceFailure(pub String);

pub trait Service {
    /// Newest first, `Page::SIZE` at a time from page 1. A memory has any of the tags, or all of them.
    fn list(&mut self, tags: &[String], needs_all: bool, page: usize) -> Result<Page, ServiceFailure>;
    /// By meaning, in all projects.
    fn search(&mut self, query: &str, count: usize) -> Result<Vec<SharedMemory>, ServiceFailure>;
    fn store(&mut self, memory: &Outgoing) -> Result<Stored, ServiceFailure>;
    /// One that is gone already counts as deleted.
    fn delete(&mut self, hash: &str) -> Result<(), ServiceFailure>;
}

#[derive(Deserialize)]
pub struct Page {
    pub memories: Vec<SharedMemory>,
    pub has_more: bool,
}

impl Page {
    /// The most that the service allows.
    pub const SIZE: usize = 100;
}

/// As the service lists it, and as its export holds it.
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

/// The service's id for a text.
pub fn content_hash(content: &str) -> String {
    format!("{:x}", Sha256::digest(content.trim().to_lowercase()))
}

impl SharedMemory {
    pub fn tags(&self) -> Vec<String> {
        let list = self.tags.as_array().map_or(std::slice::from_ref(&self.tags), Vec::as_slice);
        let tags = list.iter().filter_map(Value::as_str).flat_map(|tags| tags.split(','));
        tags.map(|tag| tag.trim().to_lowercase()).filter(|tag| !tag.is_empty()).collect()
    }

    pub fn holds(&self) -> bool {
        let is_overruled = self.metadata["quarantined"] == true
            || self.metadata["superseded_by"].as_str().is_some_and(|by| !by.is_empty());
        self.deleted_at.is_none() && !is_overruled && self.content.contains(char::is_alphanumeric)
    }

    /// The same from a pull and from an export.
    pub fn file_name(&self) -> String {
        format!("{}.md", &content_hash(&self.content)[..16])
    }

    pub fn to_file(&self, origin: &str, max_chars: usize) -> String {
        let text = text::shorten(&memcore::redact_markdown(&self.content), max_chars);
        let kind = self.memory_type.clone().unwrap_or_default();
        let tags = self.tags().into_iter().filter(|tag| !tag.starts_with(ENTRY_TAG)).collect();
        Imported { origin: origin.into(), kind, tags, time: self.time(), text }.to_file()
    }

    fn time(&self) -> Option<Time> {
        let from_number = |number: f64| {
            Time::from_timestamp((if number < MILLISECONDS_FROM { number } else { number / 1e3 }) as i64, 0)
        };
        let from_text = |text: &str| text.parse().or_else(|_| format!("{text}Z").parse()).ok();
        self.created_at
            .as_f64()
            .and_then(from_number)
            .or_else(|| self.created_at.as_str().and_then(from_text))
    }
}
