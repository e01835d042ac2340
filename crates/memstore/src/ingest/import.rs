//! Stores the text of transcripts that no hook reported. No model reads it unless a backfill is asked for.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::mpsc;

use memagents::Agent;
use memcore::{Project, Settings, Time, text};

use super::backlog::store_as_backlog;
use super::checkouts::Checkouts;
use super::discover::{self, Discovery, Transcript};
use super::limits::Limits;
use super::new_lines::NewLines;
use crate::db::Session;
use crate::{Context, Result};

/// One step holds the intake lock for about a second at most.
const STEP_BYTES: u64 = 256 << 20;
const STEP_TRANSCRIPTS: usize = 2_000;
const MAX_READERS: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub bytes_read: u64,
    pub total_bytes: u64,
}

/// Takes in transcripts step by step, so that more urgent work can run in between.
#[derive(Default)]
pub struct Import {
    found: Discovery,
    limits: Limits,
    /// The project for each folder and starting directory, or `None` for one that must be left out.
    projects: HashMap<(PathBuf, Option<PathBuf>), Option<Project>>,
    /// The folders in which a transcript was left out that may be let in later.
    skipped: HashSet<PathBuf>,
    /// The project that was asked for, if only one was.
    current: Option<Project>,
    /// It is loaded for the first session that needs it.
    checkouts: Option<Checkouts>,
    pub progress: Progress,
    pub transcripts_read: usize,
    pub warnings: Vec<String>,
}

impl Import {
    pub fn of_everything(context: &Context) -> Result<Self> {
        Self::new(context, |agents| discover::everything(context, agents))
    }

    /// Finds what is new in one project, or in all.
    pub fn of_news(context: &Context, project: Option<&Project>) -> Result<Self> {
        let import = Self::new(context, |agents| discover::changed(context, agents, project))?;
        Ok(Self { current: project.cloned(), ..import })
    }

    pub fn has_transcripts(&self) -> bool {
        !self.found.transcripts.is_empty()
    }

    fn new(context: &Context, discover: impl FnOnce(&[Agent]) -> Result<Discovery>) -> Result<Self> {
        let limits = Limits::load(context)?;
        let mut found =
            if limits.keeps_anything() { discover(&limits.agents)? } else { Discovery::default() };
        found.transcripts.retain(|transcript| Time::from(transcript.modified) >= limits.cutoff);
        let total_bytes = found.transcripts.iter().map(|transcript| transcript.bytes).sum();
        Ok(Self { found, limits, progress: Progress { bytes_read: 0, total_bytes }, ..Self::default() })
    }

    pub fn is_done(&self) -> bool {
        self.found.transcripts.is_empty() && self.found.folder_times.is_empty()
    }

    /// Stores the newest transcripts that are left, and returns the sessions that opted out. The caller holds
    /// the intake lock.
    pub fn step(&mut self, context: &Context, report: &mut impl FnMut(Progress)) -> Result<Vec<Session>> {
        let store = &context.store;
        if self.transcripts_read > 0 && store.used_bytes()? >= self.limits.max_bytes {
            let left = text::count(self.found.transcripts.drain(..).count(), "older transcript");
            self.warnings.push(format!("history.max_megabytes is reached: {left} not stored"));
        }
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while let Some(transcript) =
            self.found.transcripts.pop_if(|_| bytes < STEP_BYTES && batch.len() < STEP_TRANSCRIPTS)
        {
            bytes += transcript.bytes;
            batch.push(transcript);
        }
        // The first session to store a record owns it, and that should not be a fork.
        // Codex's ids rise with time, and hold where its files were copied or compressed.
        batch.sort_by_key(|one| ((one.agent == Agent::Codex).then(|| one.session.clone()), one.created));
        let mut sessions = Vec::new();
        for transcript in &batch {
            match self.session_for(context, transcript)? {
                Some(session) => sessions.push((session, transcript.bytes)),
                None => self.progress.total_bytes -= transcript.bytes,
            }
        }

        store.transaction(|| {
            let opted_out = self.read_all(context, &sessions, report)?;
            if self.found.transcripts.is_empty() {
                let mut times =
                    self.found.folder_times.drain(..).filter(|(folder, ..)| !self.skipped.contains(folder));
                times.try_for_each(|(_, property, time)| {
                    store.set_property(None, &property, time).map(drop)
                })?;
            }
            Ok(opted_out)
        })
    }

