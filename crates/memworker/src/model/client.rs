//! Asks the model through a nested `claude -p`, on the user's own login.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use memcore::{Environment, Layout};
use rustix::process::{Pid, Signal, kill_process_group};

use super::{Failure, Model, Reply, Request, Task, result};

const MAX_OUTPUT_BYTES: u64 = 16 << 20;
const POLL: Duration = Duration::from_millis(10);

/// Safe mode keeps CLAUDE.md, memory and hooks out. `--bare` would too, but ignores subscription logins.
const ISOLATION_FLAGS: [&str; 11] = [
    "-p",
    "--safe-mode",
    "--tools",
    "",
    "--disable-slash-commands",
    "--strict-mcp-config",
    "--no-session-persistence",
    "--output-format",
    "json",
    "--max-turns",
    "3",
];
/// These settings of the user's survive safe mode, and would change the answer's form.
const NEUTRAL_SETTINGS: &str =
    r#"{"disableAllHooks":true,"verbose":false,"viewMode":"default","outputStyle":"default","language":""}"#;
const SET_VARIABLES: [(&str, &str); 5] = [
    ("MEMCORE_DISABLE", "1"),
    // Otherwise `@path` in a transcript makes the client send that file.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_MAX_RETRIES", "2"),
    ("DISABLE_PROMPT_CACHING", "1"),
    ("MAX_THINKING_TOKENS", "0"),
];
/// These describe the session that woke us, or override our flags.
const REMOVED_VARIABLES: [&str; 11] = [
    "CLAUDECODE",
    "CLAUDE_CODE_EFFORT_LEVEL",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SIMPLE",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PLUGIN_DATA",
    "CLAUDE_PLUGIN_ROOT",
    "CLAUDE_PROJECT_DIR",
];

pub(crate) struct Client {
    environment: Environment,
    /// A folder of ours, so that no project's settings apply to the call.
    directory: PathBuf,
}

impl Model for Client {
    fn ask(&self, request: &Request) -> Reply {
        let failed = |failure| Reply { usd: 0.0, answer: Err(failure) };
        let Some(program) = self.program() else {
            return failed(Failure::NoClient("it was not found".into()));
        };
        self.run(&program, request).unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::TimedOut => failed(Failure::Timeout(request.timeout.as_secs())),
            _ => failed(Failure::NoClient(format!("{}: {error}", program.display()))),
        })
    }
}

impl Client {
    pub fn new(layout: &Layout, environment: &Environment) -> Self {
        Self { environment: environment.clone(), directory: layout.data() }
    }

    fn program(&self) -> Option<PathBuf> {
        let path = self.environment.path("PATH").unwrap_or_default();
        let on_path = std::env::split_paths(&path)
            .filter(|folder| folder.is_absolute())
            .map(|folder| folder.join("claude"));
        let in_home = self.environment.path("HOME").map(|home| home.join(".local/bin/claude"));
        let is_program = |path: &PathBuf| {
            path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
        };
        self.environment.path("CLAUDE_BIN").or_else(|| on_path.chain(in_home).find(is_program))
    }

    /// The streams are nameless files, not pipes: nothing can block on one, or hold one open.
    fn run(&self, program: &Path, request: &Request) -> io::Result<Reply> {
        let stream = || tempfile::tempfile_in(&self.directory);
        let (mut input, output, errors) = (stream()?, stream()?, stream()?);
        input.write_all(request.input.as_bytes())?;
        input.rewind()?;

        let mut command = Command::new(program);
        command
            .args(ISOLATION_FLAGS)
            .args(["--model", &request.model])
            .args(["--effort", if request.task == Task::Learn { "medium" } else { "low" }])
            .args(["--max-budget-usd", &request.max_usd.to_string()])
            .args(["--system-prompt", request.system_prompt])
            .args(["--json-schema", request.schema])
            .args(["--settings", NEUTRAL_SETTINGS])
            .envs(SET_VARIABLES)
            .current_dir(&self.directory)
            .process_group(0)
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);
        for name in REMOVED_VARIABLES {
            command.env_remove(name);
        }
        let succeeded = wait_and_end_group(command.spawn()?, request.timeout)?;
        Ok(result::interpret(succeeded, &read(output)?, &read(errors)?))
    }
}

/// Returns whether the child exited with 0. Whatever it started ends with it.
fn wait_and_end_group(mut child: Child, timeout: Duration) -> io::Result<bool> {
    let started = Instant::now();
    let mut status = child.try_wait();
    while matches!(status, Ok(None)) && started.elapsed() < timeout {
        std::thread::sleep(POLL);
        status = child.try_wait();
    }
    // This fails when the group is already empty, which is the usual case.
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    child.wait()?;
    status?.map(|status| status.success()).ok_or(io::ErrorKind::TimedOut.into())
}

fn read(mut stream: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.rewind()?;
    stream.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
