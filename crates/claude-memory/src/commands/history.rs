//! Runs the commands that look into the past of memory: `history`, `undo` and `why`.

use anyhow::Result;
use memapi::{Actor, HistoryItem, State};
use memcore::text::{count, one_line};

use crate::app::App;
use crate::output::{FAINT, STRONG, caution, change_line, first_change_lines, local_time, paint, printable};

pub fn list(app: &App, limit: usize) -> Result<()> {
    let history = app.memory()?.history(limit)?;
    let mut lines: Vec<String> = history.changes.iter().flat_map(describe).collect();
    if history.older > 0 {
        lines.push(paint(FAINT, format!("{} older; --limit shows more", history.older)));
    } else if lines.is_empty() {
        lines.push("Memory has not changed yet.".into());
    }
    app.print(&history, lines)
}

fn describe(HistoryItem { id, undone, summary }: &HistoryItem) -> Vec<String> {
    let who = match (summary.actor, &summary.session, summary.undoes) {
        (.., Some(undone)) => format!("you, undoing {undone}"),
        (_, Some(session), _) => format!("learning from session {session}"),
        (Actor::CleanUp, ..) => "clean-up".into(),
        (Actor::Maintenance, ..) => "maintenance".into(),
        (Actor::Import, ..) => "you, importing".into(),
        (Actor::Sync, ..) => "sync, from another machine".into(),
        (Actor::OtherWriter, ..) => "a direct edit (by Claude, an editor or a tool)".into(),
        _ => "you".into(),
    };
    let state = if *undone { " (undone)" } else { "" };
    let title = format!("{}  {}  {who}{state}", paint(STRONG, id), local_time(summary.at));
    [vec![title], first_change_lines(summary)].concat()
}

pub fn undo(app: &App, change: Option<i64>) -> Result<()> {
    let undone = app.memory()?.undo(change)?;
    let mut lines = vec![undone.headline()];
    lines.extend(undone.summary.lines.iter().map(change_line));
    lines.extend(undone.warnings().iter().map(caution));
    app.print(&undone, lines)
}

pub fn why(app: &App, id: &str) -> Result<()> {
    let provenance = app.memory()?.why(id)?;
    let record = &provenance.record;
    let mut lines = vec![format!("{}  {}", paint(FAINT, &provenance.id), paint(STRONG, &record.text))];
    let mut row = |name: &str, value: String| lines.push(format!("  {name:<10} {}", printable(value)));
    let left = record.left_at.map(|time| format!(" on {}", local_time(time))).unwrap_or_default();
    let reason = if record.reason.is_empty() { String::new() } else { format!(": {}", record.reason) };
    match record.state {
        State::Live => row("Status", format!("in {} memory", provenance.scope.name())),
        state => row("Status", format!("{state:?}").to_lowercase() + &left + &reason),
    }
    if record.state == State::Purged {
        return app.print(&provenance, lines);
    }
    let how = match record.author {
        Actor::Learning => "learnt from a session",
        Actor::CleanUp => "reworded by a clean-up",
        Actor::Maintenance => "written by maintenance",
        Actor::Import | Actor::Sync => "imported",
        Actor::User => "written by you",
        Actor::OtherWriter => "written to the file by Claude or by hand",
    };
    let since = record.since.map_or("before memcore first saw it".into(), local_time);
    row("Source", format!("{how}, {since}"));
    if let Some(origin) = &record.origin {
        row("Session", format!("{}, {}", origin.session, local_time(origin.said_at)));
        row(if origin.said_by_user { "You said" } else { "Quoted" }, format!("\"{}\"", origin.evidence));
    }
    record.replaced.iter().for_each(|old| row("Replaced", one_line(old)));
    if let Some(time) = record.confirmed_at {
        let times = count(record.confirmations as usize, "time");
        row("Confirmed", format!("{times}, last on {}", local_time(time)));
    }
    if !record.tags.is_empty() {
        row("Tags", record.tags.join(", "));
    }
    if let Some(path) = &provenance.topic_file {
        let kind = provenance.topic_type.as_ref().map(|kind| format!(" ({kind})")).unwrap_or_default();
        row("Topic", format!("{}{kind}", path.display()));
    }
    app.print(&provenance, lines)
}
