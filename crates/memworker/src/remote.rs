//! The way out of this machine. The binary supplies it, so that this crate knows no protocol.

use memcore::settings::Transport;
use memcore::{Environment, Layout, Settings};

pub use crate::model::process::ProcessGroup;
pub use crate::model::{Failure, Price, Reply, Request, full_model_name};
pub use crate::sharing::service::{
    Outgoing, Page, Service, ServiceFailure, SharedMemory, Stored, content_hash,
};

pub trait Remote {
    /// For any provider but the client.
    fn ask(&self, request: &Request, settings: &Settings, environment: &Environment) -> Reply;

    /// Returns once the service has answered.
    fn connect(
        &self,
        transport: Transport,
        settings: &memcore::settings::Service,
        layout: &Layout,
        environment: &Environment,
    ) -> Result<Box<dyn Service>, ServiceFailure>;
}

/// For the viewer and the MCP server, which leave such work to the worker.
pub(crate) struct Offline;

const OFFLINE: &str = "this program makes no requests";

impl Remote for Offline {
    fn ask(&self, request: &Request, _: &Settings, _: &Environment) -> Reply {
        Failure::Unreachable(request.provider.name(), OFFLINE.into()).into()
    }

    fn connect(
        &self,
        _: Transport,
        _: &memcore::settings::Service,
        _: &Layout,
        _: &Environment,
    ) -> Result<Box<dyn Service>, ServiceFailure> {
        Err(ServiceFailure(OFFLINE.into()))
    }
}
