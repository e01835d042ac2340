use std::time::Duration;

use memcore::{Environment, settings};
use memhttp::{Fault, Response, Server};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::confirmed::Protocol;
use crate::replies::{CONVERSATION, decode, milliseconds, not_stored, unexpected};
use crate::{Outgoing, Page, ServiceFailure, SharedMemory, Stored};

pub(crate) struct Rest {
    server: Server,
    address: String,
    timeout: Duration,
}

#[derive(Deserialize)]
struct Found {
    memory: SharedMemory,
}

impl Rest {
    pub fn connect(settings: &settings::Service, environment: &Environment) -> Result<Self, ServiceFailure> {
        let server = Server::new(
            &settings.endpoint,
            settings.ca_file.as_ref(),
            milliseconds(settings.connection_timeout_ms),
            settings.max_reply_megabytes,
            environment,
        );
        let mut server = server.map_err(|cause| ServiceFailure(format!("{cause}. Mend service.ca_file.")))?;
        if let Some(key) = &settings.api_key {
            let unset = |name| {
                ServiceFailure(format!(
                    "service.api_key names the variable {name}, which is not set. Set it where Claude Code starts."
                ))
            };
            server.add_header("authorization", format!("Bearer {}", key.reveal(environment).map_err(unset)?));
        }
        let mut rest = Self {
            server,
            address: settings.endpoint.as_str().into(),
            timeout: milliseconds(settings.tool_call_timeout_ms),
        };
        let health = rest.server.get("/api/health", &[], milliseconds(settings.health_timeout_ms));
        let health = rest.accepted(health.map_err(|fault| rest.failure(fault, "health_timeout_ms"))?)?;
        health["status"].as_str().ok_or_else(unexpected)?;
        // The health check takes no key. With a wrong one, `auto` should go on to the other protocol.
        rest.list(&[CONVERSATION.into(), "connection-check".into()], true, 1)?;
        Ok(rest)
    }

    fn answered(&self, response: Result<Response, Fault>) -> Result<Response, ServiceFailure> {
        response.map_err(|fault| self.failure(fault, "tool_call_timeout_ms"))
    }

    fn accepted(&self, response: Response) -> Result<Value, ServiceFailure> {
        if response.is_success() { Ok(response.body) } else { Err(self.refusal(&response)) }
    }

    fn refusal(&self, response: &Response) -> ServiceFailure {
        let next = match response.status {
            401 | 403 => "Check service.api_key.",
            300..=399 | 404 => "Check service.endpoint.",
            _ => "See the service's log.",
        };
        ServiceFailure(format!(
            "{} answered {}. {next}",
            self.address,
            self.server.cause(response).trim_end_matches('.')
        ))
    }

    fn failure(&self, fault: Fault, timeout: &str) -> ServiceFailure {
        let (cause, next) = match fault {
            Fault::Unreachable(cause) if cause.contains("certificate") => {
                (cause, "For a private CA, set service.ca_file.".into())
            }
            Fault::Unreachable(cause) | Fault::Broken(cause) => {
                (cause, "Start it, or check service.endpoint.".into())
            }
            Fault::ConnectTimeout => (
                "connecting timed out".into(),
                "Check service.endpoint, or raise service.connection_timeout_ms.".into(),
            ),
            Fault::Timeout => {
                ("it did not answer in time".into(), format!("If it is only slow, raise service.{timeout}."))
            }
            Fault::TooLarge => ("its reply is too large".into(), "Raise service.max_reply_megabytes.".into()),
        };
        ServiceFailure(format!("cannot use {} ({cause}). {next}", self.address))
    }
}

impl Protocol for Rest {
    fn list(&mut self, tags: &[String], needs_all: bool, page: usize) -> Result<Page, ServiceFailure> {
        let tags = tags.join(",");
        let page = page.to_string();
        let size = Page::SIZE.to_string();
        let query = [
            ("tag", tags.as_str()),
            ("tag_match", if needs_all { "all" } else { "any" }),
            ("page", &page),
            ("page_size", &size),
        ];
        decode(self.accepted(self.answered(self.server.get("/api/memories", &query, self.timeout))?)?)
    }

    fn search(&mut self, query: &str, count: usize) -> Result<Vec<SharedMemory>, ServiceFailure> {
        let response = self.answered(self.server.post(
            "/api/search",
            &json!({"query": query, "n_results": count}),
            self.timeout,
        ))?;
        let found: Vec<Found> = decode(self.accepted(response)?["results"].clone())?;
        Ok(found.into_iter().map(|found| found.memory).collect())
    }

    fn store(&mut self, memory: &Outgoing) -> Result<Stored, ServiceFailure> {
        let body = json!({
            "content": memory.content,
            "tags": memory.tags,
            "memory_type": memory.memory_type,
            "conversation_id": CONVERSATION,
            "restore_deleted": memory.restores,
        });
        let response = self.answered(self.server.post("/api/memories", &body, self.timeout))?;
        // A failure to store comes with status 200.
        let stored = (response.is_success() && response.body["success"] == true).then_some(Stored::New);
        stored.or_else(|| not_stored(&self.server.cause(&response))).ok_or_else(|| self.refusal(&response))
    }

    fn delete(&mut self, hash: &str) -> Result<bool, ServiceFailure> {
        let response = self.answered(self.server.delete(&format!("/api/memories/{hash}"), self.timeout))?;
        let is_deleted = response.is_success() && response.body["success"] == true;
        if is_deleted || response.status == 404 { Ok(is_deleted) } else { Err(self.refusal(&response)) }
    }

    fn newest(&mut self) -> Result<Option<Page>, ServiceFailure> {
        let query = [("store", "all"), ("page", "1"), ("page_size", "1")];
        let response = self.answered(self.server.get("/api/memories", &query, self.timeout))?;
        if response.status == 403 { Ok(None) } else { decode(self.accepted(response)?) }
    }

    /// The plain health check does not look at the storage.
    fn health(&mut self) -> Result<Value, ServiceFailure> {
        let response = self.answered(self.server.get("/api/health/detailed", &[], self.timeout))?;
        if response.status == 404 { Ok(Value::Null) } else { self.accepted(response) }
    }
}
