//! Reaches the service by its REST API.

use std::time::Duration;

use memcore::{Environment, settings};
use memhttp::{Response, Server};
use serde_json::{Value, json};

use crate::protocol::{CONVERSATION, Protocol, decode, milliseconds, not_stored};
use crate::{Error, Outgoing, Page, Result, SharedMemory, Stored};

pub(crate) struct Rest {
    server: Server,
    address: String,
    timeout: Duration,
}

impl Rest {
    pub fn connect(settings: &settings::Service, environment: &Environment) -> Result<Self> {
        let settings::Service { endpoint, ca_file, max_reply_megabytes, .. } = settings;
        let timeout = milliseconds(settings.connection_timeout_ms);
        let mut server = Server::new(endpoint, ca_file.as_ref(), timeout, *max_reply_megabytes, environment)
            .map_err(|cause| Error::new(cause.to_string(), "Fix service.ca_file."))?;
        if let Some(key) = &settings.api_key {
            let key = key.reveal(environment).map_err(|name| {
                let cause = format!("service.api_key names the variable {name}, which is not set");
                Error::new(cause, "Set it where Claude Code starts.")
            })?;
            server.headers.push(("authorization", format!("Bearer {key}")));
        }
        let timeout = milliseconds(settings.tool_call_timeout_ms);
        let rest = Self { server, address: endpoint.as_str().into(), timeout };
        let health = rest.server.get("/api/health", &[], milliseconds(settings.health_timeout_ms));
        let health = health.map_err(|error| rest.no_answer(error, "health_timeout_ms"))?;
        decode::<String>(&rest.accepted(health)?["status"])?;
        // The health check takes no key. With a wrong one, `auto` should go on to the other protocol.
        rest.list(&[CONVERSATION.into(), "connection-check".into()], true, 1)?;
        Ok(rest)
    }

    fn answered(&self, response: memhttp::Result<Response>) -> Result<Response> {
        response.map_err(|error| self.no_answer(error, "tool_call_timeout_ms"))
    }

    fn accepted(&self, response: Response) -> Result<Value> {
        if response.status.is_success() { Ok(response.body) } else { Err(self.refusal(&response)) }
    }

    fn refusal(&self, response: &Response) -> Error {
        let advice = match response.status.as_u16() {
            401 | 403 => "Check service.api_key.",
            300..=399 | 404 => "Check service.endpoint.",
            _ => "See the service's log.",
        };
        let cause = self.server.cause(response);
        Error::new(format!("{} answered {}", self.address, cause.trim_end_matches('.')), advice)
    }

    fn no_answer(&self, error: memhttp::Error, timeout_key: &str) -> Error {
        use memhttp::Error::*;
        let advice = match error {
            Certificate(_) => "For a private CA, set service.ca_file.",
            Unreachable(_) | Broken(_) => "Start it, or check service.endpoint.",
            ConnectTimeout => "Check service.endpoint, or raise service.connection_timeout_ms.",
            Timeout => &format!("If it is only slow, raise service.{timeout_key}."),
            TooLarge => "Raise service.max_reply_megabytes.",
        };
        Error::new(format!("cannot use {} ({error})", self.address), advice)
    }
}

impl Protocol for Rest {
    fn list(&self, tags: &[String], needs_all: bool, page: usize) -> Result<Page> {
        let query = [
            ("tag", &*tags.join(",")),
            ("tag_match", if needs_all { "all" } else { "any" }),
            ("page", &page.to_string()),
            ("page_size", &Page::SIZE.to_string()),
        ];
        decode(&self.accepted(self.answered(self.server.get("/api/memories", &query, self.timeout))?)?)
    }

    fn search(&self, query: &str, count: usize) -> Result<Vec<SharedMemory>> {
        let body = json!({"query": query, "n_results": count});
        let reply = self.accepted(self.answered(self.server.post("/api/search", &body, self.timeout))?)?;
        decode::<Vec<Value>>(&reply["results"])?.iter().map(|found| decode(&found["memory"])).collect()
    }

    fn store(&self, memory: &Outgoing) -> Result<Stored> {
        let body = json!({
            "content": memory.content,
            "tags": memory.tags,
            "memory_type": memory.memory_type,
            "conversation_id": CONVERSATION,
            "restore_deleted": memory.restores,
        });
        let response = self.answered(self.server.post("/api/memories", &body, self.timeout))?;
        // A failure to store comes with status 200.
        let stored =
            (response.status.is_success() && response.body["success"] == true).then_some(Stored::New);
        stored.or_else(|| not_stored(&self.server.cause(&response))).ok_or_else(|| self.refusal(&response))
    }

    fn delete(&self, hash: &str) -> Result<bool> {
        let response = self.answered(self.server.delete(&format!("/api/memories/{hash}"), self.timeout))?;
        let is_deleted = response.status.is_success() && response.body["success"] == true;
        if is_deleted || response.status == 404 { Ok(is_deleted) } else { Err(self.refusal(&response)) }
    }

    fn newest(&self) -> Result<Option<Page>> {
        let query = [("store", "all"), ("page", "1"), ("page_size", "1")];
        let response = self.answered(self.server.get("/api/memories", &query, self.timeout))?;
        if response.status == 403 { Ok(None) } else { decode(&self.accepted(response)?) }
    }

    /// Asks for the detailed report, since the plain health check does not look at the storage.
    fn health(&self) -> Result<Value> {
        let response = self.answered(self.server.get("/api/health/detailed", &[], self.timeout))?;
        if response.status == 404 { Ok(Value::Null) } else { self.accepted(response) }
    }
}