    /// Returns the session to read a transcript into, or `None` if it must be left alone.
    fn session_for(&mut self, context: &Context, transcript: &Transcript) -> Result<Option<Session>> {
        let source = transcript.agent.transcripts();
        let Ok(path) = source.checked_path(&transcript.path, &context.layout) else { return Ok(None) };
        let known = context.store.session(&transcript.session)?;
        let header = known.is_none().then(|| source.header(&path)).flatten();
        let folder = transcript.path.parent().unwrap_or(&transcript.path);
        let is_replaced = known.as_ref().is_some_and(|known| {
            known.agent != transcript.agent || source.generation(&known.transcript) > source.generation(&path)
        });
        if is_replaced {
            return Ok(None);
        }
        // Only its first record tells the project of a Codex session, and that may be still to come.
        if transcript.agent == Agent::Codex && known.is_none() && header.is_none() {
            self.skipped.insert(folder.to_owned());
            self.warnings.extend(
                (transcript.bytes > 0)
                    .then(|| format!("{} was not stored: its first record cannot be read", path.display())),
            );
            return Ok(None);
        }
        let started_in = header.as_ref().map(|header| &header.cwd);
        let cwd = known.as_ref().map(|known| &known.project.directory).or(started_in);
        let project = self.projects.entry((folder.to_owned(), cwd.cloned())).or_insert_with(|| {
            let project = known.as_ref().map_or_else(
                || source.project(folder, cwd.map(PathBuf::as_path), &context.layout, &context.environment),
                |known| known.project.clone(),
            );
            let settings =
                context.settings(&project).inspect_err(|error| self.warnings.push(error.to_string()));
            settings
                .is_ok_and(|settings| is_let_in(context, transcript.agent, &project, &settings))
                .then_some(project)
        });
        let mut project = project.clone();
        if let Some(remote) = header.as_ref().and_then(|header| header.remote.as_deref())
            && let Some(gone) =
                project.take_if(|project| project.directory.is_absolute() && !project.directory.exists())
        {
            let checkouts = match &mut self.checkouts {
                Some(checkouts) => checkouts,
                empty => empty.insert(Checkouts::load(context, self.current.as_ref())?),
            };
            project = checkouts.project_for(context, gone, remote);
        }
        // The project may be let in again, and then its folder must be looked through.
        self.skipped.extend(project.is_none().then(|| folder.to_owned()));
        let Some(project) = project else { return Ok(None) };
        if known.as_ref().is_none_or(|known| known.stamp.is_empty())
            && memcore::settings::predates_folder(&context.layout, &project, transcript.created)
        {
            return Ok(None);
        }
        let attended = header.is_none_or(|header| header.is_attended);
        let session = known.unwrap_or_else(|| {
            Session::found(transcript.session.clone(), transcript.agent, project, attended)
        });
        Ok((!session.watched && !session.opted_out).then_some(Session { transcript: path, ..session }))
    }

    /// Reads on several threads and stores on this one, in order. Returns the sessions that opted out.
    fn read_all(
        &mut self,
        context: &Context,
        sessions: &[(Session, u64)],
        report: &mut impl FnMut(Progress),
    ) -> Result<Vec<Session>> {
        let readers =
            std::thread::available_parallelism().map_or(1, usize::from).min(MAX_READERS).min(sessions.len());
        std::thread::scope(|scope| {
            let start_reader = |first: usize| {
                let (sender, receiver) = mpsc::sync_channel(4);
                let own = sessions.iter().skip(first).step_by(readers);
                scope.spawn(move || {
                    own.map(|(session, _)| NewLines::read(session))
                        .try_for_each(|lines| sender.send(lines).ok())
                });
                receiver
            };
            let receivers: Vec<_> = (0..readers).map(start_reader).collect();
            let mut opted_out = Vec::new();
            for ((session, bytes), receiver) in sessions.iter().zip(receivers.iter().cycle()) {
                match receiver.recv() {
                    Ok(Ok(Some(lines))) => {
                        let mut session = session.clone();
                        lines.store(context, &mut session)?;
                        store_as_backlog(context, &mut session)?;
                        self.transcripts_read += 1;
                        opted_out.extend(session.opted_out.then_some(session));
                    }
                    Ok(Err(error)) => self.warnings.push(error.to_string()),
                    Ok(Ok(None)) | Err(_) => {}
                }
                self.progress.bytes_read += bytes;
                report(self.progress);
            }
            Ok(opted_out)
        })
    }
}

/// Tells whether a project's sessions may be stored. Another agent's session whose directory is not known may be
/// from any of the folders that the user has excluded.
pub(super) fn is_let_in(context: &Context, agent: Agent, project: &Project, settings: &Settings) -> bool {
    let is_doubtful = agent != Agent::ClaudeCode
        && project.root.is_relative()
        && !settings.privacy.excluded_projects.is_empty();
    !is_doubtful && !settings.excludes(project, &context.environment)
}
