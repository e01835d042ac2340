use anyhow::Result;
use memapi::{Actor, Provenance, State};
use memcore::text;

use crate::app::App;
use crate::output::{FAINT, STRONG, local_time, paint, printable};

pub fn run(app: &App, id: &str) -> Result<()> {
    app.print(&app.memory()?.why(id)?, lines)
}

fn lines(provenance: &Provenance) -> Vec<String> {
    let record = &provenance.record;
    let mut lines = vec![format!("{}  {}", paint(FAINT, &provenance.id), paint(STRONG, &record.text))];
    let mut row = |name: &str, value: String| lines.push(format!("  {name:<10} {}", printable(&value)));
    let left = record.left_at.map(|time| format!(" on {}", local_time(time))).unwrap_or_default();
    let reason = if record.reason.is_empty() { String::new() } else { format!(": {}", record.reason) };
    row(
        "Status",
        match record.state {
            State::Live => format!("in {} memory", provenance.scope.name()),
            state => format!("{state:?}").to_lowercase() + &left + &reason,
        },
    );
    if record.state == State::Purged {
        return lines;
    }
    let how = match record.author {
        Actor::Learning => "learnt from a session",
        Actor::CleanUp => "worded by a clean-up",
        Actor::Maintenance => "written by maintenance",
        Actor::Import => "imported",
        Actor::User => "added with `remember`",
        Actor::OtherWriter => "written to the file by Claude or by hand",
    };
    row(
        "Source",
        format!("{how}, {}", record.since.map_or("before memcore first saw it".into(), local_time)),
    );
    if let Some(origin) = &record.origin {
        row("Session", format!("{}, {}", origin.session, local_time(origin.said_at)));
        row(if origin.said_by_user { "You said" } else { "Quoted" }, format!("\"{}\"", origin.evidence));
    }
    record.replaced.iter().for_each(|old| row("Replaced", text::one_line(old)));
    if let Some(time) = record.confirmed_at {
        row(
            "Confirmed",
            format!("{}, last on {}", text::count(record.confirmations as usize, "time"), local_time(time)),
        );
    }
    if !record.tags.is_empty() {
        row("Tags", record.tags.join(", "));
    }
    if let Some(path) = &provenance.topic_file {
        row(
            "Topic",
            path.display().to_string()
                + &provenance.topic_type.as_ref().map(|kind| format!(" ({kind})")).unwrap_or_default(),
        );
    }
    lines
}
