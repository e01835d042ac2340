//! Finds PROJECT.md and USER.md, and names their sections, which are memsearch's.

use std::path::PathBuf;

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

    /// Returns the type that decides its bonus in the brief.
    pub(super) fn kind(self) -> &'static str {
        ["project", "insight"][self as usize]
    }

    /// Finds our file or memsearch's, but never one that came with the repository.
    pub fn find(self, layout: &Layout, project: &Project, environment: &Environment) -> Option<PathBuf> {
        let found = self.first_in(&journals::distilled_folders(layout, project, environment))?;
        (!found.is_tracked).then_some(found.path)
    }

    /// Prefers our file, which continues memsearch's, and takes the repository's last. A project review in a
    /// folder that all projects share is skipped, because it may be about any of them.
    pub(super) fn first_in(self, folders: &[journals::Folder]) -> Option<journals::File> {
        let own = folders.iter().filter(|folder| !folder.is_shared || self == Self::User);
        let found = own.filter_map(|folder| folder.file(folder.path.join(self.file_name())));
        found.min_by_key(|found| found.is_tracked)
    }

    /// Returns the suffix that marks a line as this session's, so that it can be forgotten with the session.
    pub fn source_mark(session: &SessionId) -> String {
        format!("{SOURCE_START}{session}{SOURCE_END}")
    }

    pub fn without_source(line: &str) -> &str {
        line.rsplit_once(SOURCE_START).filter(|_| line.ends_with(SOURCE_END)).map_or(line, |(text, _)| text)
    }
}
