//! What the worker works out for the brief, from the database and from git.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use memcore::settings::Git;
use memcore::{Layout, Project, SessionId, Time, files, text};
use serde::{Deserialize, Serialize};

use crate::Situation;

const LAST_ENDED: &str = "last-ended.json";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectState {
    /// False for the empty value that stands in for a missing file.
    pub is_known: bool,
    /// The latest for each branch, newest first.
    pub left_off: Vec<LeftOff>,
    /// Of sessions that were still open, for a start that follows an end before the worker has seen it.
    pub open: Vec<LeftOff>,
    pub habits: Habits,
    /// The keys of entries that name files which have left the repository, and what that was worked out from.
    pub stale: (Vec<String>, String),
    /// Sessions that were forgotten, opted out or a namesake's, whose lines other tools' journals may have.
    pub kept_out: Vec<SessionId>,
    /// When all of the project was last forgotten.
    pub forgotten_at: Option<Time>,
    /// A stamp of every supplement's file, so that the hook need look only at their shelves.
    pub supplements: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LeftOff {
    pub session: SessionId,
    pub branch: Option<String>,
    pub at: Time,
    pub text: String,
    pub blockers: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Habits {
    /// The most used first.
    pub skills: Vec<Habit>,
    pub agents: Vec<Habit>,
    /// What the scan's bounds left out, if anything.
    pub limits: Vec<String>,
    /// What the scan saw, so that it is not repeated for nothing.
    pub basis: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Habit {
    pub name: String,
    pub sessions: usize,
}

impl ProjectState {
    pub fn load(layout: &Layout, project: &Project) -> Self {
        files::read_cache(&layout.project_cache(project).join("state.json"))
    }

    pub fn save(&self, layout: &Layout, project: &Project) -> io::Result<()> {
        files::update_cache(&layout.project_cache(project).join("state.json"), &serde_json::to_vec(self)?)
    }

    pub fn note_end(layout: &Layout, project: &Project, session: &SessionId) -> io::Result<()> {
        files::update_cache(&layout.project_cache(project).join(LAST_ENDED), &serde_json::to_vec(session)?)
    }

    pub(crate) fn just_ended(&self, layout: &Layout, project: &Project) -> Option<&LeftOff> {
        let ended: Option<SessionId> = files::read_cache(&layout.project_cache(project).join(LAST_ENDED));
        self.open.iter().find(|open| Some(&open.session) == ended.as_ref())
    }
}

/// The words of the latest commits and of the changelog, for one checkout.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GitContext {
    pub keywords: Vec<String>,
    /// See `basis_now`.
    pub basis: String,
}

impl GitContext {
    pub const CHANGELOGS: [&str; 3] = ["CHANGELOG.md", "CHANGES.md", "HISTORY.md"];

    pub fn load(layout: &Layout, project: &Project) -> Self {
        files::read_cache(&for_checkout(layout, project, "git"))
    }

    pub fn save(&self, layout: &Layout, project: &Project) -> io::Result<()> {
        files::update_cache(&for_checkout(layout, project, "git"), &serde_json::to_vec(self)?)
    }

    /// Changes with any commit or checkout, with the changelog, the settings and the day.
    pub fn basis_now(project: &Project, settings: &Git, now: Time) -> String {
        let Some(head) = project.head_files().filter(|_| settings.enabled) else { return String::new() };
        let paths = head.into_iter().chain(Self::CHANGELOGS.map(|name| project.checkout().join(name)));
        let stamps: Vec<_> = paths.map(|path| files::stamp_of(&path)).collect();
        text::fingerprint(format!(
            "{stamps:?}{}{}{}{}",
            settings.days,
            settings.max_commits,
            settings.changelog,
            now.date_naive()
        ))
    }

    pub(crate) fn is_current(&self, situation: &Situation) -> bool {
        self.basis == Self::basis_now(situation.project, &situation.settings.git, situation.now)
    }
}

/// What the database knows about the entries of one memory file.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Annotations {
    /// By key. An entry of which nothing is known is here too, which shows that the worker has seen it.
    pub entries: BTreeMap<String, Annotation>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Annotation {
    /// When it was last said or confirmed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    pub confirming_sessions: usize,
}

impl Annotations {
    pub fn path(layout: &Layout, index: &Path) -> PathBuf {
        layout.memory_cache(index, "annotations")
    }

    pub fn save(&self, layout: &Layout, index: &Path) -> io::Result<()> {
        files::update_cache(&Self::path(layout, index), &serde_json::to_vec(self)?)
    }
}

/// Worktrees share a memory, but each has its own branch and commits.
pub(crate) fn for_checkout(layout: &Layout, project: &Project, name: &str) -> PathBuf {
    let checkout = text::fingerprint(project.checkout().as_os_str().as_encoded_bytes());
    layout.project_cache(project).join(format!("{name}-{checkout}.json"))
}
