//! Runs a plugin's hooks as the client would, in a throwaway home where no model can be called.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use memagents::spool;
use memcore::files::{self, Lock, TextFile};
use memcore::{Environment, Layout, program, text};
use serde::Deserialize;
use serde_json::json;

use crate::{Error, Result};

const SESSION: &str = "00000000-0000-4000-8000-000000000001";
const WORDS: &str = "Always run the linter before a commit.";
const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_CAUSE_CHARS: usize = 400;

pub struct Trial {
    pub runs: usize,
    pub faults: Vec<String>,
}

#[derive(Deserialize)]
struct Manifest {
    hooks: BTreeMap<String, Vec<Group>>,
}

#[derive(Deserialize)]
struct Group {
    #[serde(default)]
    matcher: String,
    hooks: Vec<Hook>,
}

#[derive(Deserialize)]
struct Hook {
    command: String,
}

struct Stage {
    home: PathBuf,
    layout: Layout,
    transcript: PathBuf,
    variables: Vec<(&'static str, PathBuf)>,
}

/// Fails when the plugin as a whole cannot run, as when it is not built yet.
pub fn try_hooks(root: &Path, data: &Path, environment: &Environment) -> Result<Trial> {
    let folder = tempfile::Builder::new().prefix("memcore-doctor-").tempdir()?;
    let stage = Stage::new(folder.path().canonicalize()?, root, data, environment)?;
    // While this is held, the hooks take it that a worker is running, and start none.
    let _presence = Lock::wait(&memagents::wake::worker_lock(&stage.layout, &Environment::default()))?;

    // A hook with no binary would start a build, where the command only says how things stand.
    let version = stage.run(Command::new(root.join("bin/claude-memory")).arg("--version"), "");
    let version = version.map_err(|cause| Error::Refused(format!("the plugin cannot run: {cause}")))?;
    let mut trial = Trial { runs: 0, faults: Vec::new() };
    if version.split_whitespace().last() != Some(env!("CARGO_PKG_VERSION")) {
        trial.faults.push(format!("the plugin has {}, unlike this command", text::one_line(&version)));
    }

    let path = root.join("hooks/hooks.json");
    let manifest: Manifest = serde_json::from_str(&TextFile::read_text(&path)?)
        .map_err(|error| Error::Refused(format!("{} cannot be read: {error}", path.display())))?;
    for (event, groups) in &manifest.hooks {
        for (group, hook) in groups.iter().flat_map(|group| group.hooks.iter().map(move |hook| (group, hook)))
        {
            let program =
                PathBuf::from(hook.command.replace("${CLAUDE_PLUGIN_ROOT}", &root.to_string_lossy()));
            let name = program.file_name().unwrap_or_default().to_string_lossy();
            let source = group.matcher.split('|').next().unwrap_or_default();
            let fault = stage.try_hook(&program, &name, event, source).err();
            trial.runs += 1;
            trial.faults.extend(fault.map(|fault| format!("{name} on {event}: {fault}")));
        }
    }
    Ok(trial)
}

impl Stage {
    fn new(home: PathBuf, root: &Path, data: &Path, environment: &Environment) -> Result<Self> {
        let variables = vec![
            ("HOME", home.clone()),
            ("CLAUDE_PROJECT_DIR", home.clone()),
            ("CLAUDE_PLUGIN_ROOT", root.to_owned()),
            ("CLAUDE_PLUGIN_DATA", data.to_owned()),
            ("CLAUDE_BIN", home.join("no-client")),
            ("PATH", environment.path("PATH").unwrap_or_default()),
            (
                "CARGO_HOME",
                environment.path("CARGO_HOME").unwrap_or_else(|| environment.expand_home("~/.cargo")),
            ),
        ];
        let layout = Layout::from_environment(&variables.iter().cloned().collect())?;
        let transcript = layout.projects().join(format!("trial/{SESSION}.jsonl"));
        let record = json!({
            "type": "user", "uuid": SESSION, "sessionId": SESSION, "cwd": home.to_string_lossy(),
            "timestamp": environment.now(), "origin": {"kind": "human"},
            "message": {"role": "user", "content": WORDS},
        });
        files::replace_cache(&transcript, format!("{record}\n").as_bytes())?;
        Ok(Self { home, layout, transcript, variables })
    }

    /// A hook exits with 0 whatever happens, so it is judged by what it printed, left and logged.
    fn try_hook(&self, program: &Path, name: &str, event: &str, source: &str) -> Result<(), String> {
        let input = json!({
            "session_id": SESSION, "transcript_path": self.transcript.to_string_lossy(),
            "hook_event_name": event, "source": source, "prompt": WORDS, "error": "Exit code 1",
            "expansion_type": "slash_command", "command_source": "plugin",
            "command_name": "memcore:remember", "command_args": WORDS,
        });
        let _ = (fs_err::remove_dir_all(self.layout.spool()), fs_err::remove_file(self.layout.log()));
        let output = self.run(&mut Command::new(program), &format!("{input}\n"))?;
        let logged = fs_err::read_to_string(self.layout.log()).unwrap_or_default();
        match name {
            _ if !logged.is_empty() => Err(brief(&logged)),
            "session-start" if !output.contains("additionalContext") => Err("it gave Claude nothing".into()),
            "recharge-inject" if !output.contains(WORDS) => {
                Err("it did not give back the user's words".into())
            }
            "slash-command" if !output.contains(WORDS) => Err("it did not save an entry".into()),
            "extract-learnings" | "capture-learnings" if spool::is_empty(&self.layout) => {
                Err("it left nothing for the worker".into())
            }
            _ => Ok(()),
        }
    }

    fn run(&self, command: &mut Command, input: &str) -> Result<String, String> {
        command.env_clear().envs(self.variables.iter().cloned()).current_dir(&self.home);
        let ended = program::run(command, input.as_bytes(), &self.home, TIMEOUT)
            .map_err(|error| error.to_string())?;
        match ended.errors.trim() {
            _ if ended.succeeded => Ok(ended.output),
            "" => Err("it failed without a message".into()),
            errors => Err(brief(errors)),
        }
    }
}

fn brief(cause: &str) -> String {
    text::short_line(cause, MAX_CAUSE_CHARS)
}
