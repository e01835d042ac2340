use anyhow::Result;
use clap::Args;

use crate::app::App;
use crate::output::{WARNING, change_line, paint};

#[derive(Args)]
pub struct Undo {
    /// The change's number, as `history` lists it [default: the last one that memcore made]
    change: Option<i64>,
}

impl Undo {
    pub fn run(self, app: &App) -> Result<()> {
        app.print(&app.memory()?.undo(self.change)?, |undone| {
            let mut lines = vec![undone.headline()];
            lines.extend(undone.summary.lines.iter().map(change_line));
            lines.extend(undone.warnings().iter().map(|line| paint(WARNING, line)));
            lines
        })
    }
}
