//! Loads what the brief depends on besides the memory files.

use memcore::memory::{Retired, Scope};
use memcore::{SessionId, Sketch, Time};

use crate::BriefRequest;
use crate::state::{GitContext, LeftOff, ProjectState};

pub struct BriefInputs {
    pub branch: Option<String>,
    pub state: ProjectState,
    pub git: GitContext,
    pub left_off: Option<LeftOff>,
    /// The entries that the user took out.
    pub removed: Vec<Retired>,
    /// The entries that left the memory files in any other way.
    pub replaced: Vec<Retired>,
}

impl BriefInputs {
    pub fn load(BriefRequest { layout, project, settings, .. }: &BriefRequest) -> Self {
        let branch = project.branch();
        let state = ProjectState::load(layout, project);
        let retired =
            Scope::ALL.iter().flat_map(|scope| Retired::load(layout, &scope.index(layout, project)));
        let (removed, replaced) = retired.partition(|entry| entry.by_user);
        let on_branch = state.left_off.iter().find(|left_off| left_off.branch == branch);
        let left_off = state.just_ended(layout, project).or(on_branch).or(state.left_off.first()).cloned();
        let git =
            if settings.git.enabled { GitContext::load(layout, project) } else { GitContext::default() };
        Self { branch, state, git, left_off, removed, replaced }
    }

    /// Tells whether the text says what an entry said that the user has taken out since.
    pub fn was_removed(&self, text: &str, time: Time, session: Option<&SessionId>) -> bool {
        !self.removed.is_empty() && {
            let words = Sketch::of(text);
            self.removed.iter().any(|entry| entry.is_echoed_by(&words, time, session))
        }
    }
}
