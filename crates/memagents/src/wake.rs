//! Starts the worker, unless one is already running for this account.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use memcore::files::Lock;
use memcore::{Environment, Layout, client_process, platform};

use crate::claude_code::account::worker_id;
use crate::{Error, Result};

/// Returns the file that is locked for as long as the worker of this environment's account runs.
pub fn worker_lock(layout: &Layout, environment: &Environment) -> PathBuf {
    layout.lock(&format!("worker-{}", worker_id(environment)))
}

/// Starts a worker if none runs. A caller that keeps running should wait for the returned child.
pub fn worker(layout: &Layout, environment: &Environment) -> Result<Option<Child>> {
    if Lock::try_take(&worker_lock(layout, environment))?.is_none() {
        return Ok(None);
    }
    let program = claude_memory()?;
    let mut command = Command::new(&program);
    // The client may have exited by the time that the worker looks for it.
    command.envs(client_process::program(environment).map(|path| (client_process::PROGRAM_VARIABLE, path)));
    // The client waits for any child that keeps its pipes open.
    command.arg("worker").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    platform::detach(&mut command).spawn().map(Some).map_err(|error| Error::NoWorker(program, error))
}

/// Returns the `claude-memory` beside this program. The one on the PATH may be cc-simple-memory's.
pub fn claude_memory() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.canonicalize()?.with_file_name("claude-memory"))
}
