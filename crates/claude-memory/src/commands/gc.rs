//! Runs `gc`.

use std::path::Path;

use anyhow::Result;
use memapi::{CleanUpOptions, Cleaned};
use memcore::memory::{LOAD_LIMIT, Scope};
use serde_json::json;

use crate::app::App;
use crate::diff;
use crate::exit::ensure_none;
use crate::output::{STRONG, caution, paint, runnable};

pub fn run(app: &App, directory: Option<&Path>, options: CleanUpOptions) -> Result<()> {
    let dry_run = options.dry_run;
    let results = app.memory_in(directory)?.clean_up(options)?;
    let files = results.iter().flat_map(|cleaned| &cleaned.files).filter(|_| dry_run);
    let diff: String = files.map(|(path, old, new)| diff::unified(path, old, new)).collect();
    let mut lines: Vec<String> = diff.lines().map(diff::colour).collect();
    lines.extend(results.iter().flat_map(|cleaned| describe(cleaned, dry_run)));
    let history = "`claude-memory history` lists the changes";
    match results.iter().filter(|cleaned| !cleaned.files.is_empty()).count() {
        _ if dry_run => lines.push("This was a dry run: nothing was written.".into()),
        0 => {}
        1 => lines.push(runnable(format!("{history}, and `claude-memory undo` reverses them."))),
        _ => lines.push(runnable(format!(
            "{history}. Each `claude-memory undo` reverses the changes to one file."
        ))),
    }
    app.print(json!({"dry_run": dry_run, "files": results, "diff": diff}), lines)?;
    ensure_none(results.into_iter().filter_map(|cleaned| cleaned.failed))
}

fn describe(cleaned @ Cleaned { before, after, .. }: &Cleaned, dry_run: bool) -> Vec<String> {
    let name = cleaned.scope.name();
    let Some(change) = &cleaned.change else {
        return cleaned.skipped.iter().map(|reason| format!("Skipped {name} memory: {reason}.")).collect();
    };
    let sizes =
        format!("{} to {} lines, {} to {} characters", before.lines, after.lines, before.chars, after.chars);
    let title = paint(STRONG, format!("{} {name} memory", if dry_run { "Would clean" } else { "Cleaned" }));
    let mut lines = vec![format!("{title}: {} ({sizes})", change.tally())];
    let mut warn = |line: String| lines.push(caution(format!("  {line}")));
    cleaned.without_model.iter().for_each(|reason| warn(format!("Done without the model, since {reason}")));
    let mut reasons = cleaned.refused.clone();
    reasons.sort();
    for same in reasons.chunk_by(PartialEq::eq) {
        warn(format!("Refused {} of the changes that the model proposed: {}", same.len(), same[0]));
    }
    if cleaned.scope == Scope::Project && after.exceeds(LOAD_LIMIT) {
        warn("The pinned entries alone are more than Claude Code loads. Unpin some.".into());
    }
    lines
}
