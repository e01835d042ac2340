use anyhow::Result;

use crate::app::App;
use crate::output::change_lines;

pub fn run(app: &App, id: &str) -> Result<()> {
    app.print(&app.memory()?.restore(id)?, change_lines)
}
