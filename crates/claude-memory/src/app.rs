//! Holds what every command is given: the folders, the environment, the project, and the way to print.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use memapi::{Memory, Summary};
use memcore::{Environment, Layout, Settings};
use serde::Serialize;

use crate::cli::Options;
use crate::output::change_lines;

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

    /// Returns the memory of the command's project.
    pub fn memory(&self) -> Result<Memory> {
        self.memory_in(None)
    }

    /// As `memory`, for a command that can also name the project's folder as an argument.
    pub fn memory_in(&self, directory: Option<&Path>) -> Result<Memory> {
        let directory = directory.or(self.options.project.as_deref()).unwrap_or(Path::new("."));
        let exists = memcore::files::real_path(directory).is_ok_and(|directory| directory.is_dir());
        ensure!(exists, "{} is not a folder. Name the project's folder with --project.", directory.display());
        Ok(Memory::of_directory(self.layout.clone(), self.environment.clone(), directory))
    }

    /// Reads the project's settings, with defaults for what cannot be read.
    pub fn settings(&self) -> Result<Settings> {
        Ok(Settings::read(&self.layout, Some(&self.memory()?.project), &self.environment))
    }

    pub fn prints_json(&self) -> bool {
        self.options.json
    }

    /// Prints a line that comes before the result. With `--json` it goes to standard error.
    pub fn tell(&self, line: &str) -> std::io::Result<()> {
        if self.options.json {
            writeln!(anstream::stderr(), "{line}")
        } else {
            writeln!(anstream::stdout(), "{line}")
        }
    }

    /// Prints `data` with `--json`, and otherwise the lines. Colour is dropped for pipes and `NO_COLOR`.
    pub fn print(&self, data: impl Serialize, lines: impl IntoIterator<Item: Display>) -> Result<()> {
        let text = match self.options.json {
            true => serde_json::to_string_pretty(&data)? + "\n",
            false => lines.into_iter().map(|line| format!("{line}\n")).collect(),
        };
        Ok(anstream::stdout().write_all(text.as_bytes())?)
    }

    pub fn print_change(&self, summary: Summary) -> Result<()> {
        self.print(&summary, change_lines(&summary))
    }
}
