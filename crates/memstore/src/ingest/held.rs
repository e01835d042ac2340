//! Turns the events that `bin/lib/hold.sh` saved, while there were no binaries, into markers.

use std::path::{Path, PathBuf};

use memagents::claude_code::account::Account;
use memagents::spool::{Event, Marker};
use memagents::{Agent, HookEvent, StartCause};
use memcore::{Environment, Layout, Project, Time, files};

use crate::Result;

/// Lists the saved events.
pub fn waiting(layout: &Layout) -> Result<Vec<PathBuf>> {
    let mut paths = files::list(&layout.data().join("held"))?;
    paths.retain(|path| files::has_extension(path, "event"));
    Ok(paths)
}

/// Posts a marker for each saved event, and returns their number. Several processes may do this at once.
pub fn catch_up(layout: &Layout, now: Time) -> Result<usize> {
    let paths = waiting(layout)?;
    for path in &paths {
        let Some((saved, at)) = files::if_present(read(path))? else { continue };
        match marker(layout, &saved, at) {
            Some(marker) => marker.post(layout)?,
            None => memcore::log::write(layout, now, "dropped a damaged event from before the build"),
        }
        files::remove_if_present(path)?;
    }
    Ok(paths.len())
}

fn read(path: &Path) -> std::io::Result<(Environment, Time)> {
    Ok((Environment::from_pairs(&fs_err::read(path)?), fs_err::metadata(path)?.modified()?.into()))
}

fn marker(layout: &Layout, saved: &Environment, at: Time) -> Option<Marker> {
    let decoded = Agent::decode_hook(saved.text("EVENT")?.as_bytes(), layout, saved).ok();
    let (agent, input) = decoded.filter(|(agent, _)| *agent == Agent::ClaudeCode)?;
    let event = match input.event {
        HookEvent::SessionStarted { cause: Some(StartCause::Resumed), .. } => Event::Resumed,
        HookEvent::SessionStarted { .. } => Event::Started,
        HookEvent::SessionEnded => Event::Ended,
        // A compaction too: it is too late to write notes for it.
        _ => Event::Changed,
    };
    let project = Project::resolve(&input.directory, layout, saved);
    let account = Account::from_stored(saved.text("PROVIDER").unwrap_or_default());
    let marker = Marker::new(event, input.session, (agent, input.transcript), account, project, saved);
    Some(Marker { at, ..marker })
}
