//! Runs `sync`, with the user's other machines and with the team's service.

use anyhow::Result;
use memapi::{SharingStatus, SyncReport, Synced};
use memcore::text::count;

use crate::app::App;
use crate::exit::Unfinished;
use crate::output::{FAINT, STRONG, first_change_lines, paint, printable, warn};

pub fn run(app: &App, existing: bool) -> Result<()> {
    let SyncReport { git, service } = app.memory()?.sync(existing)?;
    let lines = git.iter().flat_map(git_lines).chain(service.iter().filter_map(service_line));
    let mut data = serde_json::to_value(service.clone().unwrap_or_default())?;
    if let Some(git) = &git {
        data["git"] = serde_json::to_value(git)?;
    }
    app.print(data, lines)?;

    let mut errors = Vec::new();
    if let Some(Synced { status, .. }) = git {
        status.notes.iter().for_each(warn);
        errors
            .extend(status.error.map(|error| format!("{error}\nYour changes wait here for the next sync.")));
    }
    if let Some(status) = service {
        status.notes.iter().for_each(warn);
        if status.older > 0 {
            let older = count(status.older, "entry");
            warn(format!(
                "not sent: {older} from before push was on. `claude-memory sync --existing` sends them."
            ));
        }
        let waiting = match status.waiting {
            0 => String::new(),
            changes => format!(", and the {} waiting will be sent later", count(changes, "change")),
        };
        errors.extend(
            status.error.map(|error| {
                format!("{error}\nThe local copy of the team's memories is still used{waiting}.")
            }),
        );
    }
    if errors.is_empty() { Ok(()) } else { Err(Unfinished(errors.join("\n")).into()) }
}

fn git_lines(Synced { status, arrived }: &Synced) -> Vec<String> {
    let mut lines = Vec::new();
    for arrival in arrived {
        let place = if arrival.summary.is_global() {
            "Global memory".into()
        } else {
            arrival.project.display().to_string()
        };
        let number = arrival.summary.change.map(|change| paint(FAINT, format!(", change {change}")));
        lines.push(paint(STRONG, place) + &number.unwrap_or_default());
        lines.extend(first_change_lines(&arrival.summary));
    }
    let sent = if status.sent > 0 { "This machine's changes were sent" } else { "There was nothing to send" };
    let how = if status.notes.is_empty() { "In sync" } else { "Partly in sync" };
    lines.extend(status.error.is_none().then(|| printable(format!("{how} with {}. {sent}.", status.url))));
    lines
}

fn service_line(status: &SharingStatus) -> Option<String> {
    let pulled = count(status.memories, "memory");
    let moved = format!("{pulled} from the team, {} pushed, {} withdrawn", status.pushed, status.withdrawn);
    let by = status.protocol.as_ref().filter(|_| status.error.is_none())?;
    Some(printable(format!("{}, by {by}: {moved}.", status.known_as)))
}
