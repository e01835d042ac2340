//! The examinations behind `claude-memory doctor`. They call no model.

use std::collections::BTreeSet;
use std::path::PathBuf;

use memagents::Agent;
use memcore::{Layout, Project, files};
use memindex::Reader;
use memstore::Context;

use crate::Result;

/// Each is opened, so a folder with thousands would make `doctor` slow.
const NEWEST_TRANSCRIPTS: usize = 200;

/// The number of items, after checking every file. `None` when there is no index of this version.
pub fn index_items(layout: &Layout) -> Result<Option<u64>> {
    let Some(reader) = Reader::open(&layout.search_index())? else { return Ok(None) };
    reader.verify()?;
    Ok(Some(reader.item_count()))
}

/// The roots of other projects that have this project's memory folder.
pub fn collisions(context: &Context, project: &Project) -> Result<BTreeSet<PathBuf>> {
    // Transcripts also name the projects that we keep nothing of.
    let mut transcripts = files::list(&context.layout.projects().join(memcore::encode_path(&project.root)))?;
    transcripts.retain(|path| files::has_extension(path, "jsonl") && path.is_file());
    transcripts.sort_by_cached_key(|path| files::modified(path));
    let newest = transcripts.iter().rev().take(NEWEST_TRANSCRIPTS);
    let started_in = newest.filter_map(|path| Some(Agent::ClaudeCode.transcripts().header(path)?.cwd));
    let known = context.store.projects()?.into_iter().map(|known| known.directory);
    let directories: BTreeSet<PathBuf> = started_in.chain(known).filter(|folder| folder.is_dir()).collect();
    let projects =
        directories.iter().map(|folder| Project::resolve(folder, &context.layout, &context.environment));
    Ok(projects
        .filter(|other| other.memory == project.memory && other.root != project.root)
        .map(|other| other.root)
        .collect())
}
