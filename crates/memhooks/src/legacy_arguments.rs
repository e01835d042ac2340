//! Accepts the arguments that the replaced tools' scripts took. Each function returns only if there are none.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio, exit};

use memagents::claude_code::Transcripts;
use memagents::claude_code::account::Account;
use memagents::spool::{Event, Marker};
use memagents::{Agent, TranscriptSource, load_recharge, wake};
use memcore::{Environment, Layout, Project, SessionId, Settings, platform};
use serde_json::Value;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Core(#[from] memcore::Error),
    #[error(transparent)]
    Agent(#[from] memagents::Error),
    #[error("usage: {0}. With no arguments it reads a hook's JSON from standard input.")]
    Usage(&'static str),
    #[error("there is no transcript at {0}. Give a .jsonl file from Claude Code's projects folder.")]
    NoTranscript(PathBuf),
}

/// The replaced tools knew no other agent.
const AGENT: Agent = Agent::ClaudeCode;

struct Call {
    name: &'static str,
    arguments: Vec<OsString>,
    layout: Layout,
    environment: Environment,
}

/// `recharge-inject SESSION` prints the session's memory. Like `inject.sh`, it exits 0 on bad input.
pub fn recharge_inject() {
    if has_arguments() {
        run_and_exit("recharge-inject", 0, inject);
    }
}

/// `capture-learnings SESSION TRANSCRIPT` returns once the session's memory is written. Like `extract.sh`,
/// it exits 1 on bad input and 0 when the model fails.
pub fn capture_learnings() {
    if has_arguments() {
        run_and_exit("capture-learnings", 1, capture);
    }
}

/// `gc-memory [--dry-run] [DIR]` is `claude-memory gc`.
pub fn gc_memory() {
    if has_arguments() || has_no_client() {
        run_and_exit("gc-memory", 1, |call| {
            let program = wake::claude_memory()?;
            let error = platform::exec(Command::new(&program).arg("gc").args(&call.arguments));
            Err(memagents::Error::NoWorker(program, error).into())
        });
    }
}

fn has_arguments() -> bool {
    std::env::args_os().len() > 1
}

/// Tells whether no client runs this. It would give a pipe, where cron and the Bash tool give `/dev/null`.
fn has_no_client() -> bool {
    io::stdin().is_terminal()
        || std::env::var_os("CLAUDE_PROJECT_DIR").is_none() && platform::stdin_is_device()
}

fn run_and_exit(name: &'static str, on_error: i32, act: fn(&Call) -> Result<(), Error>) -> ! {
    let environment: Environment = std::env::vars_os().collect();
    if environment.hooks_disabled() {
        exit(0);
    }
    let arguments = std::env::args_os().skip(1).collect();
    let layout = Layout::from_environment(&environment).map_err(Error::from);
    match layout.and_then(|layout| act(&Call { name, arguments, layout, environment })) {
        Ok(()) => exit(0),
        Err(error) => {
            print_error(name, error);
            exit(on_error)
        }
    }
}

fn inject(call: &Call) -> Result<(), Error> {
    let [session] = call.arguments.as_slice() else { return Err(Error::Usage("recharge-inject [SESSION]")) };
    let session = session_id(session)?;
    let transcript = Transcripts.find(&session, &call.layout);
    let project = call.project_of(transcript.as_deref());
    let transcript = transcript.as_deref().map(|path| (AGENT, path));
    let recharge = load_recharge(&session, transcript, &call.layout, |error| print_error(call.name, error));
    let max_tokens = call.settings(&project).session_memory.max_tokens;
    let _ = io::stdout().write_all(recharge.render(&project.directory, max_tokens).as_bytes());
    Ok(())
}

fn capture(call: &Call) -> Result<(), Error> {
    let [session, path] = call.arguments.as_slice() else {
        return Err(Error::Usage("capture-learnings [SESSION TRANSCRIPT]"));
    };
    let Call { layout, environment, .. } = call;
    let session = session_id(session)?;
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let transcript = Transcripts.checked_path(&path, layout)?;
    if !transcript.is_file() {
        return Err(Error::NoTranscript(path));
    }
    let project = call.project_of(Some(&transcript));
    // A marker would opt the named session out, though the variable may speak for another.
    if environment.session_opted_out() || call.settings(&project).excludes(&project, environment) {
        print_error(call.name, "nothing was stored: CLAUDE_SKIP_SESSION_LEARNINGS or [privacy] forbids it.");
        return Ok(());
    }
    let account = Account::assumed(&project, layout, environment);
    let transcript = (AGENT, transcript);
    let marker = Marker::new(Event::Compacting, session, transcript, account, project, environment);
    marker.post(layout).map_err(memcore::Error::from)?;

    let program = wake::claude_memory()?;
    let mut command = Command::new(&program);
    command.args(["recharge", marker.session.as_str(), "--json", "--project"]).arg(&marker.project.directory);
    // With its own id, `recharge` would take the notes as shown to Claude.
    command.env_remove("CLAUDE_CODE_SESSION_ID").stdin(Stdio::null()).stderr(Stdio::inherit());
    let output = command.output().map_err(|error| memagents::Error::NoWorker(program, error))?;
    let result: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    for problem in result["problems"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        print_error(call.name, problem);
    }
    // Learning from the session is due too, and need not be waited for.
    Ok(wake::worker(layout, environment).map(drop)?)
}

impl Call {
    /// Finds the project in which the session ran, which need not be where the caller is.
    fn project_of(&self, transcript: Option<&Path>) -> Project {
        let started_in = transcript.and_then(|path| Some(Transcripts.header(path)?.cwd));
        let directory = started_in
            .filter(|directory| directory.is_dir())
            .or_else(|| self.environment.path("CLAUDE_PROJECT_DIR"))
            .unwrap_or_else(|| PathBuf::from("."));
        Project::resolve(&directory, &self.layout, &self.environment)
    }

    fn settings(&self, project: &Project) -> Settings {
        Settings::read(&self.layout, Some(project), &self.environment)
    }
}

/// Parses a session id. The scripts took lower case only.
fn session_id(argument: &OsString) -> Result<SessionId, Error> {
    let text = argument.to_string_lossy();
    let session: SessionId = text.parse()?;
    if session.as_str() == text { Ok(session) } else { Err(memcore::Error::BadSessionId(text.into()).into()) }
}

fn print_error(name: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{name}: {message}");
}
