//! Reads and formats skill candidates. A candidate does nothing until the user installs it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::TextFile;
use crate::memory::topic;
use crate::{
    Environment, Layout, Project, Result, SessionId, front_matter, journals, redact, redact_markdown, text,
};

const FOLDER: &str = "skill-candidates";
const FILE_NAME: &str = "SKILL.md";
/// The client's limit on a skill's name.
const NAME_CHARS: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillStatus {
    #[default]
    Candidate,
    Installed,
    Dismissed,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Skill {
    pub name: String,
    pub description: String,
    pub steps: String,
    pub status: SkillStatus,
    /// The sessions in which the procedure was seen.
    pub sessions: Vec<SessionId>,
    pub path: PathBuf,
    /// Whether git tracks its file, so that anyone may have written it.
    pub from_repository: bool,
}

/// memsearch's `meta.json`.
#[derive(Default, Deserialize)]
struct Meta {
    status: SkillStatus,
}

impl Meta {
    fn beside(skill: &Path) -> Option<Self> {
        let path = Some(skill.with_file_name("meta.json")).filter(|path| !path.is_symlink())?;
        serde_json::from_str(&TextFile::read_text(&path).ok()?).ok()
    }
}

impl SkillStatus {
    pub fn name(self) -> &'static str {
        ["candidate", "installed", "dismissed"][self as usize]
    }
}

impl Skill {
    /// Reads our candidates and memsearch's.
    pub fn all(layout: &Layout, project: &Project, environment: &Environment) -> Result<Vec<Self>> {
        let read = |journals::File { path, is_tracked }| {
            let skill = Self::parse(&path, &TextFile::read_text(&path)?);
            // The repository's file may claim any session of the user's.
            Ok(if is_tracked { Self { from_repository: true, sessions: Vec::new(), ..skill } } else { skill })
        };
        files_in(&journals::distilled_folders(layout, project, environment)).into_values().map(read).collect()
    }

    /// Reduces a name to lower-case ASCII words and dashes, so that it cannot be a path. It may be empty.
    pub fn safe_name(name: &str) -> String {
        let words =
            name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name: String = words.collect::<Vec<_>>().join("-").chars().take(NAME_CHARS).collect();
        let ending = if crate::platform::is_device_name(&name) { "-skill" } else { "" };
        name.trim_end_matches('-').to_ascii_lowercase() + ending
    }

    pub fn own_path(&self, layout: &Layout, project: &Project) -> PathBuf {
        self.path_in(&layout.distilled(project).join(FOLDER))
    }

    pub fn path_in(&self, skills: &Path) -> PathBuf {
        skills.join(&self.name).join(FILE_NAME)
    }

    pub(super) fn parse(path: &Path, file: &str) -> Self {
        let field = |name| front_matter::field(file, name).unwrap_or_default();
        let status = serde_json::from_value(field("status").into());
        Self {
            name: name_of(path),
            description: text::one_line(&redact(&field("description"))),
            steps: escape_steps(&redact_markdown(topic::body(file)).replace("\r\n", "\n")),
            status: status.unwrap_or_else(|_| Meta::beside(path).unwrap_or_default().status),
            sessions: field("sessions").split([' ', ',']).filter_map(|id| id.parse().ok()).collect(),
            path: path.to_owned(),
            from_repository: false,
        }
    }

    pub fn to_candidate_file(&self) -> String {
        let sessions: Vec<&str> = self.sessions.iter().map(SessionId::as_str).collect();
        let status = self.status.name();
        self.to_file(&format!("metadata:\n  status: {status}\n  sessions: \"{}\"\n", sessions.join(" ")))
    }

    /// Returns the file to install. Its front matter allows it no tool and gives it no hook.
    pub fn to_installed_file(&self) -> String {
        self.to_file("")
    }

    fn to_file(&self, metadata: &str) -> String {
        // A JSON string is valid YAML whatever it holds.
        let description = serde_json::Value::from(self.description.as_str());
        let (name, steps) = (&self.name, escape_steps(&self.steps));
        format!("---\nname: {name}\ndescription: {description}\n{metadata}---\n\n{steps}\n")
    }
}

/// Escapes `!` and `@`. When it loads a skill, the client would run the command or attach the file after
/// them.
fn escape_steps(steps: &str) -> String {
    crate::memory::without_imports(&steps.replace("!`", "! `").replace("```!", "``` !"))
}

/// Lists the candidates' files by name. The first folder that has a name wins.
pub(super) fn files_in(folders: &[journals::Folder]) -> BTreeMap<String, journals::File> {
    let in_folder = |folder: &journals::Folder| {
        let candidates = folder.list(&folder.path.join(FOLDER)).into_iter();
        candidates.filter_map(|skill| folder.file(skill.join(FILE_NAME))).collect::<Vec<_>>()
    };
    let named = folders.iter().rev().flat_map(in_folder).map(|found| (name_of(&found.path), found));
    // Collecting would link a sort into the hook.
    let mut files = BTreeMap::new();
    files.extend(named.filter(|(name, _)| !name.is_empty()));
    files
}

fn name_of(path: &Path) -> String {
    Skill::safe_name(&path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy())
}
