//! Finds transcripts that no hook has reported, and the projects that they belong to.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use memcore::transcript::Opening;
use memcore::{Project, SessionId, decode_folder, encode_path, files};

use crate::db::Property;
use crate::{Context, Result};

/// An older session that grows again has been resumed, which a hook reports.
const LATEST_SESSIONS_CHECKED: usize = 30;

pub(super) struct Transcript {
    pub session: SessionId,
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: SystemTime,
    /// A fork is made after the session that it copies.
    pub created: SystemTime,
}

#[derive(Default)]
pub(super) struct Discovery {
    /// Those that are new or have changed, oldest first.
    pub transcripts: Vec<Transcript>,
    /// Times to store once the transcripts are in, which spare the next search from listing these folders.
    pub folder_times: Vec<(Property<i64>, i64)>,
}

pub(super) fn everything(context: &Context) -> Result<Discovery> {
    look_through(context, files::list(&context.layout.projects())?)
}

/// Quick when nothing has changed. With no project, it looks for all of them.
pub(super) fn news(context: &Context, project: Option<&Project>) -> Result<Discovery> {
    let mut folders = files::list(&context.layout.projects())?;
    if let Some(project) = project {
        let starts: Vec<String> =
            project.checkouts().iter().chain([&project.directory]).map(|path| encode_path(path)).collect();
        folders.retain(|folder| starts.iter().any(|start| name_of(folder).starts_with(start)));
    }
    let mut changed = Vec::new();
    for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
        let (property, time) = folder_time(&folder);
        changed
            .extend((time == 0 || context.store.property(None, &property)? != Some(time)).then_some(folder));
    }
    for project in project.map_or_else(|| context.store.projects(), |project| Ok(vec![project.clone()]))? {
        for (path, stamp) in context.store.latest_transcripts(&project, LATEST_SESSIONS_CHECKED)? {
            let path = Path::new(&path);
            let has_grown = files::has_changed(path, &stamp);
            changed.extend(path.parent().filter(|_| has_grown).map(Path::to_owned));
        }
    }
    look_through(context, changed)
}

fn look_through(context: &Context, folders: Vec<PathBuf>) -> Result<Discovery> {
    let mut found = Discovery::default();
    let known = if folders.is_empty() { Default::default() } else { context.store.transcript_stamps()? };
    for folder in folders {
        found.folder_times.push(folder_time(&folder));
        // A folder that cannot be listed holds nothing that we could read.
        for path in files::list(&folder).unwrap_or_default() {
            let Some(Ok(session)) = name_of(&path).strip_suffix(".jsonl").map(str::parse::<SessionId>) else {
                continue;
            };
            let Some(file) = path.metadata().ok().filter(|file| file.is_file()) else { continue };
            let has_changed =
                |stamp: &Option<String>| stamp.as_ref().is_some_and(|stamp| *stamp != files::stamp(&file));
            if known.get(session.as_str()).is_none_or(has_changed) {
                let modified = file.modified()?;
                let created = file.created().map_or(modified, |created| created.min(modified));
                found.transcripts.push(Transcript { session, path, bytes: file.len(), modified, created });
            }
        }
    }
    // Of two files for one session, the one that was written last is the live one.
    found
        .transcripts
        .sort_by(|one, other| one.session.cmp(&other.session).then(other.modified.cmp(&one.modified)));
    found.transcripts.dedup_by(|one, other| one.session == other.session);
    found.transcripts.sort_by_key(|transcript| transcript.modified);
    Ok(found)
}

/// The property's name and its value, which is 0 when the time cannot be trusted.
fn folder_time(folder: &Path) -> (Property<i64>, i64) {
    let modified = folder.metadata().and_then(|folder| folder.modified()).ok();
    let settled = modified.filter(|time| time.elapsed().map_or(true, |age| age > files::CLOCK_TICK));
    let nanoseconds = settled.and_then(|time| memcore::Time::from(time).timestamp_nanos_opt());
    (Property::named(format_args!("folder {}", name_of(folder))), nanoseconds.unwrap_or(0))
}

/// The project of one of the client's folders. `cwd` is where a session in it says that it started,
/// which is elsewhere if the project or the transcript has moved since.
pub fn project_of_folder(context: &Context, name: &str, cwd: Option<&Path>) -> Project {
    let fitting = cwd.filter(|cwd| encode_path(cwd) == name).map(Path::to_owned);
    // A folder that is gone still has its path in its transcripts, and with that its opt-out.
    let recorded = || {
        let paths = files::list(&context.layout.projects().join(name)).ok()?.into_iter();
        let mut transcripts = paths.filter(|path| files::has_extension(path, "jsonl") && path.is_file());
        Some(Opening::read(&transcripts.next()?)?.cwd).filter(|cwd| encode_path(cwd) == name)
    };
    match fitting.or_else(|| decode_folder(name)).or(cwd.map(Path::to_owned)).or_else(recorded) {
        Some(directory) => Project::resolve(&directory, &context.layout, &context.environment),
        // The name encodes to itself, so this is the same project if its folder ever comes back.
        None => Project {
            root: name.into(),
            directory: name.into(),
            is_namesake: false,
            memory: context.layout.projects().join(name).join("memory"),
        },
    }
}

/// Those with a session, and those of which only the memory is left.
pub fn all_projects(context: &Context) -> Result<Vec<Project>> {
    let mut projects = context.store.projects()?;
    let known: HashSet<PathBuf> = projects.iter().map(|project| project.memory.clone()).collect();
    for folder in files::list(&context.layout.projects())? {
        let memory = folder.join("memory");
        if !known.contains(&memory) && memory.is_dir() {
            projects.push(Project { memory, ..project_of_folder(context, name_of(&folder), None) });
        }
    }
    Ok(projects)
}

pub(super) fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
