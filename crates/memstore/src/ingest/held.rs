//! Turns the events that `bin/lib/hold.sh` saved, while there were no binaries, into markers.

use std::path::{Path, PathBuf};

use memcore::spool::{Event, Marker};
use memcore::{Environment, Layout, Project, Time, files, transcript};
use serde::Deserialize;

use crate::Result;

#[derive(Deserialize)]
struct Fields {
    session_id: String,
    transcript_path: PathBuf,
    hook_event_name: String,
    #[serde(default)]
    source: String,
}

pub fn waiting(layout: &Layout) -> Result<Vec<PathBuf>> {
    let mut paths = files::list(&layout.data().join("held"))?;
    paths.retain(|path| files::has_extension(path, "event"));
    Ok(paths)
}

/// Returns how many events there were. Several processes may do this at once.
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
    let fields: Fields = serde_json::from_str(saved.text("EVENT")?).ok()?;
    let event = match (fields.hook_event_name.as_str(), fields.source.as_str()) {
        ("SessionStart", "resume") => Event::Resumed,
        ("SessionStart", _) => Event::Started,
        ("SessionEnd", _) => Event::Ended,
        // PreCompact too: it is too late to write notes for that compaction.
        _ => Event::Changed,
    };
    let transcript = transcript::checked_path(&fields.transcript_path, layout).ok()?;
    let project = Project::resolve(&saved.path("CLAUDE_PROJECT_DIR")?, layout, saved);
    let marker = Marker::new(event, fields.session_id.parse().ok()?, transcript, project, saved);
    Some(Marker { at, provider: saved.text("PROVIDER").unwrap_or_default().to_owned(), ..marker })
}
