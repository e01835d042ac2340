//! Turns a command's outcome into a message and an exit code.

use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::output::printable;

/// 2 is left out, since from a hook it makes Claude Code block the user's action.
#[derive(Clone, Copy, Debug)]
pub enum Status {
    Done = 0,
    Failed = 1,
    Unfinished = 3,
}

pub const MEANINGS: [(Status, &str); 3] = [
    (Status::Done, "Done. Also when a search finds nothing, or the reader closes the pipe"),
    (Status::Failed, "Not done: an unknown command, scope or id, another error, or a no to a question"),
    (
        Status::Unfinished,
        "Some work is left: a job failed, the team's service is down, a purge is held up, or `migrate` could not change a file",
    ),
];

/// An error with an exit code of its own. Any other is `Failed`.
#[derive(Debug)]
struct Stop(Status, String);

impl Status {
    pub fn because(self, message: String) -> anyhow::Error {
        anyhow::Error::msg(Stop(self, message))
    }
}

pub fn conclude(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else { return Status::Done.into() };
    if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) {
        return Status::Done.into();
    }
    let _ = writeln!(io::stderr(), "claude-memory: {}", printable(&error.to_string()));
    error.downcast_ref().map_or(Status::Failed, |Stop(status, _)| *status).into()
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.1)
    }
}
