//! When its storage fails, the service answers "nothing there" with no error. So no such answer is believed
//! until the storage has been found healthy and the answer has come a second time.

use memhttp::safe_cause;
use serde_json::Value;

use crate::{Outgoing, Page, Service, ServiceFailure, SharedMemory, Stored};

/// The service's answers as it gives them.
pub(crate) trait Protocol {
    fn list(&mut self, tags: &[String], needs_all: bool, page: usize) -> Result<Page, ServiceFailure>;
    fn search(&mut self, query: &str, count: usize) -> Result<Vec<SharedMemory>, ServiceFailure>;
    fn store(&mut self, memory: &Outgoing) -> Result<Stored, ServiceFailure>;
    /// Returns whether the memory was found.
    fn delete(&mut self, hash: &str) -> Result<bool, ServiceFailure>;
    /// The service's report on its storage. It is null if the service has no such report.
    fn health(&mut self) -> Result<Value, ServiceFailure>;
    /// The newest memory, whatever its tags and its store. `None` if the key may not ask for that.
    fn newest(&mut self) -> Result<Option<Page>, ServiceFailure>;
}

pub(crate) struct Confirmed<P>(pub P);

impl<P: Protocol> Confirmed<P> {
    fn ask<T>(
        &mut self,
        ask: impl Fn(&mut P) -> Result<T, ServiceFailure>,
        is_nothing: fn(&T) -> bool,
    ) -> Result<T, ServiceFailure> {
        let answer = ask(&mut self.0)?;
        if !is_nothing(&answer) {
            return Ok(answer);
        }
        self.check_storage()?;
        // A short fault, such as a locked database, may have passed before the check.
        ask(&mut self.0)
    }

    fn check_storage(&mut self) -> Result<(), ServiceFailure> {
        let failure = |cause: &str| {
            let cause = safe_cause(cause);
            ServiceFailure(format!("the service cannot read its storage ({cause}). See the service's log."))
        };
        let report = self.0.health()?;
        storage_fault(&report).map_or(Ok(()), |cause| Err(failure(cause)))?;
        // The report only counts rows, which can work when reading them does not.
        let has_memories = report["statistics"]["total_memories"].as_u64().is_some_and(|total| total > 0);
        if has_memories && self.0.newest()?.is_some_and(|page| page.memories.is_empty()) {
            return Err(failure("it counts memories, but lists none"));
        }
        Ok(())
    }
}

impl<P: Protocol> Service for Confirmed<P> {
    fn list(&mut self, tags: &[String], needs_all: bool, page: usize) -> Result<Page, ServiceFailure> {
        self.ask(|service| service.list(tags, needs_all, page), |page| page.memories.is_empty())
    }

    fn search(&mut self, query: &str, count: usize) -> Result<Vec<SharedMemory>, ServiceFailure> {
        self.ask(|service| service.search(query, count), Vec::is_empty)
    }

    fn store(&mut self, memory: &Outgoing) -> Result<Stored, ServiceFailure> {
        self.0.store(memory)
    }

    fn delete(&mut self, hash: &str) -> Result<(), ServiceFailure> {
        self.ask(|service| service.delete(hash), |was_found| !was_found).map(drop)
    }
}

/// The report's overall status says "healthy" for most faults, and each kind of storage has its own place
/// for them. The second half of a hybrid storage is only a copy, so its faults do not count.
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
