//! Runs `promote`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use memapi::Promoted;
use memcore::files;
use serde::Serialize;

use crate::app::App;
use crate::diff;
use crate::output::{caution, change_lines, confirm, hint, printable};

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    promoted: Promoted,
    diff: String,
}

pub fn run(app: &App, id: &str, to: Option<&Path>, yes: bool) -> Result<()> {
    let memory = app.memory()?;
    let to = to.map(|to| from_working_directory(to, memory.project.checkout()));
    let plan = memory.promote(id, to.as_deref(), true)?;
    let diff = diff::unified(&plan.file, &plan.texts.0, &plan.texts.1);
    let warnings = plan.warnings.iter().map(caution);
    let mut preview = diff.lines().map(diff::colour).chain(warnings);
    if !yes || !app.prints_json() {
        preview.try_for_each(|line| app.tell(&line))?;
    }
    if !yes {
        let question = printable(format!("Move the entry from memory to {}?", files::name_of(&plan.file)));
        confirm(&question, "nothing was moved")?;
    }
    let promoted = memory.promote(id, to.as_deref(), false)?;
    let mut lines = change_lines(&promoted.summary);
    let change = promoted.summary.change.unwrap_or_default();
    let share = if promoted.shared { " Commit the file to share it." } else { "" };
    lines.push(printable(format!("It is now in {}.{share}", promoted.file.display())));
    lines.push(hint(format!("`claude-memory undo {change}` moves it back.")));
    app.print(Report { promoted, diff }, lines)
}

/// Inside the checkout a name means what it does in the shell. From outside, as with `--project`, it starts at the top.
fn from_working_directory(name: &Path, checkout: &Path) -> PathBuf {
    let inside = files::real_path(".").ok().filter(|directory| directory.starts_with(checkout));
    inside.map_or(name.to_owned(), |directory| directory.join(name))
}
