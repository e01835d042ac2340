//! Asks the model through a nested `claude -p`, on the session's own account.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use memagents::claude_code::account::{MANAGED_BY_HOST, Route};
use memcore::{Environment, client_process, files, platform, program};
use serde_json::{Value, json};

use crate::model::{Model, Reply};
use crate::{Error, Price, Request, client_result};

/// Safe mode keeps CLAUDE.md, memory and hooks out. `--bare` would too, but ignores subscription logins.
pub const SAFE_MODE: &str = "--safe-mode";
/// These keep CLAUDE.md, rules and memory out. Hooks and MCP servers are off in any case.
const INSTEAD_OF_SAFE_MODE: [(&str, &str); 2] =
    [("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1"), ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")];
const ISOLATION_FLAGS: [&str; 10] = [
    "-p",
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
const SET_VARIABLES: [(&str, &str); 6] = [
    ("MEMCORE_DISABLE", "1"),
    // Otherwise `@path` in a transcript makes the client send that file.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_REFUSAL_RETRY", "1"),
    ("CLAUDE_CODE_MAX_RETRIES", "2"),
    ("DISABLE_PROMPT_CACHING", "1"),
    ("MAX_THINKING_TOKENS", "0"),
];
/// These describe the session that woke us, or override our flags.
const REMOVED_VARIABLES: [&str; 12] = [
    MANAGED_BY_HOST,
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

pub(crate) struct Client<'a> {
    pub environment: &'a Environment,
    /// The call runs in our own folder, out of reach of any project's settings, unless its account needs them.
    pub folder: PathBuf,
    pub route: Route,
}

impl Model for Client<'_> {
    fn ask(&self, request: &Request) -> Reply {
        let Some(program) = find_client(self.environment) else {
            return Reply::from(Error::NoClient("it was not found".into()));
        };
        self.run(&program, request).unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::TimedOut => Reply {
                usd: Price::listed(request).of_unfinished(request),
                ..Error::Timeout(request.timeout.as_secs()).into()
            },
            _ => Reply::from(Error::NoClient(format!("{}: {error}", program.display()))),
        })
    }

    fn account(&self) -> String {
        self.route.fingerprint.clone()
    }
}

impl Client<'_> {
    fn run(&self, program: &Path, request: &Request) -> io::Result<Reply> {
        let file = (!platform::TAKES_LONG_ARGUMENTS).then(|| self.prompt_file(request)).transpose()?;
        let call = |command: &mut Command| {
            match &file {
                Some(file) => command.arg("--system-prompt-file").arg(file),
                None => command.args(["--system-prompt", &request.system_prompt]),
            };
            program::run(command, request.input.as_bytes(), &self.folder, request.timeout)
        };
        let mut ended = call(self.command(program, request).arg(SAFE_MODE))?;
        // An older client refuses the flag before it sends anything, so this costs no second call.
        if !ended.succeeded && ended.errors.contains(&format!("unknown option '{SAFE_MODE}'")) {
            ended = call(self.command(program, request).envs(INSTEAD_OF_SAFE_MODE))?;
        }
        Ok(client_result::interpret(request, ended.succeeded, &ended.output, &ended.errors))
    }

    /// Writes the system prompt to a file that is named after it, so that calls with other prompts do not clash.
    fn prompt_file(&self, request: &Request) -> io::Result<PathBuf> {
        let name = format!("cache/prompts/{}.txt", memcore::text::fingerprint(&request.system_prompt));
        let file = files::under(&self.folder, &name);
        files::update_cache(&file, request.system_prompt.as_bytes()).map(|()| file)
    }

    fn command(&self, program: &Path, request: &Request) -> Command {
        let mut command = Command::new(program);
        command
            .args(ISOLATION_FLAGS)
            .args(["--model", &request.model])
            .args(["--effort", request.effort()])
            .args(["--max-budget-usd", &request.max_usd.to_string()])
            .args(["--json-schema", &request.schema])
            .args(["--settings", &self.settings().to_string()])
            .envs(SET_VARIABLES)
            .current_dir(self.route.directory.as_ref().unwrap_or(&self.folder));
        for name in REMOVED_VARIABLES {
            command.env_remove(name);
        }
        command
    }

    /// Overrides the settings whose values survive safe mode and would change the answer's form.
    fn settings(&self) -> Value {
        let mut settings = json!({
            "disableAllHooks": true, "verbose": false, "viewMode": "default", "outputStyle": "default", "language": "",
        });
        if self.route.without_api_key {
            settings["env"] = json!({"ANTHROPIC_API_KEY": ""});
        }
        settings
    }
}

pub fn find_client(environment: &Environment) -> Option<PathBuf> {
    let in_home =
        || environment.home().map(|home| files::under(&home, &platform::program_file(".local/bin/claude")));
    environment
        .path("CLAUDE_BIN")
        .or_else(|| program::on_path("claude", environment))
        .or_else(|| in_home().filter(|path| program::is_program(path)))
        .or_else(|| client_process::program(environment))
        .map(behind_npm_script)
}

/// On Windows, npm puts `claude.cmd` on the PATH. The program that it starts takes our JSON with no shell between.
fn behind_npm_script(found: PathBuf) -> PathBuf {
    let is_script = found.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("cmd"));
    let program = found.with_file_name("node_modules/@anthropic-ai/claude-code/bin/claude.exe");
    if is_script && program.is_file() { program } else { found }
}

/// Lists the flags of a call that have no substitute, as far as `claude --help` lists them.
pub fn required_flags() -> impl Iterator<Item = &'static str> {
    let fixed = ISOLATION_FLAGS.into_iter().filter(|flag| flag.starts_with("--") && *flag != "--max-turns");
    fixed.chain(["--model", "--effort", "--max-budget-usd", "--system-prompt", "--json-schema", "--settings"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn npms_script_is_passed_over_only_when_its_program_is_there() {
        let folder = tempfile::tempdir().unwrap();
        let (script, other) = (folder.path().join("claude.CMD"), folder.path().join("claude"));
        assert_eq!(behind_npm_script(script.clone()), script);
        let program = folder.path().join("node_modules/@anthropic-ai/claude-code/bin/claude.exe");
        files::replace_cache(&program, b"").unwrap();
        assert_eq!([script, other.clone()].map(behind_npm_script), [program, other]);
    }
}
