//! PROJECT.md and USER.md, with memsearch's sections.

use std::path::PathBuf;

use super::Found;
use crate::{Environment, Layout, Project, SessionId, journals};

const SOURCE_START: &str = " <!-- session:";
const SOURCE_END: &str = " -->";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Summary {
    Project,
    User,
}

impl Summary {
    pub const ALL: [Self; 2] = [Self::Project, Self::User];

    pub fn name(self) -> &'static str {
        ["project review", "user profile"][self as usize]
    }

    pub fn file_name(self) -> &'static str {
        ["PROJECT.md", "USER.md"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Project Memory", "User Memory"][self as usize]
    }

    pub fn sections(self) -> &'static [&'static str] {
        match self {
            Self::Project => &[
                "Current Direction",
                "Active Threads",
                "Recent Progress",
                "Decisions",
                "Open Questions",
                "Risks and Constraints",
                "Next Steps",
                "Cold Items",
            ],
            Self::User => &[
                "Priorities",
                "Preferences",
                "Working Style",
                "Technical Defaults",
                "Communication Notes",
                "Repeated Workflows",
                "Constraints",
            ],
        }
    }

    /// For the brief's type bonus.
    pub(super) fn kind(self) -> &'static str {
        ["project", "insight"][self as usize]
    }

    /// Ours or memsearch's, but never one that came with the repository.
    pub fn find(self, layout: &Layout, project: &Project, environment: &Environment) -> Option<PathBuf> {
        let found = self.first_in(&super::distilled_folders(layout, project, environment))?;
        (!found.is_tracked).then_some(found.path)
    }

    /// Ours goes on from memsearch's, so it comes first, and the repository's last. A review in a folder that
    /// all projects share may be about any of them.
    pub(super) fn first_in(self, folders: &[journals::Folder]) -> Option<Found> {
        let own = folders.iter().filter(|folder| !folder.is_shared || self == Self::User);
        let found = own.filter_map(|folder| Found::at(folder.path.join(self.file_name()), folder));
        found.min_by_key(|found| found.is_tracked)
    }

    /// The end of a line that came from this session, by which it goes when the session is forgotten.
    pub fn source_mark(session: &SessionId) -> String {
        format!("{SOURCE_START}{session}{SOURCE_END}")
    }

    pub fn without_source(line: &str) -> &str {
        line.rsplit_once(SOURCE_START).filter(|_| line.ends_with(SOURCE_END)).map_or(line, |(text, _)| text)
    }
}
