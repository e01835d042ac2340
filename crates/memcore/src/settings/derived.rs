//! Answers the questions that take several settings together.

use super::connection::Address;
use super::schema::{Gc, Key, Settings};
use super::source::Source;
use crate::memory::{Scope, Size};
use crate::{Diagnosis, Environment, Project};

impl Settings {
    pub fn source_of(&self, key: &Key) -> Source {
        let last = self.sources.iter().rfind(|(name, _)| *name == key.name);
        last.map_or(Source::Default, |(_, source)| source.clone())
    }

    /// Tells whether an environment variable affects `excludes`. Other processes do not have it, and must
    /// be told.
    pub fn has_privacy_variable(&self) -> bool {
        let mut privacy = self.sources.iter().filter(|(name, _)| name.starts_with("privacy."));
        privacy.any(|(_, source)| matches!(source, Source::Environment(_)))
    }

    /// Tells whether nothing from this project may be stored or sent.
    pub fn excludes(&self, project: &Project, environment: &Environment) -> bool {
        let covers = |folder: &String| {
            let folder = environment.expand_home(folder.trim());
            let folder = crate::files::real_path(&folder).unwrap_or(folder);
            project.root.starts_with(&folder) || project.directory.starts_with(&folder)
        };
        !self.privacy.capture || self.privacy.excluded_projects.iter().any(covers)
    }

    /// Returns a warning for each address to which text and keys would travel unencrypted.
    pub fn unencrypted_addresses(&self) -> Vec<Diagnosis> {
        let addresses = [
            ("service.endpoint", &self.service.endpoint),
            ("anthropic.base_url", &self.anthropic.base_url),
            ("openai.base_url", &self.openai.base_url),
        ];
        let risk = "so others on the network can read the text and the key";
        let warning = |(key, address): (&str, &Address)| {
            let cause = format!("{key} is plain HTTP to {}, {risk}", address.host());
            let is_exposed = address.0.starts_with("http:") && !address.is_loopback();
            is_exposed.then(|| Diagnosis { cause, fix: "Use https.".into() })
        };
        addresses.into_iter().filter_map(warning).collect()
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
