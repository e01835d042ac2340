//! A client for an MCP Memory Service, by its REST API or as an MCP server that we start.

mod confirmed;
mod replies;
mod rest;
mod service;
mod stdio;

use memcore::settings::{self, Transport};
use memcore::{Environment, Layout};

pub use service::{ENTRY_TAG, Outgoing, Page, Service, ServiceFailure, SharedMemory, Stored, content_hash};

use confirmed::Confirmed;
use rest::Rest;
use stdio::Stdio;

/// Returns once the service has answered.
pub fn connect(
    transport: Transport,
    settings: &settings::Service,
    layout: &Layout,
    environment: &Environment,
) -> Result<Box<dyn Service>, ServiceFailure> {
    Ok(match transport {
        Transport::Http => Box::new(Confirmed(Rest::connect(settings, environment)?)),
        Transport::Mcp => Box::new(Confirmed(Stdio::connect(settings, layout, environment)?)),
    })
}
