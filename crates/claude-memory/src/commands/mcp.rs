use anyhow::Result;

use crate::app::App;

pub fn run(app: &App) -> Result<()> {
    Ok(memmcp::serve(app.layout.clone(), app.environment.clone(), app.project()?)?)
}
