use anyhow::Result;
use clap::Args;
use meminstall::Removal;

use crate::app::App;
use crate::output::{confirm, printable};

#[derive(Args)]
pub struct Uninstall {
    /// Also delete global memory, session memories, history and memcore's settings
    #[arg(long)]
    purge: bool,
    /// Do not ask before purging
    #[arg(long, short)]
    yes: bool,
}

impl Uninstall {
    pub fn run(self, app: &App) -> Result<()> {
        let doomed = meminstall::purged_paths(&app.layout);
        if self.purge && !self.yes && !doomed.is_empty() {
            let list: String = doomed.iter().map(|path| format!("  {}\n", path.display())).collect();
            confirm(&format!("{list}Delete these for good?"), "nothing was removed")?;
        }
        let removal = meminstall::uninstall(&app.layout, &app.environment, self.purge)?;
        app.print(&removal, |removal| self.lines(app, removal).iter().map(|line| printable(line)).collect())
    }

    fn lines(&self, app: &App, removal: &Removal) -> Vec<String> {
        let removed = (removal.plugins.iter().map(|id| format!("the plugin {id}")))
            .chain(removal.marketplace.then(|| "the marketplace memcore".into()))
            .chain(removal.permissions.iter().map(|rule| format!("the permission {rule}")))
            .chain(removal.paths.iter().map(|path| path.display().to_string()));
        let mut lines: Vec<String> = removed.map(|what| format!("Removed {what}")).collect();
        if lines.is_empty() {
            lines.push("There was nothing to remove.".into());
        }
        lines.push(if self.purge {
            format!(
                "The memory folders in {} are Claude Code's own, and are kept.",
                app.layout.projects().display()
            )
        } else {
            let own = meminstall::purged_paths(&app.layout);
            let places: Vec<String> =
                own.iter().chain([&app.layout.projects()]).map(|path| path.display().to_string()).collect();
            format!("Your memory is kept, in {}.", places.join(", "))
        });
        if !removal.plugins.is_empty() {
            lines.push("Restart any open Claude Code session, which would still call the hooks.".into());
        }
        lines
    }
}
