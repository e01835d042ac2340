//! Finds the replaced tools' commands and skills that have the name of one of ours, and would run instead.

use std::collections::HashSet;
use std::path::PathBuf;

use memcore::files::TextFile;
use memcore::{Layout, Project};

use super::Tool;

/// Each row has a tool, its file, and words that tell it from a file of the user's with the same name.
const FILES: [(Tool, &str, &[&str]); 5] = [
    (Tool::SimpleMemory, "commands/memory-setup.md", &["cc-simple-memory", "memory-persistence"]),
    (Tool::SimpleMemory, "skills/memory-system/SKILL.md", &["extract-learnings.sh", "memory-persistence"]),
    (Tool::SessionRecharge, "commands/session-recharge.md", &["session-memory/", "extract.sh"]),
    (Tool::Memsearch, "skills/memory-recall/SKILL.md", &["memsearch search"]),
    (Tool::MemoryService, "commands/memory-recall.md", &["mcp memory service", "mcp-memory"]),
];

pub fn shadowing_commands(layout: &Layout, project: &Project) -> Vec<(Tool, PathBuf)> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let folders = [layout.config().to_owned(), project.checkout().join(".claude")];
    for folder in
        folders.iter().filter(|folder| memcore::files::real_path(folder).is_ok_and(|real| seen.insert(real)))
    {
        for (tool, name, words) in FILES {
            let path = folder.join(name);
            let file =
                if folder == layout.config() { TextFile::read(&path) } else { project.read_file(&path) };
            let text = file.ok().flatten().unwrap_or_default().text.to_lowercase();
            if words.iter().any(|word| text.contains(word)) {
                found.push((tool, path));
            }
        }
    }
    found
}
