//! Copies what a migration is about to change. If that fails, the migration does not start.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use memcore::files;

use super::step::{Step, free_path};
use crate::app::App;

pub fn make(app: &App, steps: &[Step]) -> Result<PathBuf> {
    let time = app.environment.now().with_timezone(&chrono::Local).format("%Y-%m-%d-%H%M%S");
    let folder = free_path(&app.layout.data().join(format!("migration/backup-{time}")));
    fill(app, &folder, steps)
        .map_err(|error| anyhow!("no backup could be made, so nothing was changed: {error}"))?;
    Ok(folder)
}

fn fill(app: &App, folder: &Path, steps: &[Step]) -> memcore::Result<()> {
    files::create_folder(folder)?;
    let home = app.environment.expand_home("~");
    let keep = |original: &Path, bytes: &[u8]| {
        let place = original.strip_prefix(&home).or(original.strip_prefix("/")).unwrap_or(original);
        // Only plain names, so that a `..` cannot lead out of the backup.
        let place: PathBuf = place.iter().filter(|part| *part != "..").collect();
        files::replace_unless_changed(&folder.join(place), None, Some(bytes)).map(drop)
    };
    for step in steps {
        for file in step.files(app)? {
            files::if_present(fs_err::read(&file))?.map_or(Ok(()), |bytes| keep(&file, &bytes))?;
        }
        if let Step::RepointLink { link, from, .. } = step {
            keep(&link.with_extension("link"), format!("{}\n", from.display()).as_bytes())?;
        }
    }
    Ok(())
}
