use anyhow::Result;

use crate::app::App;
use crate::output::change_lines;

pub fn run(app: &App, id: &str, pinned: bool) -> Result<()> {
    app.print(&app.memory()?.set_pinned(id, None, pinned)?, change_lines)
}
