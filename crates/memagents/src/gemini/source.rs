//! Finds Gemini CLI's transcripts, which have a folder for each starting directory.

use std::path::{Path, PathBuf};

use memcore::settings::OtherAgent;
use memcore::transcript::{Cursor, Event};
use memcore::{Environment, Layout, Project, SessionId, encode_path, files};

use super::reader::{self, State};
use super::{directory, recording};
use crate::transcript::project_or_named;
use crate::{Header, Progress, Reading, Result, TranscriptSource, homes};

/// So much of a folder's name names the project whose directory is not known.
const NAME_CHARS: usize = 8;

pub struct Transcripts;

impl TranscriptSource for Transcripts {
    fn folders(&self, _: Option<&Project>, layout: &Layout) -> Result<Vec<PathBuf>> {
        let projects = stores(layout).into_iter().flat_map(|store| files::list(&store)).flatten();
        Ok(projects.map(|folder| folder.join("chats")).collect())
    }

    fn session_id(&self, path: &Path) -> Option<SessionId> {
        recording::session_id(path)
    }

    fn find(&self, session: &SessionId, layout: &Layout) -> Option<PathBuf> {
        let folders = self.folders(None, layout).ok()?;
        let paths = folders.iter().flat_map(|folder| recording::of_session(session, folder));
        paths.max_by_key(|path| files::modified(path))
    }

    fn checked_path(&self, path: &Path, layout: &Layout) -> Result<PathBuf> {
        homes::inside(path, &stores(layout), Some(OtherAgent::Gemini))
    }

    /// Nothing in a transcript tells `gemini -p` from a session with a person at it.
    fn header(&self, path: &Path) -> Option<Header> {
        let started = recording::opening_field(path, "startTime").and_then(|time| time.parse().ok());
        Some(Header {
            cwd: directory::recorded(path.parent()?).unwrap_or_default(),
            is_attended: true,
            started,
            remote: None,
        })
    }

    fn project(
        &self,
        folder: &Path,
        cwd: Option<&Path>,
        layout: &Layout,
        environment: &Environment,
    ) -> Project {
        let known = cwd.filter(|cwd| cwd.is_absolute()).map(Path::to_owned);
        let directory = known.or_else(|| directory::by_hash(folder, layout));
        let name =
            String::from_iter(files::name_of(folder.parent().unwrap_or(folder)).chars().take(NAME_CHARS));
        let name = format!("gemini-{}", encode_path(Path::new(&name)));
        project_or_named(directory.as_deref(), &name, layout, environment)
    }

    /// It reads all that is new, since no hook calls it.
    fn read(&self, path: &Path, from: &Cursor, _: u64, visit: &mut dyn FnMut(Event)) -> Result<Reading> {
        reader::read(path, from, visit)
    }

    fn progress(&self, cursor: Cursor) -> Option<Progress> {
        Some(State::of(&cursor)?.progress(cursor))
    }

    fn resume(&self, session: &SessionId, transcript: &Path, layout: &Layout) -> Option<String> {
        let variable = homes::variable_for(OtherAgent::Gemini, transcript, layout);
        transcript.exists().then(|| format!("{variable}gemini --resume {session}"))
    }
}

fn stores(layout: &Layout) -> Vec<PathBuf> {
    homes::all(OtherAgent::Gemini, layout).iter().map(|home| home.join("tmp")).collect()
}
