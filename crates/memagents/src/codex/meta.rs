//! Reads the record that opens a rollout, which hooks need too.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::jsonl::{self, string};

/// The record has the model's instructions and tools in it.
const MAX_BYTES: u64 = 4 << 20;

/// Returns the two folders in which Codex keeps rollouts. Either may be a link to another disk.
pub fn folders(home: &Path) -> [PathBuf; 2] {
    [home.join("sessions"), home.join("archived_sessions")]
}

pub fn read(rollout: impl Read) -> Option<Value> {
    let mut line = Vec::new();
    BufReader::new(rollout.take(MAX_BYTES)).read_until(b'\n', &mut line).ok()?;
    let mut record = jsonl::parse(&line).filter(Value::is_object)?;
    // Until September 2025 a record had no envelope.
    Some(record.get_mut("payload").map(Value::take).unwrap_or(record))
}

/// Tells whether a person was at the session, as opposed to `codex exec`, an SDK, an automation or another agent.
pub fn is_attended(meta: &Value) -> bool {
    let originator = string(&meta["originator"]);
    !is_subagent(meta)
        && !matches!(string(&meta["source"]), "exec" | "mcp")
        && matches!(string(&meta["thread_source"]), "" | "user")
        && !["_exec", "sdk", "Claude"].iter().any(|name| originator.contains(name))
}

/// Tells whether Codex started the session itself, for a part of a task, a review or its own upkeep.
pub fn is_subagent(meta: &Value) -> bool {
    ["subagent", "internal"].iter().any(|kind| !meta["source"][kind].is_null())
        || string(&meta["thread_source"]) == "subagent"
}
