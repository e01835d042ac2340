//! Reads the settings from each source in turn. A later source overrides an earlier one.

use std::path::{Path, PathBuf};

use toml::Value;

use super::file::{self, Line};
use super::key::canonical_name;
use super::opt_outs;
use super::schema::{KEYS, Key, Settings};
use super::source::{Problem, Source};
use super::value::Preset;
use crate::files::TextFile;
use crate::{Environment, Layout, Project};

/// `active-development` puts the same keys back to their defaults.
const RESEARCH: [(&str, f64); 8] = [
    ("ranking.time_decay", 0.25),
    ("ranking.tag_relevance", 0.35),
    ("ranking.content_relevance", 0.20),
    ("ranking.content_quality", 0.30),
    ("ranking.conversation_relevance", 0.20),
    ("ranking.min_score", 0.3),
    ("ranking.time_decay_rate", 0.03),
    ("git.weight", 1.0),
];
const MAX_PROBLEMS: usize = 20;
const CAPTURE: &str = "privacy.capture";

pub fn project_file(folder: &Path) -> PathBuf {
    folder.join(".claude/memcore.toml")
}

impl Settings {
    /// Reads the settings for work that stores, sends or spends. It fails while a privacy or spending
    /// setting cannot be read.
    pub fn load(
        layout: &Layout,
        project: Option<&Project>,
        environment: &Environment,
    ) -> crate::Result<Self> {
        let settings = Self::read(layout, project, environment);
        match settings.problems.iter().find(|problem| problem.stops_capture) {
            Some(problem) => Err(crate::Error::Settings(problem.to_string())),
            None => Ok(settings),
        }
    }

    /// Reads every source. What cannot be read is listed in `problems`.
    pub fn read(layout: &Layout, project: Option<&Project>, environment: &Environment) -> Self {
        let mut settings = Self::default();
        settings.read_file(&Source::GlobalFile(layout.settings()), None);
        // A worktree may have its own copy, and an untracked one in the main checkout still counts.
        let mut folders: Vec<&Path> =
            project.map_or(Vec::new(), |project| vec![&project.root, project.checkout(), &project.directory]);
        folders.dedup();
        let mut opted_out_by = None;
        for folder in folders {
            let before = settings.capture_blockers();
            settings.read_file(&Source::ProjectFile(project_file(folder)), project);
            opted_out_by = opted_out_by.or((settings.capture_blockers() > before).then_some(folder));
        }

        for key in KEYS.iter().filter(|_| environment.has_any("MEMCORE_")) {
            let variable = key.variable();
            let Some(text) = environment.text(&variable) else { continue };
            let source = Source::Environment(variable.clone());
            if let Err(cause) = key.parse(text).and_then(|value| settings.set(key, &value, &source)) {
                settings.report(format!("{variable}: {cause}"), key.is_guarded());
            }
        }
        if let Some(project) = project {
            let listed = settings.privacy.excluded_projects.iter();
            let listed = Vec::from_iter(listed.map(|entry| environment.expand_home(entry.trim())));
            let record = opt_outs::update(layout, project, opted_out_by, &listed);
            if let Some(record) = record.filter(|_| !settings.excludes(project, environment)) {
                settings.privacy.capture = false;
                settings.sources.push((CAPTURE, Source::Remembered(record)));
            }
        }
        settings
    }

    /// Counts the things that stop capture. A file that cannot be read counts, since it may be an opt-out.
    fn capture_blockers(&self) -> usize {
        let is_off = |(name, _): &&(&str, Source)| *name == CAPTURE && !self.privacy.capture;
        self.sources.iter().filter(is_off).count()
            + self.problems.iter().filter(|problem| problem.stops_capture).count()
    }

    fn read_file(&mut self, source: &Source, project: Option<&Project>) {
        let Some(path) = source.path() else { return };
        let file = project.map_or_else(|| TextFile::read(path), |project| project.read_file(path));
        let mut lines = match file {
            Ok(None) => return,
            Ok(Some(file)) => file::parse(&file.text),
            // Where there is no folder there is no file.
            Err(crate::Error::Io(error)) if error.kind() == std::io::ErrorKind::NotADirectory => return,
            Err(error) => return self.report(error.to_string(), true),
        };
        // The file's other settings go over its preset.
        lines.sort_unstable_by_key(|(number, line)| {
            (!matches!(line, Line::Setting { name, .. } if canonical_name(name) == "preset"), *number)
        });
        for (number, line) in lines {
            if let Err((cause, stops_capture)) = self.apply(line, source) {
                self.report(format!("{}: line {number}: {cause}", path.display()), stops_capture);
            }
        }
    }

    /// Applies one line of a file, or fails with the cause and whether that stops capture.
    fn apply(&mut self, line: Line, source: &Source) -> Result<(), (String, bool)> {
        let (name, value) = match line {
            Line::Setting { name, value } => (name, value),
            Line::Broken { table, cause } => {
                let table = canonical_name(&table);
                let is_in_table = |key: &&Key| key.name.split_once('.').is_some_and(|(own, _)| own == table);
                let mut keys = KEYS.iter().filter(is_in_table).peekable();
                let is_harmless = keys.peek().is_some() && !keys.any(Key::is_guarded);
                return Err((format!("{cause}. Correct or remove that line."), !is_harmless));
            }
        };
        let key = Key::named(&name).map_err(|cause| {
            let name = canonical_name(&name);
            let is_sensitive = matches!(name.split_once('.'), Some(("privacy" | "spend" | "history", _)));
            (cause, is_sensitive || Key::nearest(&name).is_some_and(Key::is_guarded))
        })?;
        let value = key.checked(&value).map_err(|cause| (cause, key.is_guarded()))?;
        let is_project = matches!(source, Source::ProjectFile(_));
        if is_project && !key.project_may_set(key.value_in(self).as_ref(), &value) {
            let fix = "Set it in your own config.toml.";
            return Err((format!("a project's file may not set {} that way. {fix}", key.name), false));
        }
        self.set(key, &value, source).map_err(|cause| (cause, key.is_guarded()))
    }

    fn set(&mut self, key: &Key, value: &Value, source: &Source) -> Result<(), String> {
        key.apply(self, value)?;
        self.sources.push((key.name, source.clone()));
        if key.name == "preset" {
            let source = Source::Preset(self.preset.name(), source.clone().into());
            for (name, research) in RESEARCH {
                let key = Key::named(name)?;
                let value = match self.preset {
                    Preset::Research => Some(research.into()),
                    Preset::Active => key.value_in(&Self::default()),
                };
                value.map_or(Ok(()), |value| self.set(key, &value, &source))?;
            }
        }
        Ok(())
    }

    fn report(&mut self, message: String, stops_capture: bool) {
        if self.problems.len() < MAX_PROBLEMS
            || stops_capture && !self.problems.iter().any(|problem| problem.stops_capture)
        {
            self.problems.push(Problem { message: crate::redact(&message), stops_capture });
        }
    }
}
