//! Finds the files in which the user and their team tell Claude how to work, such as CLAUDE.md.

use std::path::PathBuf;

use memcore::memory::{Scope, topic};
use memcore::{Layout, Project, files, text};

/// Claude Code loads these, and loads AGENTS.md only in a project that has none of them.
pub const CLAUDE_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
pub const AGENTS_FILE: &str = "AGENTS.md";

/// Lists the main files of the project and of the user, whether they exist or not.
pub fn main_files(layout: &Layout, project: &Project) -> Vec<(Scope, PathBuf)> {
    let names = CLAUDE_FILES.into_iter().chain([AGENTS_FILE]);
    let own = names.map(|name| (Scope::Project, files::under(project.checkout(), name)));
    own.chain([(Scope::Global, layout.config().join("CLAUDE.md"))]).collect()
}

/// Returns the folders of the project's and the user's rules files.
pub fn rules_folders(layout: &Layout, project: &Project) -> [PathBuf; 2] {
    [files::under(project.checkout(), ".claude/rules"), layout.config().join("rules")]
}

/// Lists the main files and the rules files whose text passes the test. Global memory is not one of them.
pub fn files_where(layout: &Layout, project: &Project, test: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let folders = rules_folders(layout, project).into_iter();
    let rules = folders.filter(|folder| project.ensure_confined(folder).is_ok());
    let rules = rules.flat_map(|folder| files::markdown_in(&folder).unwrap_or_default());
    let all = main_files(layout, project).into_iter().map(|(_, path)| path).chain(rules);
    let passes = |path: &PathBuf| project.read_file(path).ok().flatten().is_some_and(|file| test(&file.text));
    all.filter(|path| *path != layout.global_memory()).filter(passes).collect()
}

/// Tells whether a text has an entry's words, in their order.
pub fn has_entry(file: &str, entry: &str) -> bool {
    let words = text::words(&topic::plain_summary(entry));
    // An entry that was too long for MEMORY.md may be cut inside its last word.
    let words = &words[..words.len().saturating_sub(entry.ends_with('…').into())];
    !words.is_empty() && text::words(file).windows(words.len()).any(|run| run == words)
}
