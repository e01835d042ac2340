//! Reaches the service as an MCP server that we start, on standard input and output.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::Stdio as Stream;
use std::time::Duration;

use memcore::platform::ProcessGroup;
use memcore::{Environment, Layout, settings};
use memhttp::safe_cause;
use rmcp::model::CallToolRequestParams;
use rmcp::service::{RoleClient, RunningService, ServiceExt};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};
use tokio::runtime::Runtime;
use tokio::time::timeout;

use crate::protocol::{CONVERSATION, Protocol, decode, milliseconds, not_stored};
use crate::{Error, Outgoing, Page, Result, SharedMemory, Stored, content_hash};

/// The time that the server gets to close its database, once its input has ended.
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
    pub fn connect(settings: &settings::Service, layout: &Layout, environment: &Environment) -> Result<Self> {
        let fix = "Set it to what starts the server, such as `memory server`.";
        let line = settings
            .server_command
            .as_ref()
            .ok_or_else(|| Error::new("service.server_command is not set", fix))?;
        let folder = settings.working_dir.as_ref().map_or(layout.data(), |folder| folder.expand(environment));
        // On Windows the system's own search would miss a script such as `npx.cmd`.
        let found = memcore::program::on_path(&line.program, environment)
            .filter(|_| !line.program.contains(std::path::is_separator));
        let mut command = Command::new(found.unwrap_or_else(|| environment.expand_home(&line.program)));
        command.args(&line.arguments).current_dir(folder).stdin(Stream::piped()).stdout(Stream::piped());
        let started = Self::start(command, layout, milliseconds(settings.tool_call_timeout_ms));
        let mut stdio = started.map_err(|error| {
            let advice = "Check service.server_command and service.working_dir.";
            Error::new(format!("cannot start {} ({error})", line.program), advice)
        })?;
        let streams = stdio.server.stdout.take().zip(stdio.server.stdin.take());
        let (output, input) = streams.ok_or_else(|| stdio.ended())?;
        let handshake = ().serve((output.take(u64::from(settings.max_reply_megabytes) << 20), input));
        let limit = milliseconds(settings.connection_timeout_ms);
        let connected = stdio.wait_for(handshake, limit, "connection_timeout_ms")?;
        stdio.client = Some(connected.map_err(|_| stdio.ended())?);
        Ok(stdio)
    }

    fn start(mut command: Command, layout: &Layout, timeout: Duration) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let group = ProcessGroup::start()?;
        let errors = tempfile::tempfile_in(layout.data())?;
        group.prepare(command.as_std_mut()).stderr(errors.try_clone()?);
        let server = runtime.block_on(async { command.spawn() })?;
        server.id().into_iter().for_each(|id| group.adopt(id));
        Ok(Self { client: None, server, errors, timeout, runtime, _group: group })
    }

    /// Runs an exchange to its end. `key` names the setting that `limit` comes from.
    fn wait_for<T>(&self, exchange: impl Future<Output = T>, limit: Duration, key: &str) -> Result<T> {
        self.runtime.block_on(async { timeout(limit, exchange).await }).map_err(|_| {
            Error::new(
                "the server command did not answer in time",
                format!("If it is only slow, raise service.{key}."),
            )
        })
    }

    /// Calls a tool, and has `read` make sense of its text. The service marks only some failures as such, so any
    /// text for which `read` returns `None` counts as one.
    fn call<T>(&self, tool: &'static str, arguments: Value, read: impl Fn(&str) -> Option<T>) -> Result<T> {
        let client = self.client.as_ref().ok_or_else(|| self.ended())?;
        let request = CallToolRequestParams::new(tool).with_arguments(rmcp::model::object(arguments));
        let text: String =
            match self.wait_for(client.call_tool(request), self.timeout, "tool_call_timeout_ms")? {
                Ok(result) => result.content.iter().filter_map(|part| Some(&*part.as_text()?.text)).collect(),
                Err(rmcp::ServiceError::McpError(error)) => error.message.into_owned(),
                Err(_) => return Err(self.ended()),
            };
        let failed = || format!("the server's {tool} failed ({})", safe_cause(&text));
        read(&text).ok_or_else(|| Error::new(failed(), "See the service's log."))
    }

    /// Reports that the server has ended, with the last line of its standard error.
    fn ended(&self) -> Error {
        let (mut errors, mut tail) = (&self.errors, Vec::new());
        let length = errors.metadata().map_or(0, |file| file.len());
        // Without its last words the message is only less helpful.
        let _ = errors
            .seek(SeekFrom::Start(length.saturating_sub(LAST_ERROR_BYTES)))
            .and_then(|_| errors.take(LAST_ERROR_BYTES).read_to_end(&mut tail));
        let last_words =
            safe_cause(String::from_utf8_lossy(&tail).trim().lines().last().unwrap_or("it gave no reason"));
        let cause = format!(
            "the server command ended, or printed more than service.max_reply_megabytes ({last_words})"
        );
        Error::new(cause, "Run it by hand to see why.")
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
    fn list(&self, tags: &[String], needs_all: bool, page: usize) -> Result<Page> {
        let tag_match = if needs_all { "all" } else { "any" };
        let arguments = json!({"tags": tags, "tag_match": tag_match, "page": page, "page_size": Page::SIZE});
        decode(&self.call("memory_list", arguments, |text| text.parse().ok())?)
    }

    fn search(&self, query: &str, count: usize) -> Result<Vec<SharedMemory>> {
        let read = |text: &str| (!text.starts_with("Error")).then(|| search_results(text));
        self.call("memory_search", json!({"query": query, "limit": count}), read)
    }

    fn store(&self, memory: &Outgoing) -> Result<Stored> {
        let arguments = json!({
            "content": memory.content,
            "metadata": {"tags": memory.tags.join(","), "type": memory.memory_type},
            "conversation_id": CONVERSATION,
            "restore_deleted": memory.restores,
        });
        self.call("memory_store", arguments, |text| {
            let is_stored = text.starts_with("Memory stored") || text.starts_with("Successfully stored");
            if is_stored { Some(Stored::New) } else { not_stored(text) }
        })
    }

    fn delete(&self, hash: &str) -> Result<bool> {
        self.call("memory_delete", json!({"content_hash": hash}), |text| {
            let is_deleted = text.contains("\n\nDeleted ");
            (is_deleted || text.contains("not found") && text.contains(hash)).then_some(is_deleted)
        })
    }

    fn newest(&self) -> Result<Option<Page>> {
        decode(&self.call("memory_list", json!({"store": "all", "page_size": 1}), |text| text.parse().ok())?)
    }

    fn health(&self) -> Result<Value> {
        self.call("memory_health", json!({}), |text| {
            // The tool prints a heading, and then JSON.
            let report = text.find('{').and_then(|start| text[start..].parse().ok());
            report
                .filter(|_| !text.starts_with("Error"))
                .or(text.contains("Unknown tool").then_some(Value::Null))
        })
    }
}

/// Parses the search tool's prose: `1. TEXT`, `   Hash: HASH`, `   Created: TIME [TAGS]`. Only a text that has
/// its hash is taken, so a text that holds such lines cannot pose as another memory.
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
