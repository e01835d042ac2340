//! Finds the project of a checkout that is gone, by its remote. Codex's app deletes the worktrees that it makes.

use memcore::Project;

use crate::db::Place;
use crate::{Context, Result, identity};

/// The repositories that are known, and the identities of the excluded folders.
pub(super) struct Checkouts {
    places: Vec<Place>,
    excluded: Vec<Option<String>>,
}

impl Checkouts {
    /// `current` is the project of the command, which may be new.
    pub fn load(context: &Context, current: Option<&Project>) -> Result<Self> {
        let Context { layout, environment, store, .. } = context;
        for project in store.projects()?.iter().chain(current) {
            identity::record(context, project)?;
        }
        let identify = |folder: &String| {
            identity::identify(&Project::resolve(
                &environment.expand_home(folder.trim()),
                layout,
                environment,
            ))
        };
        let excluded = context.global_settings()?.privacy.excluded_projects.iter().map(identify).collect();
        Ok(Self { places: store.places()?, excluded })
    }

    /// Returns the project for a session from the folder `gone`, or `None` if it may be from an excluded one.
    pub fn project_for(&self, context: &Context, gone: Project, remote: &str) -> Option<Project> {
        let identity = Some(identity::of_remote(remote));
        let clones = Vec::from_iter(self.places.iter().filter(|place| place.identity == identity));
        let is_allowed = |place: &&Place| context.is_let_in(&place.project).unwrap_or(false);
        if self.excluded.contains(&identity) || !clones.iter().all(is_allowed) {
            return None;
        }
        match clones.iter().find(|place| !place.project.is_gone()) {
            Some(place) => Some(place.project.clone()),
            // An excluded folder may hold any number of repositories.
            None => (!clones.is_empty() || self.excluded.is_empty()).then_some(gone),
        }
    }
}
