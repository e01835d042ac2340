//! Runs the commands that move memory in and out: `export`, `import` and `sync`.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use memapi::ImportOptions;
use memcore::text::count;

use crate::app::App;
use crate::exit::Unfinished;
use crate::output::{FAINT, STRONG, first_change_lines, paint, printable, warn};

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

pub fn sync(app: &App, existing: bool) -> Result<()> {
    let status = app.memory()?.sync(existing)?;
    let pulled = count(status.memories, "memory");
    let moved = format!("{pulled} from the team, {} pushed, {} withdrawn", status.pushed, status.withdrawn);
    let protocol = status.protocol.iter().filter(|_| status.error.is_none());
    app.print(&status, protocol.map(|by| printable(format!("{}, by {by}: {moved}.", status.known_as))))?;
    status.notes.iter().for_each(warn);
    if status.older > 0 {
        let older = count(status.older, "entry");
        warn(format!(
            "not sent: {older} from before push was on. `claude-memory sync --existing` sends them."
        ));
    }
    let Some(error) = status.error else { return Ok(()) };
    let waiting = match status.waiting {
        0 => String::new(),
        changes => format!(", and the {} waiting will be sent later", count(changes, "change")),
    };
    Err(Unfinished(format!("{error}\nThe last copy is still used{waiting}.")).into())
}
