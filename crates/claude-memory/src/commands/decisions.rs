use anyhow::Result;

use serde_json::json;

use crate::app::App;
use crate::output::printable;

pub fn run(app: &App) -> Result<()> {
    let memory = app.memory()?;
    let (path, text) = (memory.project.decisions(), memory.decisions()?);
    app.print(&json!({"path": path, "text": text}), |_| match text.trim_end() {
        "" => vec![format!("No decisions are logged yet. They will be in {}.", path.display())],
        text => vec![printable(text)],
    })
}
