//! Finds transcripts that no hook has reported, and the projects that they belong to.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use memagents::Agent;
use memcore::{Project, SessionId, files, text};

use crate::db::Property;
use crate::{Context, Result};

/// An older session that grows again has been resumed, which a hook reports.
const LATEST_SESSIONS_CHECKED: usize = 30;

pub(super) struct Transcript {
    pub agent: Agent,
    pub session: SessionId,
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: SystemTime,
    /// A fork is made after the session that it copies.
    pub created: SystemTime,
}

#[derive(Default)]
pub(super) struct Discovery {
    /// The transcripts that are new or have changed, oldest first.
    pub transcripts: Vec<Transcript>,
    /// Times to store once the transcripts are in, which spare the next search from listing these folders.
    pub folder_times: Vec<(PathBuf, Property<i64>, i64)>,
}

/// Looks through every folder of transcripts.
pub(super) fn everything(context: &Context, agents: &[Agent]) -> Result<Discovery> {
    look_through(context, folders(context, agents, None)?)
}

/// Looks only through the folders that seem to have changed, for one project or for all.
pub(super) fn changed(context: &Context, agents: &[Agent], project: Option<&Project>) -> Result<Discovery> {
    let mut changed = Vec::new();
    for (agent, folder) in
        folders(context, agents, project)?.into_iter().filter(|(_, folder)| folder.is_dir())
    {
        let (property, time) = folder_time(agent, &folder);
        changed.extend(
            (time == 0 || context.store.property(None, &property)? != Some(time)).then_some((agent, folder)),
        );
    }
    for project in project.map_or_else(|| context.store.projects(), |project| Ok(vec![project.clone()]))? {
        for (agent, path, stamp) in context.store.latest_transcripts(&project, LATEST_SESSIONS_CHECKED)? {
            let path = Path::new(&path);
            let has_grown = agents.contains(&agent) && files::has_changed(path, &stamp);
            changed.extend(path.parent().filter(|_| has_grown).map(|folder| (agent, folder.to_owned())));
        }
    }
    look_through(context, changed)
}

fn folders(context: &Context, agents: &[Agent], project: Option<&Project>) -> Result<Vec<(Agent, PathBuf)>> {
    let mut all = Vec::new();
    for &agent in agents {
        all.extend(
            agent.transcripts().folders(project, &context.layout)?.into_iter().map(|path| (agent, path)),
        );
    }
    Ok(all)
}

fn look_through(context: &Context, folders: Vec<(Agent, PathBuf)>) -> Result<Discovery> {
    let mut found = Discovery::default();
    let known = if folders.is_empty() { Default::default() } else { context.store.transcript_stamps()? };
    for (agent, folder) in folders {
        let (property, time) = folder_time(agent, &folder);
        found.folder_times.push((folder.clone(), property, time));
        // A folder that cannot be listed holds nothing that we could read.
        for path in files::list(&folder).unwrap_or_default() {
            let Some(session) = agent.transcripts().session_id(&path) else { continue };
            let Some(file) = path.metadata().ok().filter(|file| file.is_file()) else { continue };
            let has_changed =
                |stamp: &Option<String>| stamp.as_ref().is_some_and(|stamp| *stamp != files::stamp(&file));
            if known.get(session.as_str()).is_none_or(has_changed) {
                let modified = file.modified()?;
                let created = file.created().map_or(modified, |created| created.min(modified));
                let bytes = file.len();
                found.transcripts.push(Transcript { agent, session, path, bytes, modified, created });
            }
        }
    }
    // Of two files for one session, the one that was written last is the live one, unless their names tell.
    let all = &mut found.transcripts;
    all.sort_by_cached_key(|Transcript { agent, session, path, modified, .. }| {
        (session.clone(), Reverse((agent.transcripts().generation(path), *modified)))
    });
    all.dedup_by(|one, other| one.session == other.session);
    all.sort_by_key(|transcript| transcript.modified);
    Ok(found)
}

/// Returns the property for a folder, and the folder's time, which is 0 if it is too recent to trust.
fn folder_time(agent: Agent, folder: &Path) -> (Property<i64>, i64) {
    let modified = folder.metadata().and_then(|folder| folder.modified()).ok();
    let settled = modified.filter(|time| time.elapsed().map_or(true, |age| age > files::CLOCK_TICK));
    let nanoseconds = settled.and_then(|time| memcore::Time::from(time).timestamp_nanos_opt());
    let name = match agent {
        Agent::ClaudeCode => files::name_of(folder).to_owned(),
        // Many of these have one name, such as `chats` or a day of the month.
        Agent::Codex | Agent::Gemini => text::fingerprint(folder.as_os_str().as_encoded_bytes()),
    };
    (Property::named(format_args!("folder {name}")), nanoseconds.unwrap_or(0))
}

/// Lists the projects that have a session, and those of which only the memory is left.
pub fn all_projects(context: &Context) -> Result<Vec<Project>> {
    let mut projects = context.store.projects()?;
    let known: HashSet<PathBuf> = projects.iter().map(|project| project.memory.clone()).collect();
    for folder in files::list(&context.layout.projects())? {
        let memory = folder.join("memory");
        if !known.contains(&memory) && memory.is_dir() {
            let found =
                Agent::ClaudeCode.transcripts().project(&folder, None, &context.layout, &context.environment);
            projects.push(Project { memory, ..found });
        }
    }
    Ok(projects)
}
