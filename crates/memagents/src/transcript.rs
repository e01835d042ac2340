//! Defines how memcore finds and reads an agent's transcripts.

use std::ops::Range;
use std::path::{Path, PathBuf};

use memcore::transcript::{Cursor, Event};
use memcore::{Environment, Layout, Project, SessionId, Time};
use serde::{Deserialize, Serialize};

use crate::Result;

/// One agent's transcripts.
pub trait TranscriptSource {
    /// Lists the folders that may hold a project's transcripts, or those of every project.
    fn folders(&self, project: Option<&Project>, layout: &Layout) -> Result<Vec<PathBuf>>;

    /// Returns the session of a file in such a folder, or `None` if the file is not a transcript.
    fn session_id(&self, path: &Path) -> Option<SessionId>;

    /// Orders the files of one session, where their names tell which has replaced which. The greatest is the live one.
    fn generation(&self, _path: &Path) -> String {
        String::new()
    }

    /// Searches every folder for a session's transcript. That is too slow for a hook.
    fn find(&self, session: &SessionId, layout: &Layout) -> Option<PathBuf>;

    /// Resolves the links in a transcript's path, which need not exist yet. Fails outside the agent's folders.
    fn checked_path(&self, path: &Path, layout: &Layout) -> Result<PathBuf>;

    /// Reads what a transcript says about the start of its session, if it says anything.
    fn header(&self, path: &Path) -> Option<Header>;

    /// Finds the project of a transcript in `folder`. `cwd` is the directory in its header.
    fn project(
        &self,
        folder: &Path,
        cwd: Option<&Path>,
        layout: &Layout,
        environment: &Environment,
    ) -> Project;

    /// Visits the events after the cursor. If more than `max_bytes` are unread, the oldest are skipped.
    /// A turn must keep its `uuid` and `part` when the file is rewritten, so that it is stored only once.
    fn read(
        &self,
        path: &Path,
        from: &Cursor,
        max_bytes: u64,
        visit: &mut dyn FnMut(Event),
    ) -> Result<Reading>;

    /// Returns what a stored cursor says about its session, or `None` if the cursor has an unknown form.
    fn progress(&self, cursor: Cursor) -> Option<Progress>;

    /// Returns the command that resumes a session in its directory, or `None` if the agent no longer has it.
    fn resume(&self, session: &SessionId, transcript: &Path, layout: &Layout) -> Option<String>;
}

/// Finds the project of a directory. Sessions whose directory is not known get a project of this name.
pub(crate) fn project_or_named(
    directory: Option<&Path>,
    name: &str,
    layout: &Layout,
    environment: &Environment,
) -> Project {
    match directory.filter(|directory| directory.is_absolute()) {
        Some(directory) => Project::resolve(directory, layout, environment),
        None => {
            let memory = layout.projects().join(name).join("memory");
            Project { root: name.into(), directory: name.into(), is_namesake: false, memory }
        }
    }
}

pub struct Header {
    /// The directory in which the session started. It is empty if the format does not record it.
    pub cwd: PathBuf,
    /// Whether a person was at the session, and not only a program.
    pub is_attended: bool,
    /// Only an agent without hooks has to tell this.
    pub started: Option<Time>,
    /// Set if the directory was a checkout of git: the URL of its remote, which is empty if it had none.
    pub remote: Option<String>,
}

/// How far a transcript has been read, and what that part says about its session.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub cursor: Cursor,
    pub bytes: u64,
    pub lines: u64,
    pub damaged_lines: u64,
    /// The git branch that the session was last on.
    pub branch: Option<String>,
    /// Counts, for each tool, the calls that give no turn, such as reads and searches.
    pub other_calls: Vec<(String, u32)>,
    /// Where the session has run, from an agent that can resume it in another project.
    pub stays: Vec<Stay>,
}

/// The turns that a session spent in one directory, by their `seq`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stay {
    pub directory: PathBuf,
    pub turns: Range<u64>,
}

pub struct Reading {
    pub progress: Progress,
    /// Whether the file was read from its start, because it is no longer the one that the cursor was in.
    pub started_over: bool,
    pub skipped_bytes: u64,
}
