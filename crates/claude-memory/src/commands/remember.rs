//! Runs `remember`.

use anyhow::Result;
use memapi::{Note, SimilarEntry};
use memcore::memory::{Category, Scope};
use memcore::text::count;

use super::rules;
use crate::app::App;
use crate::cli::Remember;
use crate::output::{caution, change_lines, entry_row, hint, warn};

pub fn run(app: &App, Remember { text, global, pin, kind, tag, trigger }: Remember) -> Result<()> {
    let scope = if global { Scope::Global } else { Scope::Project };
    let (memory, trigger) = (app.memory()?, trigger.optional());
    let category = kind.unwrap_or(if trigger.is_some() { Category::Feedback } else { Category::Fact });
    let note =
        Note { text: text.join(" "), scope, category, pinned: pin, tags: tag, trigger: trigger.clone() };
    let remembered = memory.remember(note)?;
    remembered.warnings.iter().for_each(warn);
    let mut lines = change_lines(&remembered.summary);
    lines.extend(similar_lines(&remembered.similar));
    lines.extend(trigger.iter().flat_map(|trigger| rules::verdict(app, &memory, trigger)));
    if !global && let unloaded @ 1.. = memory.unloaded_entries() {
        let cause = format!(
            "MEMORY.md is longer than Claude Code loads, so Claude does not see {}",
            count(unloaded, "entry")
        );
        lines.push(caution(format!("{cause}. Run `claude-memory gc`.")));
    }
    app.print(&remembered, lines)
}

fn similar_lines(similar: &[SimilarEntry]) -> Vec<String> {
    let line = |SimilarEntry { id, scope, text }: &SimilarEntry| entry_row("similar", id, text, *scope);
    let advice = "Nothing was merged. If one of these is now outdated, `claude-memory forget ID` removes it.";
    similar.iter().map(line).chain(similar.first().map(|_| hint(advice))).collect()
}
