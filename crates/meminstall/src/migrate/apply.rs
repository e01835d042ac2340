//! Carries out a plan. Without a backup it does not start, and a step that fails does not stop the others.

use std::path::{Path, PathBuf};

use memapi::Memory;
use memcore::files::{self, Lock};
use memcore::settings::{Key, Source};

use super::plan::{Carried, Plan, Step};
use super::{folders, switches};
use crate::{Error, Result, config, link};

/// Takes the plan's steps and adds their failures to its problems. Returns the backup's folder.
pub fn apply(plan: &mut Plan, memory: &Memory) -> Result<PathBuf> {
    let _lock = Lock::wait(&memory.layout.lock("migrate"))?;
    let time = memory.environment.now().with_timezone(&chrono::Local).format("%Y-%m-%d-%H%M%S");
    let folder = free_path(&memory.layout.data().join(format!("migration/backup-{time}")));
    if let Err(error) = back_up(memory, &folder, &plan.steps).map_err(|error| error.diagnosis()) {
        let cause = format!("no backup could be made, so nothing was changed: {}", error.cause);
        return Err(Error::new(cause, error.fix));
    }
    let errors = plan.steps.iter().filter_map(|step| take(step, memory).err());
    plan.problems.extend(errors.map(|error| error.to_string()));
    Ok(folder)
}

/// Copies the files that the steps will change.
fn back_up(memory: &Memory, folder: &Path, steps: &[Step]) -> memcore::Result<()> {
    files::create_folder(folder)?;
    let home = memory.environment.expand_home("~");
    let keep = |original: &Path, bytes: &[u8]| {
        let place = original.strip_prefix(&home).unwrap_or(original);
        // Only plain names, so that no root, drive or `..` can lead out of the backup.
        let place: PathBuf =
            place.components().filter(|part| matches!(part, std::path::Component::Normal(_))).collect();
        files::replace_unless_changed(&folder.join(place), None, Some(bytes)).map(drop)
    };
    let copy = |file: &PathBuf| files::if_present(fs_err::read(file))?.map_or(Ok(()), |old| keep(file, &old));
    steps.iter().try_for_each(|step| match step {
        Step::SwitchOff { file, .. } | Step::RenameCommand { file, .. } => copy(file),
        Step::RepointLink { link, from, .. } => {
            keep(&link.with_extension("link"), format!("{}\n", from.display()).as_bytes())
        }
        Step::CarrySettings { .. } => copy(&memory.layout.settings()),
        Step::MergeMemory { project, .. } => {
            [project.memory_file(), project.decisions(), project.archive()].iter().try_for_each(copy)
        }
    })
}

fn take(step: &Step, memory: &Memory) -> Result<()> {
    match step {
        Step::SwitchOff { file, switches } => switches::switch_off(file, switches),
        Step::RenameCommand { file, to, .. } => Ok(fs_err::rename(file, to)?),
        Step::RepointLink { link, to, .. } => link::replace_link(link, to),
        Step::MergeMemory { from, project } => folders::merge(memory, from, project),
        Step::CarrySettings { settings, .. } => {
            // The user may have set some of them while they read the plan.
            let own = config::own_settings(&memory.layout);
            for Carried { key, value, .. } in settings {
                if Key::named(key).is_ok_and(|key| own.source_of(key) == Source::Default) {
                    config::edit(&memory.layout.settings(), key, Some(value))?;
                }
            }
            Ok(())
        }
    }
}

/// Returns the path itself, or else with the first number that makes it unused.
pub fn free_path(wanted: &Path) -> PathBuf {
    let numbered = (2..).map(|number| wanted.with_file_name(format!("{}-{number}", files::name_of(wanted))));
    let mut paths = [wanted.to_owned()].into_iter().chain(numbered);
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}
