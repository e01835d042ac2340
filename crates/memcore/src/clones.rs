//! Finds the other clones of a project, with which it shares its history.

use crate::{Environment, Layout, Project, Settings};

/// Lists the project's other checkouts that have their own `.git`, gone or not. Excluded ones are left out.
pub fn clones(layout: &Layout, project: &Project, environment: &Environment) -> Vec<Project> {
    let mut clones = project.places(layout);
    clones.retain(|clone| {
        let is_let_in = |settings: Settings| !settings.excludes(clone, environment);
        clone.root != project.root && Settings::load(layout, Some(clone), environment).is_ok_and(is_let_in)
    });
    clones
}
