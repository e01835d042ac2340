//! Loads what the brief depends on besides the memory files.

use memcore::Forgotten;

use crate::BriefRequest;
use crate::state::{GitContext, LeftOff, ProjectState};

pub struct BriefInputs {
    pub branch: Option<String>,
    pub state: ProjectState,
    pub git: GitContext,
    pub left_off: Option<LeftOff>,
    pub forgotten: Forgotten,
}

impl BriefInputs {
    pub fn load(BriefRequest { layout, project, settings, .. }: &BriefRequest) -> Self {
        let branch = project.branch();
        let state = ProjectState::load(layout, project);
        let forgotten = state.forgotten(layout, project);
        let on_branch = state.left_off.iter().find(|left_off| left_off.branch == branch);
        let ended =
            state.just_ended(layout, project).filter(|ended| on_branch.is_none() || ended.branch == branch);
        let left_off = ended.or(on_branch).or(state.left_off.first()).cloned();
        let git =
            if settings.git.enabled { GitContext::load(layout, project) } else { GitContext::default() };
        Self { branch, state, git, left_off, forgotten }
    }
}
