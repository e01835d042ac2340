//! Runs `sessions`.

use anyhow::Result;
use memapi::{SessionFilter, SessionView, Sessions};

use crate::app::App;
use crate::cli;
use crate::output::{FAINT, STRONG, hint, paint, printable, warn};

const LATEST: usize = 20;
/// A busy week should fit.
const IN_A_PERIOD: usize = 100;
const FILES: usize = 4;

pub fn run(app: &App, cli::Sessions { since, until, file, branch, all, limit }: cli::Sessions) -> Result<()> {
    let limit = limit.unwrap_or(if since.is_some() { IN_A_PERIOD } else { LATEST });
    let filter = SessionFilter { since, until, file, branch, all_projects: all, limit };
    let found = app.memory()?.sessions(&filter)?;
    let mut lines = lines(&found, all);
    if found.sessions.is_empty() && filter.file.is_some() {
        lines.push("A change that a shell command or a subagent made is not recorded as an edit.".into());
    }
    found.warnings.iter().for_each(warn);
    app.print(&found, lines)
}

pub fn lines(found: &Sessions, all_projects: bool) -> Vec<String> {
    if found.sessions.is_empty() && !found.more {
        let place = if all_projects { "" } else { " in this project. --all lists every project" };
        return vec![format!("No sessions found{place}.")];
    }
    let mut lines = Vec::new();
    for session in &found.sessions {
        lines.extend(describe(session, FILES));
        lines.extend(all_projects.then(|| format!("  In {}", printable(session.project.display()))));
        let resume = session.resume.as_deref().unwrap_or("Cannot be resumed: its transcript is gone");
        lines.extend([paint(FAINT, format!("  {resume}")), String::new()]);
    }
    let more = if found.more { "There are older sessions; --limit shows more. " } else { "" };
    lines.push(hint(format!("{more}`claude-memory expand ID` shows what was asked and how it ended.")));
    lines
}

/// Returns the lines with a session's title, its times and up to `files` of its files.
pub fn describe(session: &SessionView, files: usize) -> Vec<String> {
    let title = format!("{}  {}", paint(STRONG, session.id.short()), printable(&session.title));
    let edited = session.first_files(files).map(|files| format!("  Edited {}", printable(files)));
    [title, format!("  {}", printable(session.when_and_where()))].into_iter().chain(edited).collect()
}
