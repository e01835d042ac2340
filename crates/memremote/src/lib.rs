//! The protocols behind `memworker::remote`. No hook links this crate.

mod http;
mod providers;
mod service;

use memcore::settings::{self, Transport};
use memcore::{Environment, Layout, Settings};
use memworker::remote::{Remote, Reply, Request, Service, ServiceFailure};

pub struct Network;

impl Remote for Network {
    fn ask(&self, request: &Request, settings: &Settings, environment: &Environment) -> Reply {
        providers::ask(request, settings, environment)
    }

    fn connect(
        &self,
        transport: Transport,
        settings: &settings::Service,
        layout: &Layout,
        environment: &Environment,
    ) -> Result<Box<dyn Service>, ServiceFailure> {
        Ok(match transport {
            Transport::Http => Box::new(service::Rest::connect(settings, environment)?),
            Transport::Mcp => Box::new(service::Stdio::connect(settings, layout, environment)?),
        })
    }
}
