//! What both protocols share in talking to the service.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{ServiceFailure, Stored};

/// With any such id the service refuses only exact repeats. Otherwise it drops "port 9090" as too like "port 8080".
pub(crate) const CONVERSATION: &str = "memcore";

pub(crate) fn milliseconds(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

/// By both protocols the service says these in words, and not as a status.
pub(crate) fn not_stored(message: &str) -> Option<Stored> {
    let duplicate = message.contains("Duplicate content detected").then_some(Stored::Duplicate);
    duplicate.or(message.contains("Not stored: this content was deleted").then_some(Stored::Refused))
}

/// serde's own message would quote the reply.
pub(crate) fn decode<T: DeserializeOwned>(reply: Value) -> Result<T, ServiceFailure> {
    serde_json::from_value(reply).map_err(|_| unexpected())
}

pub(crate) fn unexpected() -> ServiceFailure {
    ServiceFailure(
        "the reply is not that of an MCP Memory Service. Check the address or command under [service]."
            .into(),
    )
}
