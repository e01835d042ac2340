//! Describes where a setting got its value, or why it got none.

use std::fmt;
use std::path::{Path, PathBuf};

/// Where a value came from, the weakest first.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Default,
    GlobalFile(PathBuf),
    ProjectFile(PathBuf),
    Environment(String),
    /// A preset, and where that was chosen.
    Preset(&'static str, Box<Source>),
    /// The record of an opt-out whose folder has been renamed or deleted.
    Remembered(PathBuf),
}

impl Source {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::GlobalFile(_) => "global",
            Self::ProjectFile(_) => "project",
            Self::Environment(_) => "environment",
            Self::Preset(..) => "preset",
            Self::Remembered(_) => "remembered",
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::GlobalFile(path) | Self::ProjectFile(path) | Self::Remembered(path) => Some(path),
            Self::Preset(_, source) => source.path(),
            Self::Default | Self::Environment(_) => None,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Default => write!(formatter, "default"),
            Self::GlobalFile(path) | Self::ProjectFile(path) => {
                write!(formatter, "{} file {}", self.kind(), path.display())
            }
            Self::Remembered(path) => write!(formatter, "opt-out remembered in {}", path.display()),
            Self::Environment(name) => write!(formatter, "environment {name}"),
            Self::Preset(name, source) => write!(formatter, "preset {name}, from the {source}"),
        }
    }
}

/// A setting that was not applied. Its default, or a weaker source's value, stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// Names the place, the cause and the next step.
    pub message: String,
    /// Whether it may have been about privacy or spending, where a default is no safe guess.
    pub stops_capture: bool,
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let effect =
            if self.stops_capture { " No session is stored or learnt from until that is fixed." } else { "" };
        write!(formatter, "{}{effect}", self.message)
    }
}
