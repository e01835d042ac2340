//! The background process that hooks start. Its errors go to the log, since nobody is watching.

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
        // Whatever started Claude Code may wait for a pipe or a lock that has reached us through the hook.
        memcore::platform::close_inherited_files();
        // The project's folder may be deleted or unmounted while we wait.
        std::env::set_current_dir("/")?;
        let serve = || memapi::serve(&app.layout, &app.environment);
        let served = serve().inspect_err(|error| {
            if app.layout.data().exists() {
                memcore::log::write(&app.layout, app.environment.now(), format_args!("worker: {error}"));
            }
        });
        if self.wait {
            drop(Lock::wait(&memagents::wake::worker_lock(&app.layout, &app.environment))?);
        }
        Ok(served?)
    }
}
