use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::app::App;
use crate::output::{FAINT, STRONG, first_change_lines, paint, warn};

#[derive(Args)]
pub struct Import {
    /// An export of memcore or mcp-memory-service, a Markdown file, or a folder of those
    path: PathBuf,
    /// Also bring back entries that have left memory here, and remove none
    #[arg(long)]
    restore: bool,
    /// Take only this project from an export of several, by its name, path or remote
    #[arg(long, value_name = "PROJECT")]
    from: Option<String>,
    /// Take only the memories with this tag from mcp-memory-service's; may be repeated
    #[arg(long, value_name = "T")]
    tag: Vec<String>,
}

impl Import {
    pub fn run(self, app: &App) -> Result<()> {
        let options = memapi::ImportOptions { restore: self.restore, from: self.from, tags: self.tag };
        let report = app.memory()?.import(&self.path, &options)?;
        app.print(&report, lines)?;
        report.warnings.iter().for_each(|warning| warn(warning));
        Ok(())
    }
}

fn lines(report: &memapi::ImportReport) -> Vec<String> {
    let mut lines = Vec::new();
    for change in &report.changes {
        lines.push(paint(STRONG, change.project.display()));
        lines.extend(first_change_lines(&change.summary));
    }
    let known = if report.known > 0 {
        format!("{} here already. ", memcore::text::count(report.known, "item"))
    } else {
        String::new()
    };
    lines.push(if lines.is_empty() {
        format!("{known}Nothing changed.")
    } else {
        paint(FAINT, format!("{known}`claude-memory undo` takes it back."))
    });
    lines
}
