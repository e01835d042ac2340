//! The background process that hooks start. Its errors go to the log, since nobody is watching.

use std::os::fd::{FromRawFd, OwnedFd, RawFd};

use anyhow::Result;
use clap::Args;
use memcore::files::Lock;

use crate::app::App;

#[derive(Args)]
pub struct Worker {
    /// If a worker is running, wait for it to finish instead of leaving the work to it
    #[arg(long)]
    wait: bool,
}

impl Worker {
    pub fn run(self, app: &App) -> Result<()> {
        close_inherited_files();
        // The project's folder may be deleted or unmounted while we wait.
        std::env::set_current_dir("/")?;
        let serve = || memapi::serve(&app.layout, &app.environment);
        let served = serve().inspect_err(|error| {
            if app.layout.data().exists() {
                memcore::log::write(&app.layout, app.environment.now(), format_args!("worker: {error}"));
            }
        });
        if self.wait {
            drop(Lock::wait(&app.layout.worker_lock(&app.environment.provider_hash()))?);
        }
        Ok(served?)
    }
}

/// Whatever started Claude Code may wait for a pipe or a lock that has reached us through it and the hook.
fn close_inherited_files() {
    let listed = memcore::files::list("/dev/fd".as_ref()).unwrap_or_default();
    // The listing had a descriptor of its own, which is closed by now.
    for path in listed.iter().filter(|path| path.symlink_metadata().is_ok()) {
        if let Some(number @ 3..) = path.file_name().and_then(|name| name.to_str()?.parse::<RawFd>().ok()) {
            // SAFETY: it is open, and nothing owns it: this process has one thread and has opened nothing yet.
            #[expect(unsafe_code)]
            drop(unsafe { OwnedFd::from_raw_fd(number) });
        }
    }
}
