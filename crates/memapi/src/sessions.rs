//! Lists sessions by time, file and branch.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;

use chrono::NaiveDate;
use memagents::Agent;
use memcore::{SessionId, Time, local_date};
use memstore::db::Session;
use memstore::sessions::Activity;
use memstore::{Context, identity, sessions};
use memworker::Depth;
use serde::Serialize;

use crate::memory::Opened;
use crate::{Error, Memory, Result};

/// Says which sessions to list. The times and the path are as the user wrote them.
#[derive(Debug, Default)]
pub struct SessionFilter {
    pub since: Option<String>,
    pub until: Option<String>,
    pub file: Option<String>,
    pub branch: Option<String>,
    pub all_projects: bool,
    pub limit: usize,
}

#[derive(Debug, Serialize)]
pub struct Sessions {
    pub sessions: Vec<SessionView>,
    /// Whether the limit left some out.
    pub more: bool,
    /// What could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct SessionView {
    pub id: SessionId,
    pub title: String,
    pub agent: Agent,
    pub project: PathBuf,
    /// The branch that it was last on.
    pub branch: Option<String>,
    pub started: Time,
    pub ended: Time,
    /// The local dates on which it was active.
    pub days: BTreeSet<NaiveDate>,
    /// The files that Claude edited. Those that the filter asked for come first.
    pub files: Vec<PathBuf>,
    /// `None` when the client no longer has the transcript.
    pub resume: Option<String>,
}

impl Memory {
    /// Lists sessions, newest first. Those whose text is forgotten or no longer kept are left out, and so are those in
    /// which another tool had a text processed.
    pub fn sessions(&self, filter: &SessionFilter) -> Result<Sessions> {
        let since = self.when("since", filter.since.as_deref())?.map(|when| when.start);
        let until = self.when("until", filter.until.as_deref())?.map(|when| when.end.unwrap_or(when.start));
        let period = since.unwrap_or(Time::MIN_UTC)..until.unwrap_or(Time::MAX_UTC);
        if period.is_empty() {
            return Err(Error::Refused("the period ends before it starts. Swap `since` and `until`.".into()));
        }
        if filter.file.as_ref().is_some_and(|path| path.trim().is_empty()) {
            return Err(Error::Refused("the file's path is empty. Name a file or a folder.".into()));
        }
        let depth = if filter.all_projects { Depth::AllTranscripts } else { Depth::Transcripts };
        let Opened { context, project, caught_up } = self.read_conversations(depth)?;
        let own = [vec![project.clone()], identity::clones(context, project)].concat();
        let editors_of = |path| sessions::editors_of(context, &own, filter.all_projects, path);
        let editors = filter.file.as_deref().map(editors_of).transpose()?;

        let mut found = Vec::new();
        for id in context.store.sessions_spanning((!filter.all_projects).then_some(&own), &period)? {
            if found.len() > filter.limit {
                break;
            }
            if editors.as_ref().is_none_or(|editors| editors.contains_key(&id))
                && let Some(session) = context.store.session(&id)?
                && (filter.branch.is_none() || filter.branch == session.progress.branch)
                && !context.store.has_only_machine_prompts(&id)?
                && let Some(mut activity) = Activity::of(context, &session)?
                && activity.times.iter().any(|time| period.contains(time))
            {
                if let Some(wanted) = editors.as_ref().and_then(|editors| editors.get(&id)) {
                    activity.files.sort_by_cached_key(|file| !wanted.contains(file));
                }
                found.push(SessionView::new(context, session, activity)?);
            }
        }
        found.sort_by_key(|session| Reverse(session.ended));
        let more = found.len() > filter.limit;
        found.truncate(filter.limit);
        Ok(Sessions { sessions: found, more, warnings: caught_up.warnings })
    }
}

impl SessionView {
    /// Returns `None` if nothing that was said in the session is stored.
    pub(crate) fn of(context: &Context, id: &SessionId) -> Result<Option<Self>> {
        let Some(session) = context.store.session(id)? else { return Ok(None) };
        Activity::of(context, &session)?.map(|activity| Self::new(context, session, activity)).transpose()
    }

    fn new(context: &Context, session: Session, activity: Activity) -> Result<Self> {
        Ok(Self {
            title: sessions::title(context, &session.id)?.unwrap_or_else(|| "(no title)".into()),
            resume: resume_command(context, &session),
            id: session.id,
            agent: session.agent,
            project: session.project.root,
            branch: session.progress.branch,
            started: activity.started,
            ended: activity.ended,
            days: activity.times.into_iter().map(local_date).collect(),
            files: activity.files,
        })
    }

    /// Names the first files, and counts the rest. Returns `None` if there are none.
    pub fn first_files(&self, count: usize) -> Option<String> {
        memstore::sessions::first_files(&self.files, count)
    }

    /// Says in local time when it ran, on which branch, and in which other agent.
    pub fn when_and_where(&self) -> String {
        let [started, ended] = [self.started, self.ended].map(|time| time.with_timezone(&chrono::Local));
        let whole = "%a %Y-%m-%d %H:%M";
        let end = match self.days.len() {
            1 => ended.format("%H:%M").to_string(),
            days => format!("{}, active on {days} days", ended.format(whole)),
        };
        let branch = self.branch.as_ref().map(|branch| format!(", branch {branch}")).unwrap_or_default();
        let agent = other_agent(self.agent).map(|name| format!(", in {name}")).unwrap_or_default();
        format!("{} to {end}{branch}{agent}", started.format(whole))
    }
}

/// Returns the agent's name, unless it is Claude Code, which goes without saying.
pub(crate) fn other_agent(agent: Agent) -> Option<&'static str> {
    (agent != Agent::ClaudeCode).then(|| agent.title())
}

pub(crate) fn resume_command(
    context: &Context,
    Session { id, agent, project, transcript, .. }: &Session,
) -> Option<String> {
    let command = agent.transcripts().resume(id, transcript, &context.layout)?;
    if project.directory.is_relative() {
        return Some(command);
    }
    Some(format!("cd {} && {command}", shlex::try_quote(&memcore::files::slashed(&project.directory)).ok()?))
}
