//! Starts the worker, unless one is there to see the spool already.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::files::Lock;
use crate::{Environment, Error, Layout, Result, client_process};

/// A caller that lives on should wait for the child.
pub fn worker(layout: &Layout, environment: &Environment) -> Result<Option<Child>> {
    if Lock::try_take(&layout.worker_lock(&environment.provider_hash()))?.is_none() {
        return Ok(None);
    }
    let program = claude_memory()?;
    let mut command = Command::new(&program);
    // The client may have exited by the time that the worker looks for it.
    command.envs(client_process::program(environment).map(|path| (client_process::PROGRAM_VARIABLE, path)));
    // The client waits for any child that keeps its pipes open.
    command.arg("worker").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: `setsid` is async-signal-safe. In a session of its own the worker outlives the terminal.
    #[expect(unsafe_code)]
    unsafe {
        command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?));
    }
    command.spawn().map(Some).map_err(|error| Error::NoWorker(program, error))
}

/// The one beside this program, since the PATH may have cc-simple-memory's.
pub fn claude_memory() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.canonicalize()?.with_file_name("claude-memory"))
}
