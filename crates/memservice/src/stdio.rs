use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::Command;
use std::time::Duration;

use memcore::platform::ProcessGroup;
use memcore::{Environment, Layout, settings};
use memhttp::safe_cause;
use rmcp::model::CallToolRequestParams;
use rmcp::service::{RoleClient, RunningService, ServiceExt};
use serde_json::{Value, json};
use tokio::process::Child;
use tokio::runtime::Runtime;
use tokio::time::timeout;

use crate::confirmed::Protocol;
use crate::replies::{CONVERSATION, decode, milliseconds, not_stored};
use crate::{Outgoing, Page, ServiceFailure, SharedMemory, Stored, content_hash};
use tokio::io::AsyncReadExt;

/// For the server to close its database once its input has ended.
const GRACE: Duration = Duration::from_secs(2);
const LAST_ERROR_BYTES: u64 = 2_000;
/// Bounds the search for where a result starts.
const MAX_NUMBERED_LINES: usize = 50;

pub(crate) struct Stdio {
    client: Option<RunningService<RoleClient, ()>>,
    server: Child,
    errors: File,
    timeout: Duration,
    runtime: Runtime,
    /// Ends whatever the command has started.
    _group: ProcessGroup,
}

impl Stdio {
    pub fn connect(
        settings: &settings::Service,
        layout: &Layout,
        environment: &Environment,
    ) -> Result<Self, ServiceFailure> {
        let unset = || {
            ServiceFailure("service.server_command is not set. Set it to what starts the server, such as `memory server`.".into())
        };
        let line = settings.server_command.as_ref().ok_or_else(unset)?;
        let mut command = Command::new(environment.expand_home(&line.program));
        command.args(&line.arguments).current_dir(
            settings.working_dir.as_ref().map_or_else(|| layout.data(), |folder| folder.expand(environment)),
        );
        let mut stdio =
            Self::start(command, layout, milliseconds(settings.tool_call_timeout_ms)).map_err(|error| {
                ServiceFailure(format!(
                    "cannot start {} ({error}). Check service.server_command and service.working_dir.",
                    line.program
                ))
            })?;
        let (output, input) =
            stdio.server.stdout.take().zip(stdio.server.stdin.take()).ok_or_else(|| stdio.ended())?;
        let handshake = ().serve((output.take(u64::from(settings.max_reply_megabytes) << 20), input));
        let connected = stdio
            .runtime
            .block_on(async { timeout(milliseconds(settings.connection_timeout_ms), handshake).await });
        stdio.client =
            Some(connected.map_err(|_| too_slow("connection_timeout_ms"))?.map_err(|_| stdio.ended())?);
        Ok(stdio)
    }

    fn start(mut command: Command, layout: &Layout, timeout: Duration) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let group = ProcessGroup::start()?;
        let errors = tempfile::tempfile_in(layout.data())?;
        group
            .admit(&mut command)
            .stdin(std::process::Stdio::piped())
            .stdout(std::process::Stdio::piped())
            .stderr(errors.try_clone()?);
        let server = runtime.block_on(async { tokio::process::Command::from(command).spawn() })?;
        Ok(Self { client: None, server, errors, timeout, runtime, _group: group })
    }

    /// The tool's text, whether or not it tells of a failure: the service marks only some of those.
    fn call(&mut self, tool: &'static str, arguments: Value) -> Result<String, ServiceFailure> {
        let client = self.client.as_ref().ok_or_else(|| self.ended())?;
        let request = CallToolRequestParams::new(tool)
            .with_arguments(arguments.as_object().cloned().unwrap_or_default());
        match self.runtime.block_on(async { timeout(self.timeout, client.call_tool(request)).await }) {
            Err(_) => Err(too_slow("tool_call_timeout_ms")),
            Ok(Err(rmcp::ServiceError::McpError(error))) => Ok(error.message.into_owned()),
            Ok(Err(_)) => Err(self.ended()),
            Ok(Ok(result)) => {
                Ok(result.content.iter().filter_map(|part| Some(part.as_text()?.text.as_str())).collect())
            }
        }
    }

    fn ended(&self) -> ServiceFailure {
        let (mut errors, mut tail) = (&self.errors, Vec::new());
        let length = errors.metadata().map_or(0, |file| file.len());
        // Without its last words the message is only less helpful.
        let _ = errors
            .seek(SeekFrom::Start(length.saturating_sub(LAST_ERROR_BYTES)))
            .and_then(|_| errors.take(LAST_ERROR_BYTES).read_to_end(&mut tail));
        let last_words =
            safe_cause(String::from_utf8_lossy(&tail).trim().lines().last().unwrap_or("it gave no reason"));
        ServiceFailure(format!(
            "the server command ended, or printed more than service.max_reply_megabytes ({last_words}). Run it by hand to see why."
        ))
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        let client = self.client.take();
        let server = &mut self.server;
        // Whatever comes of this, the group ends next.
        self.runtime.block_on(async {
            if let Some(client) = client {
                let _ = timeout(GRACE, client.cancel()).await;
                let _ = timeout(GRACE, server.wait()).await;
            }
            let _ = server.kill().await;
        });
    }
}

