//! Turns a command's outcome into a message and an exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::output::printable;

/// 2 is left out, since from a hook it makes Claude Code block the user's action.
pub const MEANINGS: &str = "  0  Done. Also when a search finds nothing, or the reader closes the pipe
  1  Not done: an unknown command, scope or id, another error, or a no to a question
  3  Some work is left: a job failed, the team's service is down, a purge is held up, or `migrate` could not change a file";

/// The error that exits with 3. Any other exits with 1.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unfinished(pub String);

/// Fails with one line for each cause, if there are any.
pub fn ensure_none(causes: impl IntoIterator<Item: ToString>) -> anyhow::Result<()> {
    let causes: Vec<String> = causes.into_iter().map(|cause| cause.to_string()).collect();
    anyhow::ensure!(causes.is_empty(), "{}", causes.join("\n"));
    Ok(())
}

pub fn conclude(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "claude-memory: {}", printable(&error));
    if error.is::<Unfinished>() { 3.into() } else { ExitCode::FAILURE }
}
