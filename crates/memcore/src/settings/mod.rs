//! Settings: defaults, then the user's file, then what a project's file may change, then the environment.

mod connection;
mod file;
mod key;
mod layers;
mod opt_outs;
mod schema;
mod source;
mod value;

use std::fmt;

pub use connection::{Address, FullPath, Protocol, Provider, Secret, Transport};
pub use key::{Key, Reach};
pub use layers::project_file;
pub use opt_outs::predates_folder;
pub use schema::{Git, KEYS, Ranking, Recall, Service, Settings, Spend, TABLES};
pub use source::Source;
pub use toml::Value;
pub use value::Window;

use crate::memory::{Scope, Size};
use crate::{Environment, Error, Layout, Project, Result};
use schema::Gc;

/// A setting that was not applied. Its default, or a weaker source's value, stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// Names the place, the cause and the next step.
    pub message: String,
    /// Whether it may have been about privacy or spending, where a default is no safe guess.
    pub stops_capture: bool,
}

impl Settings {
    /// For all that stores, sends or spends: it fails while such a setting cannot be read.
    pub fn load(layout: &Layout, project: Option<&Project>, environment: &Environment) -> Result<Self> {
        let settings = Self::read(layout, project, environment);
        match settings.problems.iter().find(|problem| problem.stops_capture) {
            Some(problem) => Err(Error::Settings(problem.to_string())),
            None => Ok(settings),
        }
    }

    pub fn source_of(&self, key: &Key) -> Source {
        self.sources
            .iter()
            .rfind(|(name, _)| *name == key.name)
            .map_or(Source::Default, |(_, source)| source.clone())
    }

    /// Whether a variable has a say in `excludes`. Other processes do not have it, and must be told.
    pub fn has_privacy_variable(&self) -> bool {
        self.sources
            .iter()
            .any(|(name, source)| name.starts_with("privacy.") && matches!(source, Source::Environment(_)))
    }

    /// Whether nothing from this project may be stored or sent.
    pub fn excludes(&self, project: &Project, environment: &Environment) -> bool {
        let covers = |folder: &String| {
            let folder = environment.expand_home(folder.trim());
            let folder = folder.canonicalize().unwrap_or(folder);
            project.root.starts_with(&folder) || project.directory.starts_with(&folder)
        };
        !self.privacy.capture || self.privacy.excluded_projects.iter().any(covers)
    }
}

impl Gc {
    pub fn due_after_extractions(&self, scope: Scope) -> Size {
        match scope {
            Scope::Project => Size { lines: self.due_lines, chars: self.due_chars },
            Scope::Global => Size { lines: self.global_due_lines, chars: usize::MAX },
        }
    }

    pub fn due_at_session_end(&self) -> Size {
        Size { lines: self.session_end_lines, chars: self.session_end_chars }
    }

    pub fn target(&self, scope: Scope) -> Size {
        match scope {
            Scope::Project => Size { lines: self.target_lines, chars: self.target_chars },
            Scope::Global => Size { lines: self.global_target_lines, chars: usize::MAX },
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let effect = if self.stops_capture { " Nothing is captured until that is mended." } else { "" };
        write!(formatter, "{}{effect}", self.message)
    }
}
