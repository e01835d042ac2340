//! Runs `relink`.

use std::path::Path;

use anyhow::Result;
use memapi::Relinked;

use crate::app::App;
use crate::output::{confirm, first_change_lines, hint, printable, warn};

pub fn run(app: &App, old: Option<&Path>, yes: bool) -> Result<()> {
    let memory = app.memory()?;
    let plan = (!yes).then(|| memory.relink(old, true)).transpose()?;
    if let Some(Relinked { from, to, summary, .. }) = &plan {
        let question = printable(format!("Bring this over from {} to {}?", from.display(), to.display()));
        confirm(&[first_change_lines(summary), vec![question]].concat().join("\n"), "nothing was moved")?;
    }
    let relinked = memory.relink(plan.as_ref().map(|plan| plan.from.as_path()).or(old), false)?;
    let mut lines = if yes { first_change_lines(&relinked.summary) } else { Vec::new() };
    lines.push(printable(format!("Relinked {} to {}.", relinked.from.display(), relinked.to.display())));
    lines.extend(relinked.change.map(|change| hint(format!("`claude-memory undo {change}` reverses this."))));
    app.print(&relinked, lines)?;
    relinked.warnings.iter().for_each(warn);
    Ok(())
}
