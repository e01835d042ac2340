//! Runs a plugin's hooks as the client would, in a throwaway home where no model can be called.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use memagents::spool;
use memcore::files::{self, Lock, TextFile};
use memcore::{Environment, Layout, platform, program, text};
use serde::Deserialize;
use serde_json::json;

use super::report::Report;

const SESSION: &str = "00000000-0000-4000-8000-000000000001";
const WORDS: &str = "Always run the linter before a commit.";
const RULE: &str = "Build with make.";
const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_CAUSE_CHARS: usize = 400;
const FIX: &str = "Install the plugin again, and run `claude-memory setup --link`.";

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

struct ScratchHome {
    home: PathBuf,
    layout: Layout,
    transcript: PathBuf,
    variables: Vec<(&'static str, PathBuf)>,
}

pub fn check(report: &mut Report, root: &Path, data: &Path, environment: &Environment) {
    match try_all(root, data, environment) {
        Err(error) => {
            report.problem("hooks", error, format!("If memcore is still being built, wait for that. {FIX}"))
        }
        Ok((runs, faults)) if faults.is_empty() => {
            report.ok("hooks", format!("ran {} in a scratch home", text::count(runs, "hook")));
        }
        Ok((_, faults)) => faults.iter().for_each(|fault| report.problem("hooks", fault, FIX)),
    }
}

/// Returns how many hooks ran, and their faults. Fails if the plugin cannot run at all, as before its build.
fn try_all(
    root: &Path,
    data: &Path,
    environment: &Environment,
) -> Result<(usize, Vec<String>), Box<dyn Error>> {
    let folder = tempfile::Builder::new().prefix("memcore-doctor-").tempdir()?;
    let scratch = ScratchHome::new(files::real_path(folder.path())?, root, data, environment)?;
    // While this is held, the hooks take it that a worker is running, and start none.
    let _lock = Lock::wait(&memagents::wake::worker_lock(&scratch.layout, &Environment::default()))?;

    // A hook with no binary would start a build, where the command only says how things stand.
    let version = scratch
        .run(Command::new(root.join(platform::program_file("bin/claude-memory"))).arg("--version"), "");
    let version = version.map_err(|cause| format!("the plugin cannot run: {cause}"))?;
    let (mut runs, mut faults) = (0, Vec::new());
    if version.split_whitespace().last() != Some(env!("CARGO_PKG_VERSION")) {
        faults.push(format!(
            "the plugin has {}, which is not the version of this command",
            text::one_line(&version)
        ));
    }

    let path = root.join("hooks/hooks.json");
    let manifest: Manifest = serde_json::from_str(&TextFile::read_text(&path)?)
        .map_err(|error| format!("{} cannot be read: {error}", path.display()))?;
    for (event, groups) in &manifest.hooks {
        for Group { matcher, hooks } in groups {
            let source = matcher.split('|').next().unwrap_or_default();
            for Hook { command } in hooks {
                let hook = PathBuf::from(command.replace("${CLAUDE_PLUGIN_ROOT}", &root.to_string_lossy()));
                let fault = scratch.try_hook(&hook, event, source).err();
                faults.extend(fault.map(|fault| format!("{} on {event}: {fault}", files::name_of(&hook))));
                runs += 1;
            }
        }
    }
    Ok((runs, faults))
}

impl ScratchHome {
    fn new(home: PathBuf, root: &Path, data: &Path, environment: &Environment) -> memcore::Result<Self> {
        let cargo = environment.path("CARGO_HOME").unwrap_or_else(|| environment.expand_home("~/.cargo"));
        let mut variables = vec![
            (platform::HOME_VARIABLE, home.clone()),
            ("CLAUDE_PROJECT_DIR", home.clone()),
            ("CLAUDE_PLUGIN_ROOT", root.to_owned()),
            ("CLAUDE_PLUGIN_DATA", data.to_owned()),
            ("CLAUDE_BIN", home.join("no-client")),
            ("PATH", environment.path("PATH").unwrap_or_default()),
            ("CARGO_HOME", cargo),
        ];
        variables.extend(
            platform::SYSTEM_VARIABLES.iter().filter_map(|&name| Some((name, environment.path(name)?))),
        );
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

    /// Runs one hook. It exits with 0 whatever happens, so it is judged by what it printed, left and logged.
    fn try_hook(&self, program: &Path, event: &str, source: &str) -> Result<(), String> {
        let mut input = json!({
            "session_id": SESSION, "transcript_path": self.transcript.to_string_lossy(),
            "hook_event_name": event, "source": source, "prompt": WORDS, "error": "Exit code 1",
            "expansion_type": "slash_command", "command_source": "plugin",
            "command_name": "memcore:remember", "command_args": WORDS,
        });
        if event == "PreToolUse" {
            let command = program.with_file_name(platform::program_file("claude-memory"));
            self.run(Command::new(command).args(["remember", RULE, "--before", "cc"]), "")?;
            (input["tool_name"], input["tool_input"]) = (json!("Bash"), json!({"command": "cc"}));
            input["command_name"].take();
        }
        let _ = (fs_err::remove_dir_all(self.layout.spool()), fs_err::remove_file(self.layout.log()));
        let output = self.run(&mut Command::new(program), &format!("{input}\n"))?;
        let logged = fs_err::read_to_string(self.layout.log()).unwrap_or_default();
        match files::name_of(program).trim_end_matches(".exe") {
            _ if !logged.is_empty() => Err(text::short_line(&logged, MAX_CAUSE_CHARS)),
            "session-start" if !output.contains("additionalContext") => Err("it printed no brief".into()),
            "recharge-inject" if !output.contains(WORDS) => {
                Err("it did not give back the user's words".into())
            }
            "slash-command" if !output.contains(WORDS) => Err("it did not save an entry".into()),
            "tool-guard" if event == "PreToolUse" && !output.contains(RULE) => {
                Err("it did not hold a call".into())
            }
            "extract-learnings" | "capture-learnings" if spool::is_empty(&self.layout) => {
                Err("it did not queue the session".into())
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
            errors => Err(text::short_line(errors, MAX_CAUSE_CHARS)),
        }
    }
}
