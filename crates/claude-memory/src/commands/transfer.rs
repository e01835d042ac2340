//! Runs the commands that move memory in and out: `export` and `import`.

use std::io::{IsTerminal, Write, stderr, stdin, stdout};
use std::path::Path;

use anyhow::Result;
use memapi::{ExportOptions, ImportOptions, Summary};
use memcore::text::count;

use crate::app::App;
use crate::output::{STRONG, ask, caution, first_change_lines, hint, paint, warn};

pub fn export(app: &App, options: ExportOptions) -> Result<()> {
    let export = app.memory()?.export(options)?;
    writeln!(stdout(), "{}", serde_json::to_string_pretty(&export)?)?;
    // A backup that runs every night should stay silent.
    if export.global_entries() > 0 && stderr().is_terminal() {
        let entries = count(export.global_entries(), "entry");
        warn(format!(
            "this export has {entries} from your global memory. To share only the project, add --no-global."
        ));
    }
    Ok(())
}

pub fn import(app: &App, path: &Path, options: &ImportOptions, yes: bool) -> Result<()> {
    // A script cannot answer, so it is only told.
    let asks = !yes && stdin().is_terminal() && stderr().is_terminal();
    let allow_global = |planned: &Summary| {
        let heading = "This import also changes your global memory, which applies in all of your projects:";
        let advice = (!asks).then(|| "To leave global memory as it is, import with --no-global.".to_owned());
        let mut lines = [caution(heading)].into_iter().chain(first_change_lines(planned)).chain(advice);
        let told = lines.try_for_each(|line| writeln!(anstream::stderr(), "{line}"));
        !asks
            || told
                .and_then(|()| ask("Change global memory too? If not, only the project is imported."))
                .unwrap_or(false)
    };
    let report = app.memory()?.import(path, options, &allow_global)?;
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
        hint(format!("{known}`claude-memory undo` reverses this."))
    });
    app.print(&report, lines)?;
    report.warnings.iter().for_each(warn);
    Ok(())
}
