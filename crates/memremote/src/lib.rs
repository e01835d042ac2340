//! The protocols behind `memworker::remote`. No hook links this crate.

mod http;
mod providers;
mod service;

use memcore::settings::{self, Transport};
use memcore::{Environment, Layout, Settings};
use memworker::remote::{Remote, Reply, Request, Service, ServiceFailure};

use crate::service::{Confirmed, Rest, Stdio};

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
            Transport::Http => Box::new(Confirmed(Rest::connect(settings, environment)?)),
            Transport::Mcp => Box::new(Confirmed(Stdio::connect(settings, layout, environment)?)),
        })
    }
}
