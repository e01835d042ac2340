//! What the system tells about the Claude Code process that runs us, which `CLAUDE_PID` names.

use std::path::PathBuf;

use crate::Environment;

/// Without the program's name. `None` outside a session, and where the system does not tell.
pub fn arguments(environment: &Environment) -> Option<Vec<String>> {
    let line = std::fs::read(folder(environment)?.join("cmdline")).ok()?;
    Some(String::from_utf8_lossy(&line).split_terminator('\0').skip(1).map(str::to_owned).collect())
}

/// Where the session started. Hooks are told, and the Bash tool's commands are not.
pub(crate) fn directory(environment: &Environment) -> Option<PathBuf> {
    let named = environment.path("CLAUDE_PROJECT_DIR");
    named.or_else(|| Some(folder(environment)?.join("cwd")))?.canonicalize().ok()
}

fn folder(environment: &Environment) -> Option<PathBuf> {
    let id: u32 = environment.text("CLAUDE_PID")?.parse().ok()?;
    Some(format!("/proc/{id}").into())
}