impl Protocol for Stdio {
    fn list(&mut self, tags: &[String], needs_all: bool, page: usize) -> Result<Page, ServiceFailure> {
        let arguments = json!({"tags": tags, "tag_match": if needs_all { "all" } else { "any" }, "page": page, "page_size": Page::SIZE});
        let text = self.call("memory_list", arguments)?;
        decode(serde_json::from_str(&text).map_err(|_| refusal("memory_list", &text))?)
    }

    fn search(&mut self, query: &str, count: usize) -> Result<Vec<SharedMemory>, ServiceFailure> {
        let text = self.call("memory_search", json!({"query": query, "limit": count}))?;
        if text.starts_with("Error") {
            Err(refusal("memory_search", &text))
        } else {
            Ok(search_results(&text))
        }
    }

    fn store(&mut self, memory: &Outgoing) -> Result<Stored, ServiceFailure> {
        let arguments = json!({
            "content": memory.content,
            "metadata": {"tags": memory.tags.join(","), "type": memory.memory_type},
            "conversation_id": CONVERSATION,
            "restore_deleted": memory.restores,
        });
        let text = self.call("memory_store", arguments)?;
        let is_stored = text.starts_with("Memory stored") || text.starts_with("Successfully stored");
        is_stored
            .then_some(Stored::New)
            .or_else(|| not_stored(&text))
            .ok_or_else(|| refusal("memory_store", &text))
    }

    fn delete(&mut self, hash: &str) -> Result<bool, ServiceFailure> {
        let text = self.call("memory_delete", json!({"content_hash": hash}))?;
        let is_deleted = text.contains("\n\nDeleted ");
        let is_missing = text.contains("not found") && text.contains(hash);
        if is_deleted || is_missing { Ok(is_deleted) } else { Err(refusal("memory_delete", &text)) }
    }

    fn newest(&mut self) -> Result<Option<Page>, ServiceFailure> {
        let text = self.call("memory_list", json!({"store": "all", "page_size": 1}))?;
        decode(serde_json::from_str(&text).map_err(|_| refusal("memory_list", &text))?)
    }

    /// The tool prints a heading, and then JSON.
    fn health(&mut self) -> Result<Value, ServiceFailure> {
        let text = self.call("memory_health", json!({}))?;
        let report = text.find('{').and_then(|start| serde_json::from_str(&text[start..]).ok());
        report
            .filter(|_| !text.starts_with("Error"))
            .or(text.contains("Unknown tool").then_some(Value::Null))
            .ok_or_else(|| refusal("memory_health", &text))
    }
}

fn too_slow(setting: &str) -> ServiceFailure {
    ServiceFailure(format!(
        "the server command did not answer in time. If it is only slow, raise service.{setting}."
    ))
}

fn refusal(tool: &str, text: &str) -> ServiceFailure {
    ServiceFailure(format!("the server's {tool} failed ({}). See the service's log.", safe_cause(text)))
}

/// This tool answers in prose: `1. TEXT`, `   Hash: HASH`, `   Created: TIME [TAGS]`. Only a text that has its
/// hash is taken, so a text that holds such lines cannot pose as another memory.
fn search_results(prose: &str) -> Vec<SharedMemory> {
    const HASH: &str = "\n   Hash: ";
    let result = |(end, _): (usize, &str)| {
        let (hash, created) = prose[end + HASH.len()..].split_once("\n   Created: ")?;
        let starts = prose[..end].rmatch_indices("\n\n").filter_map(|(at, _)| {
            let (number, content) = prose[at + 2..end].split_once(". ")?;
            number.parse::<u8>().ok().map(|_| content)
        });
        let content = starts.take(MAX_NUMBERED_LINES).find(|content| content_hash(content) == hash)?;
        let about = created.lines().next()?;
        let (time, tags) = about.split_once(" [").unwrap_or((about, ""));
        let tags = tags.rsplit_once(']').map_or("", |(tags, _)| tags).into();
        let created_at = time.into();
        Some(SharedMemory { content: content.into(), tags, created_at, ..SharedMemory::default() })
    };
    prose.match_indices(HASH).take(MAX_NUMBERED_LINES).filter_map(result).collect()
}
