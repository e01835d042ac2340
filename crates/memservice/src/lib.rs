//! A client for an MCP Memory Service, by its REST API or as an MCP server that we start.

mod memory;
mod protocol;
mod rest;
mod service;
mod stdio;

pub use memory::{ENTRY_TAG, Outgoing, Page, SharedMemory, Stored, content_hash};
pub use service::Service;

pub type Result<T> = std::result::Result<T, Error>;

pub use memcore::Diagnosis as Error;
