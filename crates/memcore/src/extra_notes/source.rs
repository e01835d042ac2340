//! Lists the files and folders that hold extra notes, and reads them.

use std::path::{Path, PathBuf};

use super::of_clone::Receiver;
use super::{ExtraNote, Skill, SkillStatus, Summary, skill};
use crate::files::{self, TextFile};
use crate::memory::{Document, topic};
use crate::{Environment, Layout, Project, Result, journals};

/// A longer file is ranked section by section.
const SECTION_CHARS: usize = 2_000;

/// A file or a folder of extra notes. We change files by a rename, so a folder's time shows our changes.
pub struct NoteSource {
    pub path: PathBuf,
    /// Set for a file of memsearch's, which we do not change when something is forgotten.
    pub is_foreign: bool,
    /// Set for a file that came with the repository.
    pub is_tracked: bool,
    content: Content,
}

enum Content {
    Imports,
    /// The MEMORY.md of another clone.
    OfClone(Receiver),
    Summary(Summary),
    Skill,
}

impl NoteSource {
    pub fn all(layout: &Layout, project: &Project, environment: &Environment) -> Vec<Self> {
        let folders = journals::distilled_folders(layout, project, environment);
        let summaries = Summary::ALL
            .into_iter()
            .filter_map(|summary| Some((summary.first_in(&folders)?, Content::Summary(summary))));
        let skills = skill::files_in(&folders).into_values().map(|found| (found, Content::Skill));
        let own = layout.distilled(project);
        let distilled = summaries.chain(skills).map(|(journals::File { path, is_tracked }, content)| Self {
            is_tracked,
            is_foreign: !path.starts_with(&own),
            path,
            content,
        });
        let mut all = Self::of_imports(&layout.imported(project));
        all.extend(distilled);
        for clone in crate::clones(layout, project, environment) {
            let (path, content) =
                (clone.memory_file(), Content::OfClone(Receiver::new(layout, project, &clone)));
            if clone.memory != project.memory && clone.has_file(&path) {
                all.push(Self { is_foreign: false, is_tracked: clone.is_tracked(&path), path, content });
            }
        }
        all
    }

    /// For another clone's memory, returns a stamp of the project's own, which decides what is new in it.
    pub fn own_memory_stamp(&self) -> String {
        if let Content::OfClone(receiver) = &self.content { receiver.stamp() } else { String::new() }
    }

    pub fn of_imports(folder: &Path) -> Vec<Self> {
        let source = |path| Self { path, is_foreign: false, is_tracked: false, content: Content::Imports };
        files::list(folder).unwrap_or_default().into_iter().map(source).collect()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        if files::has_extension(&self.path, "md") {
            vec![self.path.clone()]
        } else {
            files::markdown_in(&self.path).unwrap_or_default()
        }
    }

    /// Reads the extra notes. A file that cannot be read adds a warning.
    pub fn read(&self, warnings: &mut Vec<String>) -> Vec<ExtraNote> {
        let read = |path: PathBuf| {
            self.read_file(path).inspect_err(|error| warnings.push(error.to_string())).unwrap_or_default()
        };
        self.files().into_iter().flat_map(read).collect()
    }

    fn read_file(&self, path: PathBuf) -> Result<Vec<ExtraNote>> {
        let file = crate::markdown_without_private(&TextFile::read_text(&path)?).into_owned();
        let time = files::modified(&path);
        let whose = if self.is_foreign { "memsearch's " } else { "" };
        let mut about = ExtraNote { path, kind: "note".into(), time, ..ExtraNote::default() };
        let texts = match &self.content {
            Content::OfClone(_) if self.is_tracked => Vec::new(),
            Content::OfClone(receiver) => return Ok(receiver.notes(file, &about)),
            Content::Imports => {
                about = ExtraNote { path: about.path, ..ExtraNote::parse(&file, time) };
                let text = std::mem::take(&mut about.text);
                if text.len() > SECTION_CHARS { sections(&text) } else { vec![text] }
            }
            Content::Summary(summary) => {
                about.origin = format!("{whose}{}", summary.name());
                about.kind = summary.kind().into();
                sections(topic::body(&file))
            }
            Content::Skill => {
                let Skill { name, description, steps, status, .. } = Skill::parse(&about.path, &file);
                about.origin = format!("{whose}skill candidate {name}");
                Vec::from_iter((status == SkillStatus::Candidate).then(|| format!("{description}\n{steps}")))
            }
        };
        if self.is_tracked {
            about = ExtraNote { origin: journals::REPOSITORY.into(), kind: "note".into(), ..about };
        }
        let texts = texts.into_iter().filter(|text| text.contains(char::is_alphanumeric));
        Ok(texts.map(|text| ExtraNote { text, ..about.clone() }).collect())
    }
}

/// Splits Markdown into sections. Each starts with its heading, and has one entry on each line.
fn sections(markdown: &str) -> Vec<String> {
    let document = Document::parse(markdown);
    let mut sections = Vec::<String>::new();
    for entries in document.entries().chunk_by(|one, other| one.section == other.section) {
        let heading = entries[0].section.as_ref().map(|title| format!("{title}:")).unwrap_or_default();
        let mut open = heading.clone();
        for entry in entries {
            if open.len() > heading.len() && open.len() + entry.text.len() > SECTION_CHARS {
                sections.push(std::mem::replace(&mut open, heading.clone()));
            }
            open.extend([if open.is_empty() { "" } else { "\n" }, Summary::without_source(&entry.text)]);
        }
        sections.push(open);
    }
    sections
}
