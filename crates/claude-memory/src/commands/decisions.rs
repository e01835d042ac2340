use anyhow::Result;
use memcore::files::TextFile;
use memcore::redact_markdown;
use serde_json::json;

use crate::app::App;
use crate::output::printable;

pub fn run(app: &App) -> Result<()> {
    let path = app.project()?.decisions();
    let text = redact_markdown(&TextFile::read_text(&path)?);
    app.print(&json!({"path": path, "text": text}), |_| match text.trim_end() {
        "" => vec![format!("No decisions are logged yet. They will be in {}.", path.display())],
        text => vec![printable(text)],
    })
}
