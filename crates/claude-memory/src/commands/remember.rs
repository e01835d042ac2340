//! Runs `remember`.

use anyhow::Result;
use memapi::Note;
use memcore::memory::{Category, Scope};
use memcore::text::count;

use super::rules;
use crate::app::App;
use crate::cli::Remember;
use crate::output::{WARNING, change_lines, paint};

pub fn run(app: &App, Remember { text, global, pin, kind, tag, trigger }: Remember) -> Result<()> {
    let scope = if global { Scope::Global } else { Scope::Project };
    let (memory, trigger) = (app.memory()?, trigger.optional());
    let category = kind.unwrap_or(if trigger.is_some() { Category::Feedback } else { Category::Fact });
    let note =
        Note { text: text.join(" "), scope, category, pinned: pin, tags: tag, trigger: trigger.clone() };
    let summary = memory.remember(note)?;
    let mut lines = change_lines(&summary);
    lines.extend(trigger.iter().flat_map(|trigger| rules::verdict(app, &memory, trigger)));
    if !global && let unloaded @ 1.. = memory.unloaded_entries() {
        let cause =
            format!("MEMORY.md is past the load limits, so Claude does not see {}", count(unloaded, "entry"));
        lines.push(paint(WARNING, format!("{cause}. Run `claude-memory gc`.")));
    }
    app.print(&summary, lines)
}
