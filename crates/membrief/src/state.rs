//! Caches what the worker computes for the brief from the database and from git.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use memcore::memory::Scope;
use memcore::settings::Git;
use memcore::{Forgotten, Layout, Project, SessionId, Time, Tombstone, files, text};
use serde::{Deserialize, Serialize};

const LAST_ENDED: &str = "last-ended.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectState {
    /// False until the worker has computed all of it.
    pub is_known: bool,
    /// The latest session of each branch, newest first.
    pub left_off: Vec<LeftOff>,
    /// The sessions that were still open. One may end, and the next start, before the worker sees it.
    pub open: Vec<LeftOff>,
    /// The last few sessions, newest first, each with its title as its text.
    pub recent: Vec<LeftOff>,
    pub habits: Habits,
    /// The keys of the entries that name deleted files, and a fingerprint of what that was computed from.
    pub stale: (Vec<String>, String),
    /// Sessions whose lines in other tools' journals are hidden: forgotten, opted out, or another project's.
    #[serde(rename = "kept_out")]
    pub hidden_sessions: Vec<SessionId>,
    /// When all of the project was last forgotten.
    pub forgotten_at: Option<Time>,
    /// A stamp of every extra note's file, so that the hook need check only each `NoteSource`.
    #[serde(rename = "supplements")]
    pub extra_notes: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOff {
    pub session: SessionId,
    pub branch: Option<String>,
    pub at: Time,
    pub text: String,
    /// How Claude's last reply ended, if no model wrote `text`.
    #[serde(default)]
    pub reply: String,
    pub blockers: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Habits {
    /// The most used comes first.
    pub skills: Vec<Habit>,
    /// What the scan's bounds left out, if anything.
    pub limits: Vec<String>,
    /// A fingerprint of what was scanned, so that the same sessions are not scanned again.
    pub basis: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

    /// Returns what is forgotten, as far as the caches know it.
    pub fn forgotten(&self, layout: &Layout, project: &Project) -> Forgotten {
        let tombstones = |scope: &Scope| Tombstone::load_cached(layout, &scope.memory_file(layout, project));
        Forgotten {
            sessions: self.hidden_sessions.clone(),
            projects: Vec::from_iter(self.forgotten_at.map(|time| (project.key(), time))),
            entries: Scope::ALL.iter().flat_map(tombstones).collect(),
        }
    }

    pub fn record_end(layout: &Layout, project: &Project, session: &SessionId) -> io::Result<()> {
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

    /// Returns a fingerprint that changes with a commit, a checkout, the changelog, the settings or the day.
    pub fn basis_now(project: &Project, settings: &Git, now: Time) -> String {
        let Some(head) = project.head_files().filter(|_| settings.enabled) else { return String::new() };
        let paths = head.into_iter().chain(Self::CHANGELOGS.map(|name| project.checkout().join(name)));
        let stamps: Vec<_> = paths.map(|path| files::stamp_of(&path)).collect();
        let Git { days, max_commits, changelog, .. } = settings;
        text::fingerprint(format!("{stamps:?}{days}{max_commits}{changelog}{}", now.date_naive()))
    }
}

/// What the database knows about the entries of one memory file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Annotations {
    /// The annotations by key. Every entry that the worker has seen is here, even if nothing is known of it.
    pub entries: BTreeMap<String, Annotation>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    pub fn path(layout: &Layout, memory_file: &Path) -> PathBuf {
        layout.memory_cache(memory_file, "annotations")
    }
}

/// Returns the path of a cache for one checkout. Worktrees share memory, but not branches and commits.
pub(crate) fn for_checkout(layout: &Layout, project: &Project, name: &str) -> PathBuf {
    let checkout = text::fingerprint(project.checkout().as_os_str().as_encoded_bytes());
    layout.project_cache(project).join(format!("{name}-{checkout}.json"))
}
