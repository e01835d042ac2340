//! Says which files of a project's memory folder are memory.
//!
//! In the folder that the client made, every Markdown file is. A folder that the user chose may be their
//! home or their notes. There only MEMORY.md, the files that it links and those that we wrote are read,
//! exported, moved or erased.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::{archive, decisions, topic};
use crate::files::{self, TextFile};
use crate::{Layout, Project};

/// The client reads these as instructions, so they never count as topic files.
const INSTRUCTION_FILES: [&str; 3] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];

/// Tells whether the user has put memory somewhere else, by a setting or with a symlink.
pub fn is_chosen(layout: &Layout, project: &Project) -> bool {
    let is_clients = project.memory.ends_with("memory")
        && project.memory.ancestors().nth(2).is_some_and(|projects| projects == layout.projects());
    !is_clients || project.memory.is_symlink()
}

/// Lists the files that exist and hold memory, sorted. A file may be a symlink.
pub fn own_files(layout: &Layout, project: &Project) -> io::Result<Vec<PathBuf>> {
    if !is_chosen(layout, project) {
        return files::markdown_in(&project.memory);
    }
    // One that cannot be read proves nothing, and whoever reads it next names the cause.
    let read = |path: &Path| TextFile::read_text(path).unwrap_or_default();
    let memory = super::Document::parse(read(&project.memory_file()));
    let linked = memory.entries().iter().flat_map(|entry| topic::links(&entry.text));
    let names = linked.map(|link| link.file).chain(written(layout, project));
    let topics =
        names.map(|name| files::under(&project.memory, &name)).filter(|path| may_hold(layout, project, path));
    let has_ours = |path: &PathBuf| start_of_ours(project, path, &read(path)).is_some();
    let logs = [project.archive(), project.decisions()].into_iter().filter(has_ours);
    let paths = topics.chain(logs).chain([project.memory_file()]);
    // The folder may be in the repository, where a link can arrive with any pull.
    let is_planted = |path: &Path| path.is_symlink() && project.is_tracked(path) && !project.has_file(path);
    let sorted: BTreeSet<_> = paths.filter(|path| path.is_file() && !is_planted(path)).collect();
    Ok(Vec::from_iter(sorted))
}

/// Tells whether a link or an import may make this path a topic file.
pub fn may_hold(layout: &Layout, project: &Project, path: &Path) -> bool {
    let Ok(name) = path.strip_prefix(&project.memory) else { return false };
    let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != project.memory);
    let is_for_other_tools = |part: &std::ffi::OsStr| {
        part.as_encoded_bytes().starts_with(b".")
            || INSTRUCTION_FILES.iter().any(|name| part.eq_ignore_ascii_case(name))
    };
    // Such as the client's rules and skills, when its own folder lies in the chosen one.
    let is_config_folder = |folder: &Path| folder.starts_with(layout.config()) && folder != project.memory;
    let is_in_config =
        layout.config().starts_with(&project.memory) && path.parent().is_some_and(is_config_folder);
    !folders.any(Path::is_symlink)
        && ![layout.global_memory(), layout.global_archive()].iter().any(|global| global == path)
        && !(is_chosen(layout, project) && (is_in_config || name.iter().any(is_for_other_tools)))
}

/// Returns how many bytes of an ARCHIVE.md or DECISIONS.md the user wrote above our additions. Returns 0 for
/// any other file.
pub fn user_prefix_length(layout: &Layout, project: &Project, path: &Path) -> usize {
    if ![project.archive(), project.decisions()].iter().any(|log| log == path) || !is_chosen(layout, project)
    {
        return 0;
    }
    TextFile::read_text(path)
        .map_or(usize::MAX, |log| start_of_ours(project, path, &log).unwrap_or(log.len()))
}

fn start_of_ours(project: &Project, path: &Path, log: &str) -> Option<usize> {
    let start =
        if path == project.archive() { archive::first_block(log) } else { decisions::first_addition(log) }?;
    Some(if log[..start].trim().is_empty() { 0 } else { start })
}

/// Records new topic files as ours, and drops the names of deleted ones, which the user may now take. The
/// caller holds the edit lock.
pub fn record_written(layout: &Layout, project: &Project, new: &[PathBuf]) -> io::Result<()> {
    if !is_chosen(layout, project) {
        return Ok(());
    }
    let mut names = written(layout, project);
    let places = [project.memory.clone(), layout.forgotten(project)];
    names.retain(|name| places.iter().any(|folder| folder.join(name).exists()));
    names.extend(new.iter().filter_map(|path| files::name_in(&project.memory, path)));
    files::update_cache(&layout.written_topics(project), &serde_json::to_vec(&names)?)
}

fn written(layout: &Layout, project: &Project) -> BTreeSet<String> {
    files::read_cache(&layout.written_topics(project))
}
