//! Describes the Claude Code process that runs us, which `CLAUDE_PID` names. Each function returns `None`
//! outside a session, or if the system does not answer.

use std::path::{Path, PathBuf};

use crate::Environment;
use crate::platform::{self, ProcessInfo, process_info};

/// Holds the client's path. The client sets it for the Bash tool's commands, but not for hooks.
pub const PROGRAM_VARIABLE: &str = "CLAUDE_CODE_EXECPATH";

/// Returns the client's arguments, without the program's name.
pub fn arguments(environment: &Environment) -> Option<Vec<String>> {
    let line = process_info(id(environment)?, ProcessInfo::Arguments)?;
    Some(String::from_utf8_lossy(&line).split_terminator('\0').skip(1).map(str::to_owned).collect())
}

/// Returns the variables that the client was started with, including those that it hides from hooks.
pub fn environment(environment: &Environment) -> Option<Environment> {
    let variables = process_info(id(environment)?, ProcessInfo::Variables)?;
    (!variables.is_empty()).then(|| Environment::from_pairs(&variables))
}

/// Finds the client's own binary, for hosts that put none on the PATH.
pub fn program(environment: &Environment) -> Option<PathBuf> {
    let running = || Some(platform::os_str(&process_info(id(environment)?, ProcessInfo::Program)?).into());
    [running(), environment.path(PROGRAM_VARIABLE)].into_iter().flatten().find(|path| is_client(path))
}

/// Returns the directory in which the session started. Only hooks get it in a variable.
pub(crate) fn directory(environment: &Environment) -> Option<PathBuf> {
    let named = environment.path("CLAUDE_PROJECT_DIR");
    named.map_or_else(
        || platform::process_directory(id(environment)?),
        |named| crate::files::real_path(&named).ok(),
    )
}

fn id(environment: &Environment) -> Option<u32> {
    environment.text("CLAUDE_PID")?.parse().ok()
}

/// Tells whether a program is the client. An older client runs in `node`, and a process id may be reused.
fn is_client(path: &Path) -> bool {
    let is_named = path.file_stem().is_some_and(|name| name == "claude")
        || path.parent().is_some_and(|folder| folder.ends_with("claude/versions"));
    is_named && path.is_absolute() && path.is_file()
}
