//! Gives a unit test empty folders and a clock that stands still.

use memcore::{Environment, Layout, Project, Time};
use tempfile::TempDir;

pub struct Scratch {
    pub layout: Layout,
    pub environment: Environment,
    pub project: Project,
    _home: TempDir,
}

impl Scratch {
    /// Noon in UTC on a Wednesday in the middle of a month.
    pub const NOW: Time = Time::from_timestamp(1_778_673_600, 0).unwrap();
}

impl Default for Scratch {
    fn default() -> Self {
        let home = TempDir::new().unwrap();
        let path = memcore::files::real_path(home.path()).unwrap();
        let environment = Environment::from_iter([(crate::HOME_VARIABLE, &path)]).at(Self::NOW);
        let layout = Layout::from_environment(&environment).unwrap();
        std::fs::create_dir(path.join("shop")).unwrap();
        let project = Project::resolve(&path.join("shop"), &layout, &environment);
        Self { layout, environment, project, _home: home }
    }
}
