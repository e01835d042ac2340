//! Starts the worker, unless one is there to see the spool already.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use memcore::files::Lock;
use memcore::{Environment, Layout};

use crate::Error;

pub(crate) fn wake(layout: &Layout, environment: &Environment) -> Result<(), Error> {
    let lock = Lock::try_take(&layout.worker_lock(&environment.provider_hash()));
    if lock.map_err(memcore::Error::from)?.is_none() {
        return Ok(());
    }
    let program = claude_memory()?;
    let mut command = Command::new(&program);
    // The client waits for any child that keeps its pipes open.
    command.arg("worker").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: `setsid` is async-signal-safe. In a session of its own the worker outlives the terminal.
    #[expect(unsafe_code)]
    unsafe {
        command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?));
    }
    command.spawn().map(drop).map_err(|error| Error::Worker(program, error))
}

/// The one beside this program, since the PATH may have cc-simple-memory's.
pub(crate) fn claude_memory() -> Result<PathBuf, Error> {
    let own_path =
        std::env::current_exe().and_then(|path| path.canonicalize()).map_err(memcore::Error::from)?;
    Ok(own_path.with_file_name("claude-memory"))
}
