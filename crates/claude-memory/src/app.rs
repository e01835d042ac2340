//! What a command is given: the folders, the environment, the project, and the way to print.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use memapi::Context;
use memcore::{Environment, Layout, Project, Settings};
use serde::Serialize;

use crate::cli::Options;

pub struct App {
    pub layout: Layout,
    pub environment: Environment,
    options: Options,
}

impl App {
    pub fn new(options: Options) -> Result<Self> {
        let environment: Environment = std::env::vars_os().collect();
        Ok(Self { layout: Layout::from_environment(&environment)?, environment, options })
    }

    pub fn context(&self) -> Result<Context> {
        Ok(self.prepare(Context::open(self.layout.clone(), self.environment.clone())?))
    }

    /// For a command that must also work where Claude Code's folder is read-only.
    pub fn context_to_read(&self) -> Result<Context> {
        Ok(self.prepare(Context::open_to_read(self.layout.clone(), self.environment.clone())?))
    }

    pub fn context_for_dry_run(&self) -> Result<Context> {
        Ok(Context::open_for_dry_run(self.layout.clone(), self.environment.clone())?)
    }

    /// On the first run, the command's project takes its key before an import can give it to a namesake.
    fn prepare(&self, context: Context) -> Context {
        let directory = self.options.project.as_deref().unwrap_or(Path::new("."));
        Project::resolve(directory, &self.layout, &self.environment);
        context
    }

    /// With defaults for what cannot be read.
    pub fn settings(&self) -> Result<Settings> {
        Ok(Settings::read(&self.layout, Some(&self.project()?), &self.environment))
    }

    /// The user's own file alone, without the project's or the environment.
    pub fn own_settings(&self) -> Settings {
        Settings::read(&self.layout, None, &Environment::default())
    }

    pub fn project(&self) -> Result<Project> {
        self.project_in(None)
    }

    pub fn project_in(&self, directory: Option<&Path>) -> Result<Project> {
        let directory = directory.or(self.options.project.as_deref()).unwrap_or(Path::new("."));
        ensure!(
            directory.canonicalize().is_ok_and(|directory| directory.is_dir()),
            "{} is not a folder. Name the project's folder with --project.",
            directory.display()
        );
        if !self.layout.keys().exists() && self.layout.database().exists() {
            // Opening it settles the keys of an earlier version's projects. Whoever needs it reports a failure.
            let _ = Context::open_to_read(self.layout.clone(), self.environment.clone());
        }
        Ok(Project::resolve(directory, &self.layout, &self.environment))
    }

    /// A line that comes before the result. With `--json` it goes to standard error.
    pub fn tell(&self, line: &str) -> Result<()> {
        Ok(if self.options.json {
            writeln!(anstream::stderr(), "{line}")
        } else {
            writeln!(anstream::stdout(), "{line}")
        }?)
    }

    /// Prints `data` with `--json`, and otherwise the lines. Colour is dropped for pipes and `NO_COLOR`.
    pub fn print<T: Serialize>(&self, data: &T, lines: impl FnOnce(&T) -> Vec<String>) -> Result<()> {
        let lines = if self.options.json { vec![serde_json::to_string_pretty(data)?] } else { lines(data) };
        let text: String = lines.into_iter().map(|line| line + "\n").collect();
        Ok(anstream::stdout().write_all(text.as_bytes())?)
    }
}
