//! The trait that each way of reaching the service implements, and the code that they share.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Outgoing, Page, Result, SharedMemory, Stored};

/// With any such id the service refuses only exact repeats. Otherwise it drops "port 9090" as too like "port 8080".
pub(crate) const CONVERSATION: &str = "memcore";

/// Returns the service's answers as it gives them. `Service` says what the first four do.
pub(crate) trait Protocol {
    fn list(&self, tags: &[String], needs_all: bool, page: usize) -> Result<Page>;
    fn search(&self, query: &str, count: usize) -> Result<Vec<SharedMemory>>;
    fn store(&self, memory: &Outgoing) -> Result<Stored>;
    /// Returns whether the memory was found.
    fn delete(&self, hash: &str) -> Result<bool>;
    /// Returns the service's report on its storage, which is null if it has no such report.
    fn health(&self) -> Result<Value>;
    /// Lists the newest memory, whatever its tags and its store. Returns `None` if the key may not ask for that.
    fn newest(&self) -> Result<Option<Page>>;
}

pub(crate) fn milliseconds(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

/// Reads why a memory was not stored. By both protocols the service says that in words, and not as a status.
pub(crate) fn not_stored(message: &str) -> Option<Stored> {
    let duplicate = message.contains("Duplicate content detected").then_some(Stored::Duplicate);
    duplicate.or(message.contains("Not stored: this content was deleted").then_some(Stored::Refused))
}

/// Decodes a reply. It drops serde's own message, which would quote the reply.
pub(crate) fn decode<T: DeserializeOwned>(reply: &Value) -> Result<T> {
    let advice = "Check the address or command under [service].";
    T::deserialize(reply).map_err(|_| Error::new("the reply is not that of an MCP Memory Service", advice))
}
