//! Runs `remember`.

use anyhow::Result;
use memapi::Note;
use memcore::memory::{Category, Scope};
use memcore::text::count;

use crate::app::App;
use crate::cli::Remember;
use crate::output::{WARNING, change_lines, paint};

pub fn run(app: &App, Remember { text, global, pin, kind, tag }: Remember) -> Result<()> {
    let scope = if global { Scope::Global } else { Scope::Project };
    let (memory, category) = (app.memory()?, kind.unwrap_or(Category::Fact));
    let summary = memory.remember(Note { text: text.join(" "), scope, category, pinned: pin, tags: tag })?;
    let mut lines = change_lines(&summary);
    if !global && let unloaded @ 1.. = memory.unloaded_entries() {
        let cause =
            format!("MEMORY.md is past the load limits, so Claude does not see {}", count(unloaded, "entry"));
        lines.push(paint(WARNING, format!("{cause}. Run `claude-memory gc`.")));
    }
    app.print(&summary, lines)
}
