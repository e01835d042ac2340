//! Runs the commands that move memory in and out: `export` and `import`.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use memapi::ImportOptions;
use memcore::text::count;

use crate::app::App;
use crate::output::{FAINT, STRONG, first_change_lines, paint, warn};

pub fn export(app: &App, all: bool) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(&app.memory()?.export(all)?)?)?)
}

pub fn import(app: &App, path: &Path, options: &ImportOptions) -> Result<()> {
    let report = app.memory()?.import(path, options)?;
    let mut lines = Vec::new();
    for change in &report.changes {
        lines.push(paint(STRONG, change.project.display()));
        lines.extend(first_change_lines(&change.summary));
    }
    let known = (report.known > 0).then(|| format!("{} here already. ", count(report.known, "item")));
    let known = known.unwrap_or_default();
    lines.push(if lines.is_empty() {
        format!("{known}Nothing changed.")
    } else {
        paint(FAINT, format!("{known}`claude-memory undo` takes it back."))
    });
    app.print(&report, lines)?;
    report.warnings.iter().for_each(warn);
    Ok(())
}
