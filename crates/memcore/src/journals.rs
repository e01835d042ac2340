//! Reads journals: ours, and memsearch's where they are.

use std::path::{Path, PathBuf};

use chrono::{NaiveDate, NaiveTime};

use crate::files::{self, TextFile};
use crate::{Environment, Layout, Project, Result, SessionId, Time, from_local, redact};

/// What memsearch wrote when its model call failed.
const PLACEHOLDER: &str = "memory summary unavailable";

pub struct Folder {
    pub path: PathBuf,
    /// Whether every project writes to it.
    pub is_shared: bool,
}

/// One day's file.
pub struct Day {
    pub path: PathBuf,
    pub date: NaiveDate,
}

/// The lines under one heading.
#[derive(Clone, Debug)]
pub struct Block {
    pub time: Time,
    pub session: Option<SessionId>,
    pub transcript: Option<PathBuf>,
    /// Redacted, and without their bullets.
    pub lines: Vec<String>,
}

pub fn folders(layout: &Layout, project: &Project, environment: &Environment) -> Vec<Folder> {
    let in_project = [&project.root, project.checkout()].map(|folder| folder.join(".memsearch"));
    let named = environment.path("MEMSEARCH_DIR").map(|folder| project.directory.join(folder));
    let in_home = environment.path("HOME").map(|home| home.join(".memsearch"));
    let mut folders = vec![Folder { path: layout.journal(project), is_shared: false }];
    for folder in in_project.into_iter().chain(named).chain(in_home.clone()) {
        let is_shared = in_home.as_ref() == Some(&folder)
            || !folder.starts_with(project.checkout()) && !folder.starts_with(&project.root);
        let path = folder.join("memory");
        if folders.iter().all(|known| known.path != path) {
            folders.push(Folder { path, is_shared });
        }
    }
    folders
}

impl Folder {
    /// Oldest first.
    pub fn days(&self) -> Vec<Day> {
        let day = |path: PathBuf| {
            Some(Day { date: path.file_name()?.to_str()?.strip_suffix(".md")?.parse().ok()?, path })
        };
        files::list(&self.path).unwrap_or_default().into_iter().filter_map(day).collect()
    }
}

impl Day {
    /// In the file's order, without the empty ones.
    pub fn blocks(&self) -> Result<Vec<Block>> {
        let starting_at = |clock: NaiveTime| {
            let time = from_local(self.date.and_time(clock));
            Block { time, session: None, transcript: None, lines: Vec::new() }
        };
        let mut blocks = Vec::new();
        let mut open = starting_at(NaiveTime::MIN);
        let mut clock = NaiveTime::MIN;
        for line in redact(&TextFile::read_text(&self.path)?).lines().map(str::trim) {
            if line.starts_with('#') {
                let named =
                    line.rsplit(' ').next().and_then(|word| NaiveTime::parse_from_str(word, "%H:%M").ok());
                clock = named.unwrap_or(clock);
                blocks.push(std::mem::replace(&mut open, starting_at(clock)));
            } else if let Some(anchor) = line.strip_prefix("<!--") {
                let value =
                    |name: &str| anchor.trim_end_matches("-->").split_once(name).map(|(_, rest)| rest.trim());
                open.session = value("session:").and_then(|rest| rest.split(' ').next()?.parse().ok());
                open.transcript = value("transcript:").map(PathBuf::from);
            } else {
                let text = line.strip_prefix("- ").or(line.strip_prefix("* ")).unwrap_or(line).trim();
                let is_placeholder = text
                    .get(..PLACEHOLDER.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(PLACEHOLDER));
                if text.contains(char::is_alphanumeric) && !is_placeholder {
                    open.lines.push(text.to_owned());
                }
            }
        }
        blocks.push(open);
        blocks.retain(|block| !block.lines.is_empty());
        Ok(blocks)
    }
}

impl Block {
    /// The name of the client's folder for this block's session, if this machine has that folder.
    pub fn client_folder(&self, layout: &Layout) -> Option<&str> {
        let name = self.transcript.as_deref().and_then(Path::parent)?.file_name()?;
        name.to_str().filter(|_| layout.projects().join(name).is_dir())
    }
}
