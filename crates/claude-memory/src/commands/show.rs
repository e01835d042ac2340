//! Runs the commands that list what is remembered: `show`, `decisions` and `preferences`.

use anyhow::Result;
use memapi::{EntryView, FileView};
use memcore::memory::Scope;
use memcore::text;
use serde_json::json;

use crate::app::App;
use crate::cli::Which;
use crate::output::{FAINT, STRONG, caution, hint, paint, printable, warn};

pub fn entries(app: &App, which: Which) -> Result<()> {
    let is_archive = which == Which::Archive;
    let mut shown = app.memory()?.show(which.scopes(), is_archive)?;
    let listings: Vec<String> = shown.files.iter().map(|file| listing(file, is_archive).join("\n")).collect();
    let is_empty = shown.errors.is_empty() && shown.files.iter().all(|file| file.entries.is_empty());
    let first_step = (is_empty && which == Which::All).then(|| {
        hint("\nEntries appear here as you work with Claude. `claude-memory remember TEXT` adds one now.")
    });
    app.print(&shown, [listings.join("\n\n")].into_iter().chain(first_step))?;
    shown.errors.pop().map_or(Ok(()), |error| Err(error.into()))
}

fn listing(file: &FileView, is_archive: bool) -> Vec<String> {
    let owner = if file.scope == Scope::Project { "Project" } else { "Global" };
    let title = paint(STRONG, format!("{owner} {}", if is_archive { "archive" } else { "memory" }));
    let count = text::count(file.entries.len(), "entry");
    let mut lines = vec![format!("{title} ({count}) {}", paint(FAINT, file.path.display()))];
    let mut previous: Option<&EntryView> = None;
    for entry in &file.entries {
        if !is_archive && !entry.loaded && previous.is_none_or(|previous| previous.loaded) {
            let warning =
                "\nMEMORY.md is too long: Claude does not see the entries below. Run `claude-memory gc`.";
            lines.push(caution(warning));
        }
        let starts_section = previous.is_none_or(|previous| previous.section != entry.section);
        if starts_section && let Some(section) = &entry.section {
            lines.push(format!("\n{}", paint(STRONG, section)));
        }
        lines.push(entry_line(entry));
        previous = Some(entry);
    }
    lines
}

pub fn entry_line(entry: &EntryView) -> String {
    let text = printable(&entry.text).replace('\n', "\n           ");
    let stale = match entry.stale_paths.as_slice() {
        [] => String::new(),
        paths => {
            format!(" {}", caution(format!("[stale: {} no longer in the repository]", paths.join(", "))))
        }
    };
    format!("  {}  {text}{stale}", paint(FAINT, &entry.id))
}

pub fn decisions(app: &App) -> Result<()> {
    let memory = app.memory()?;
    let (path, text) = (memory.project.decisions(), memory.decisions()?);
    let page = match text.trim_end() {
        "" => format!("No decisions are logged yet. They will be in {}.", path.display()),
        text => printable(text),
    };
    app.print(json!({"path": path, "text": text}), [page])
}

pub fn preferences(app: &App) -> Result<()> {
    let found = app.memory()?.preferences()?;
    found.limits.iter().for_each(warn);
    let mut lines = Vec::new();
    for (title, habits) in [
        ("Skills", &found.skills),
        ("Agents", &found.agents),
        ("Feedback", &found.feedback),
        ("You keep saying", &found.repeated),
    ] {
        lines.extend((!habits.is_empty()).then(|| paint(STRONG, title)));
        for habit in habits {
            let sessions = paint(FAINT, format!("({})", text::count(habit.sessions, "session")));
            lines.push(format!("  {} {sessions}", printable(text::one_line(&habit.name))));
        }
    }
    if lines.is_empty() {
        let least = text::count(app.settings()?.preferences.min_sessions, "session");
        lines.push(format!(
            "No preferences yet: no skill, agent or piece of feedback has come up in {least}."
        ));
    }
    app.print(&found, lines)
}
