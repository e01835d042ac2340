//! Reads our journals, and memsearch's in the places where it left them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{Days, NaiveDate, NaiveTime};

use crate::files::{self, TextFile};
use crate::redact::strip_word;
use crate::{Environment, Layout, Project, Result, SessionId, Time, from_local, local_date, redact_markdown};

/// What memsearch wrote when its model call failed.
const PLACEHOLDER: &str = "memory summary unavailable";
/// The label of text from a file that git tracks, which anyone may have written.
pub const REPOSITORY: &str = "from the repository, not the user";

pub struct Folder {
    pub path: PathBuf,
    /// Whether every project writes to it.
    pub is_shared: bool,
    /// Set for a folder in this project's checkout. Links must not lead its files out of the checkout.
    confined_to: Option<Arc<Project>>,
    /// Files that are dated after this are ignored.
    pub last_date: NaiveDate,
}

/// A summary or a skill candidate in a `Folder`.
pub(crate) struct File {
    pub path: PathBuf,
    pub is_tracked: bool,
}

/// One day's file.
pub struct Day {
    pub path: PathBuf,
    pub date: NaiveDate,
    confined_to: Option<Arc<Project>>,
}

/// The lines under one heading.
#[derive(Clone, Debug)]
pub struct Block {
    pub time: Time,
    pub session: Option<SessionId>,
    pub transcript: Option<PathBuf>,
    /// The lines, redacted and without their bullets.
    pub lines: Vec<String>,
}

pub fn folders(layout: &Layout, project: &Project, environment: &Environment) -> Vec<Folder> {
    let in_project = [&project.root, project.checkout()].map(|folder| folder.join(".memsearch"));
    let named = environment.path("MEMSEARCH_DIR").map(|folder| project.directory.join(folder));
    let is_roundabout = |folder: &PathBuf| folder.iter().any(|name| name == "..");
    let named =
        named.and_then(
            |folder| if is_roundabout(&folder) { files::real_path(&folder).ok() } else { Some(folder) },
        );
    let in_home = environment.home().map(|home| home.join(".memsearch"));
    let today = local_date(environment.now());
    // The user's own tools may have written in another time zone. A repository gets no such credit.
    let tomorrow = today + Days::new(1);
    let own =
        Folder { path: layout.journal(project), is_shared: false, confined_to: None, last_date: tomorrow };
    let mut folders = vec![own];
    for folder in in_project.into_iter().chain(named).chain(in_home.clone()) {
        let is_shared = in_home.as_ref() == Some(&folder)
            || !folder.starts_with(project.checkout()) && !folder.starts_with(&project.root);
        let path = folder.join("memory");
        if folders.iter().all(|known| known.path != path) {
            let confined_to = (!is_shared).then(|| Arc::new(project.clone()));
            let last_date = if is_shared { tomorrow } else { today };
            folders.push(Folder { path, is_shared, confined_to, last_date });
        }
    }
    folders
}

/// Lists the folders of summaries and skill candidates: ours, and then those that hold memsearch's journals.
pub(crate) fn distilled_folders(
    layout: &Layout,
    project: &Project,
    environment: &Environment,
) -> Vec<Folder> {
    let mut folders = folders(layout, project, environment);
    for (at, folder) in folders.iter_mut().enumerate() {
        folder.path = if at == 0 { layout.distilled(project) } else { folder.path.with_file_name("") };
    }
    folders
}

impl Folder {
    /// Lists the folder's files, oldest first.
    pub fn days(&self) -> Vec<Day> {
        self.list(&self.path).into_iter().filter_map(|path| self.day_at(path)).collect()
    }

    /// Finds one day without listing the folder.
    pub fn day(&self, date: NaiveDate) -> Option<Day> {
        self.day_at(self.path.join(format!("{date}.md"))).filter(|day| day.path.exists())
    }

    fn day_at(&self, path: PathBuf) -> Option<Day> {
        let date = files::name_of(&path).strip_suffix(".md")?.parse().ok()?;
        (date <= self.last_date).then(|| Day { path, date, confined_to: self.confined_to.clone() })
    }

    /// Fails for a folder that a link leads out of the checkout. Nothing is read from it.
    pub fn ensure_confined(&self) -> Result<()> {
        self.confined_to.as_ref().map_or(Ok(()), |project| project.ensure_confined(&self.path))
    }

    pub(crate) fn list(&self, folder: &Path) -> Vec<PathBuf> {
        match &self.confined_to {
            Some(project) => project.list_folder(folder),
            None => files::list(folder).unwrap_or_default(),
        }
    }

    /// Returns the file at `path` if it exists and may be read.
    pub(crate) fn file(&self, path: PathBuf) -> Option<File> {
        match &self.confined_to {
            Some(project) => {
                project.has_file(&path).then(|| File { is_tracked: project.is_tracked(&path), path })
            }
            None => path.is_file().then_some(File { path, is_tracked: false }),
        }
    }
}

impl Day {
    /// Tells whether the file came with the repository.
    pub fn is_tracked(&self) -> bool {
        self.confined_to.as_ref().is_some_and(|project| project.is_tracked(&self.path))
    }

    /// Parses the file's blocks in order, and leaves out the empty ones.
    pub fn blocks(&self) -> Result<Vec<Block>> {
        let starting_at = |clock: NaiveTime| {
            let time = from_local(self.date.and_time(clock));
            Block { time, session: None, transcript: None, lines: Vec::new() }
        };
        let mut blocks = Vec::new();
        let mut open = starting_at(NaiveTime::MIN);
        let mut clock = NaiveTime::MIN;
        let file = match &self.confined_to {
            Some(project) => project.read_file(&self.path)?,
            None => TextFile::read(&self.path)?,
        };
        for line in redact_markdown(&file.unwrap_or_default().text).lines().map(str::trim) {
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
                if text.contains(char::is_alphanumeric) && strip_word(text, PLACEHOLDER).is_none() {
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
    /// Returns the name of the client's folder for this block's session, if this machine has that folder.
    pub fn client_folder(&self, layout: &Layout) -> Option<&str> {
        let name = self.transcript.as_deref().and_then(Path::parent)?.file_name()?;
        name.to_str().filter(|_| layout.projects().join(name).is_dir())
    }
}
