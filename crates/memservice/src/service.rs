//! Connects to the service, and checks its empty answers.

use memcore::settings::{self, Transport};
use memcore::{Environment, Layout};
use memhttp::safe_cause;
use serde_json::Value;

use crate::protocol::Protocol;
use crate::rest::Rest;
use crate::stdio::Stdio;
use crate::{Error, Outgoing, Page, Result, SharedMemory, Stored};

pub struct Service {
    pub transport: Transport,
    protocol: Box<dyn Protocol>,
}

impl Service {
    /// Returns once the service has answered. With `protocol = "auto"` it may try both transports.
    pub fn connect(settings: &settings::Service, layout: &Layout, environment: &Environment) -> Result<Self> {
        let open = |transport| {
            let protocol: Box<dyn Protocol> = match transport {
                Transport::Http => Box::new(Rest::connect(settings, environment)?),
                Transport::Mcp => Box::new(Stdio::connect(settings, layout, environment)?),
            };
            Ok(Self { transport, protocol })
        };
        let (first, second) = match (settings.protocol, settings.preferred_protocol) {
            (settings::Protocol::Http, _) => (Transport::Http, None),
            (settings::Protocol::Mcp, _) => (Transport::Mcp, None),
            (_, Transport::Http) => {
                (Transport::Http, settings.server_command.as_ref().and(Some(Transport::Mcp)))
            }
            (_, Transport::Mcp) => (Transport::Mcp, Some(Transport::Http)),
        };
        match (open(first), second.filter(|_| settings.fallback)) {
            (Err(error), Some(second)) => open(second)
                .map_err(|also: Error| Error::new(format!("{error} Also, {}", also.cause), also.fix)),
            (opened, _) => opened,
        }
    }

    /// Lists the memories that have any of the tags, or all of them. Page 1 has the newest `Page::SIZE`.
    pub fn list(&self, tags: &[String], needs_all: bool, page: usize) -> Result<Page> {
        self.confirmed(|| self.protocol.list(tags, needs_all, page), |page| page.memories.is_empty())
    }

    /// Searches by meaning, in all projects.
    pub fn search(&self, query: &str, count: usize) -> Result<Vec<SharedMemory>> {
        self.confirmed(|| self.protocol.search(query, count), Vec::is_empty)
    }

    pub fn store(&self, memory: &Outgoing) -> Result<Stored> {
        self.protocol.store(memory)
    }

    /// Deletes a memory. One that is gone already counts as deleted.
    pub fn delete(&self, hash: &str) -> Result<()> {
        self.confirmed(|| self.protocol.delete(hash), |was_found| !was_found).map(drop)
    }

    /// Believes an empty answer only if the storage is healthy and the answer comes a second time. When its
    /// storage fails, the service answers "nothing there" with no error.
    fn confirmed<T>(&self, ask: impl Fn() -> Result<T>, is_empty: fn(&T) -> bool) -> Result<T> {
        let answer = ask()?;
        if !is_empty(&answer) {
            return Ok(answer);
        }
        let report = self.protocol.health()?;
        // The report only counts rows, which can work when reading them does not.
        let has_memories = report["statistics"]["total_memories"].as_u64().is_some_and(|total| total > 0);
        let cause = match storage_fault(&report) {
            Some(cause) => safe_cause(cause),
            None if has_memories && self.protocol.newest()?.is_some_and(|page| page.memories.is_empty()) => {
                "it counts memories, but lists none".into()
            }
            // A short fault, such as a locked database, may have passed before the check.
            None => return ask(),
        };
        Err(Error::new(format!("the service cannot read its storage ({cause})"), "See the service's log."))
    }
}

/// Finds a fault in a health report. Its overall status says "healthy" for most, and each kind of storage has
/// its own place for them. The second half of a hybrid storage is only a copy, so its faults do not count.
fn storage_fault(report: &Value) -> Option<&str> {
    let (storage, statistics) = (&report["storage"], &report["statistics"]);
    let parts = [&report["validation"], storage, &storage["primary_stats"], statistics, report];
    let is_faulty = |part: &&Value| {
        part["error"].is_string()
            || part["accessible"] == false
            || matches!(part["status"].as_str(), Some("error" | "unhealthy"))
    };
    let part = parts.into_iter().find(is_faulty)?;
    Some(part["error"].as_str().or(part["message"].as_str()).unwrap_or("it gave no reason"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_fault_is_found_wherever_a_kind_of_storage_reports_it() {
        let faulty = [
            json!({"status": "healthy", "storage": {"status": "error", "accessible": false, "error": "cause"}}),
            json!({"status": "healthy", "storage": {"accessible": true, "primary_stats": {"error": "cause"}}}),
            json!({"validation": {"status": "unhealthy", "message": "cause"}, "statistics": {}}),
            json!({"validation": {"status": "healthy"}, "statistics": {"status": "error", "error": "cause"}}),
        ];
        assert!(faulty.iter().all(|report| storage_fault(report) == Some("cause")));
        let sound = [
            json!({"status": "degraded", "storage": {"accessible": true, "missing_embeddings": 2}}),
            json!({"storage": {"accessible": true, "secondary_stats": {"error": "offline"}}}),
            Value::Null,
        ];
        assert!(sound.iter().all(|report| storage_fault(report).is_none()));
    }
}
