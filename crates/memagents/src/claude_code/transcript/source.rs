//! Finds Claude Code's transcripts: `projects/FOLDER/SESSION.jsonl`, with a folder for each starting directory.

use std::path::{Path, PathBuf};

use memcore::platform::comparable_name;
use memcore::transcript::{Cursor, Event};
use memcore::{Environment, Layout, Project, SessionId, decode_folder, encode_path, files, is_folder_for};

use super::header::read_header;
use super::reader::{self, State};
use crate::{Header, Progress, Reading, Result, TranscriptSource, homes};

pub struct Transcripts;

impl TranscriptSource for Transcripts {
    fn folders(&self, project: Option<&Project>, layout: &Layout) -> Result<Vec<PathBuf>> {
        let mut folders = files::list(&layout.projects())?;
        if let Some(project) = project {
            let mut starts = vec![encode_path(&project.directory)];
            starts.extend(project.checkouts().iter().map(|checkout| encode_path(checkout)));
            folders.retain(|folder| {
                let name = comparable_name(files::name_of(folder));
                starts.iter().any(|start| name.starts_with(&*comparable_name(start)))
            });
        }
        Ok(folders)
    }

    fn session_id(&self, path: &Path) -> Option<SessionId> {
        files::name_of(path).strip_suffix(".jsonl")?.parse().ok()
    }

    /// Entering a worktree moves a transcript to another folder, so it may be in any of them.
    fn find(&self, session: &SessionId, layout: &Layout) -> Option<PathBuf> {
        let folders = self.folders(None, layout).ok()?;
        folders.into_iter().map(|folder| folder.join(format!("{session}.jsonl"))).find(|path| path.is_file())
    }

    fn checked_path(&self, path: &Path, layout: &Layout) -> Result<PathBuf> {
        // Either folder may be a symlink: people keep the first in dotfiles and the second on another disk.
        homes::inside(path, &[layout.config().to_owned(), layout.projects()], None)
    }

    fn header(&self, path: &Path) -> Option<Header> {
        read_header(path)
    }

    /// The folder's name counts for more than `cwd`, because the project or the transcript may have moved.
    fn project(
        &self,
        folder: &Path,
        cwd: Option<&Path>,
        layout: &Layout,
        environment: &Environment,
    ) -> Project {
        let name = files::name_of(folder);
        let fitting = cwd.filter(|cwd| is_folder_for(name, cwd)).map(Path::to_owned);
        // A directory that is gone still has its path in its transcripts, and with that its opt-out.
        let recorded = || {
            let is_transcript = |path: &PathBuf| files::has_extension(path, "jsonl") && path.is_file();
            let first = files::list(folder).ok()?.into_iter().find(is_transcript)?;
            Some(read_header(&first)?.cwd).filter(|cwd| is_folder_for(name, cwd))
        };
        let memory = folder.join("memory");
        match fitting.or_else(|| decode_folder(name)).or(cwd.map(Path::to_owned)).or_else(recorded) {
            Some(directory) => Project::resolve(&directory, layout, environment),
            // The name encodes to itself, so this is the same project if its directory ever comes back.
            None => Project { root: name.into(), directory: name.into(), is_namesake: false, memory },
        }
    }

    fn read(
        &self,
        path: &Path,
        from: &Cursor,
        max_bytes: u64,
        visit: &mut dyn FnMut(Event),
    ) -> Result<Reading> {
        reader::read(path, from, max_bytes, visit)
    }

    fn progress(&self, cursor: Cursor) -> Option<Progress> {
        Some(State::of(&cursor)?.progress(cursor))
    }

    fn resume(&self, session: &SessionId, transcript: &Path, _: &Layout) -> Option<String> {
        transcript.exists().then(|| format!("claude --resume {session}"))
    }
}

/// Finds the last-changed transcript of a session that started in the project's directory or at its root.
pub fn newest(project: &Project, layout: &Layout) -> Option<(SessionId, PathBuf)> {
    let own = [&project.directory, project.checkout(), &project.root];
    let folders = own.map(encode_path);
    let paths = folders.iter().flat_map(|folder| files::list(&layout.projects().join(folder))).flatten();
    let dated = |path: PathBuf| Some((files::modified(&path)?, Transcripts.session_id(&path)?, path));
    // Another project may have the same encoded name.
    let is_foreign = |Header { cwd, .. }| {
        let cwd = files::real_path(&cwd).unwrap_or(cwd);
        folders.iter().any(|name| is_folder_for(name, &cwd)) && !own.contains(&cwd.as_path())
    };
    let mut found: Vec<_> = paths.filter_map(dated).collect();
    found.sort_unstable_by_key(|(modified, ..)| *modified);
    let (_, session, path) =
        found.into_iter().rfind(|(.., path)| !read_header(path).is_some_and(is_foreign))?;
    Some((session, path))
}
