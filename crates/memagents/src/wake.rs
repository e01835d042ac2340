//! Starts the worker, unless one is already running for this account.

use std::path::PathBuf;
use std::process::Child;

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
    // The client may have exited by the time that the worker looks for it.
    let client = client_process::program(environment);
    let variable = client.as_ref().map(|path| (client_process::PROGRAM_VARIABLE, path.as_os_str()));
    // The client waits for any child that keeps its pipes open.
    platform::start_detached(&program, "worker", variable).map_err(|error| Error::NoWorker(program, error))
}

/// Returns the `claude-memory` beside this program. The one on the PATH may be cc-simple-memory's.
pub fn claude_memory() -> Result<PathBuf> {
    Ok(memcore::files::real_path(std::env::current_exe()?)?
        .with_file_name(platform::program_file("claude-memory")))
}
