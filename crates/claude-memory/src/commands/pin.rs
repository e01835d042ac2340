use anyhow::Result;

use crate::app::App;
use crate::output::change_lines;

pub fn run(app: &App, id: &str, pinned: bool) -> Result<()> {
    app.print(&memapi::set_pinned(&app.context()?, &app.project()?, id, pinned)?, change_lines)
}
