//! Turns a command's outcome into a message and an exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::output::{printable, runnable};

/// 2 is left out, since from a hook it makes Claude Code block the user's action.
pub const MEANINGS: &str = "  0  Done, even if a search found nothing or the output's pipe was closed
  1  Not done: there was an error, or you answered no to a question
  3  Partly done: a job, a sync, a purge or a migration has work left";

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
    let _ = writeln!(io::stderr(), "claude-memory: {}", printable(runnable(&error)));
    if error.is::<Unfinished>() { 3.into() } else { ExitCode::FAILURE }
}
