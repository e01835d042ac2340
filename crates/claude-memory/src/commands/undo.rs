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
        app.print(&memworker::edit::undo(&app.context()?, &app.project()?, self.change)?, |undone| {
            let mut lines = vec![format!("Undid change {}.", undone.change)];
            lines.extend(undone.summary.lines.iter().map(change_line));
            let left = undone
                .left_alone
                .iter()
                .map(|text| format!("Changed or removed since, so left as it now is: {text}"));
            lines.extend(left.map(|line| paint(WARNING, line)));
            lines
        })
    }
}
