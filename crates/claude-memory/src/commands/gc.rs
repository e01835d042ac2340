use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use memapi::Cleaned;
use memcore::redact_markdown;
use serde_json::json;

use crate::app::App;
use crate::output::{ADDED, FAINT, REMOVED, STRONG, WARNING, paint, printable};

#[derive(Args)]
pub struct Gc {
    /// Print the diff and write nothing. The model is still called
    #[arg(long)]
    dry_run: bool,
    /// Run even if nothing has changed since the last clean-up
    #[arg(long)]
    force: bool,
    /// The project's folder
    #[arg(value_name = "DIR")]
    directory: Option<PathBuf>,
}

impl Gc {
    pub fn run(self, app: &App) -> Result<()> {
        let options = memapi::CleanUpOptions { dry_run: self.dry_run, force: self.force };
        let results = app.memory_in(self.directory.as_deref())?.clean_up(options)?;
        let files = results.iter().flat_map(|cleaned| &cleaned.files).filter(|_| self.dry_run);
        let diff: String = files.map(|(path, old, new)| unified_diff(path, old, new)).collect();
        app.print(&json!({"dry_run": self.dry_run, "files": results, "diff": diff}), |_| {
            let mut lines: Vec<String> =
                diff.lines().map(colour).chain(results.iter().flat_map(|cleaned| describe(cleaned, self.dry_run))).collect();
            let changed = results.iter().filter(|cleaned| !cleaned.files.is_empty()).count();
            lines.extend(match changed {
                _ if self.dry_run => Some("This was a dry run: nothing was written.".into()),
                0 => None,
                1 => Some("`claude-memory history` lists the changes, and `claude-memory undo` reverses them.".into()),
                _ => Some("`claude-memory history` lists the changes. Each `claude-memory undo` reverses one file's.".into()),
            });
            lines
        })?;
        let failures: Vec<String> = results.into_iter().filter_map(|cleaned| cleaned.failed).collect();
        ensure!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(())
    }
}

fn describe(cleaned: &Cleaned, dry_run: bool) -> Vec<String> {
    let Cleaned { before, after, .. } = cleaned;
    let name = cleaned.scope.name();
    let Some(change) = &cleaned.change else {
        return cleaned.skipped.iter().map(|reason| format!("Skipped {name} memory: {reason}.")).collect();
    };
    let sizes =
        format!("{} to {} lines, {} to {} characters", before.lines, after.lines, before.chars, after.chars);
    let verb = if dry_run { "Would clean" } else { "Cleaned" };
    let mut lines =
        vec![format!("{}: {} ({sizes})", paint(STRONG, format!("{verb} {name} memory")), change.tally())];
    lines.extend(
        cleaned
            .without_model
            .iter()
            .map(|reason| paint(WARNING, format!("  Done without the model, since {reason}"))),
    );
    let mut reasons = cleaned.refused.clone();
    reasons.sort();
    let refused = reasons
        .chunk_by(PartialEq::eq)
        .map(|same| format!("  Refused {} of the model's operations: {}", same.len(), same[0]));
    lines.extend(refused.map(|line| paint(WARNING, line)));
    if cleaned.scope == memcore::memory::Scope::Project && after.exceeds(memcore::memory::LOAD_LIMIT) {
        lines.push(paint(WARNING, "  What is pinned is by itself past the load limits. Unpin some entries."));
    }
    lines
}

fn unified_diff(path: &Path, old: &str, new: &str) -> String {
    let old = redact_markdown(old);
    let new = redact_markdown(new);
    let name = path.display().to_string();
    similar::TextDiff::from_lines(&old, &new)
        .unified_diff()
        .context_radius(2)
        .header(&name, &name)
        .to_string()
}

fn colour(line: &str) -> String {
    match line.as_bytes() {
        [b'-', b'-', b'-', b' ', b'/', ..] | [b'+', b'+', b'+', b' ', b'/', ..] => paint(STRONG, line),
        [b'+', ..] => paint(ADDED, line),
        [b'-', ..] => paint(REMOVED, line),
        [b'@', ..] => paint(FAINT, line),
        _ => printable(line),
    }
}
