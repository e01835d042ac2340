//! The examinations behind `claude-memory doctor`. They call no model.

mod hooks;

use std::collections::BTreeSet;
use std::path::PathBuf;

use memcore::transcript::Opening;
use memcore::{Layout, Project, files};
use memindex::Reader;
use rusqlite::{Connection, OpenFlags};

pub use hooks::{Trial, try_hooks};

use crate::{Context, Result};

/// Each is opened, so a folder with thousands would make `doctor` slow.
const NEWEST_TRANSCRIPTS: usize = 200;

/// What SQLite finds wrong with `state.db`. Ask before `Context::open`, which replaces an unreadable file.
pub fn database_damage(layout: &Layout) -> Option<String> {
    let check = |path| {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.pragma_query_value(None, "quick_check", |row| row.get::<_, String>(0))
    };
    let verdict = check(Some(layout.database()).filter(|path| path.exists())?);
    let damage = Some(verdict.unwrap_or_else(|error| error.to_string())).filter(|verdict| verdict != "ok");
    // This makes the next command check it too, and rescue it.
    damage.inspect(|_| drop(memcore::files::open_private(&layout.database().with_extension("suspect"))))
}

/// The number of items, after checking every file. `None` when there is no index of this version.
pub fn index_items(layout: &Layout) -> Result<Option<u64>> {
    let Some(reader) = Reader::open(&layout.search_index())? else { return Ok(None) };
    reader.verify()?;
    Ok(Some(reader.item_count()))
}

/// The roots of other projects that have this project's memory folder.
pub fn collisions(context: &Context, project: &Project) -> Result<BTreeSet<PathBuf>> {
    // Our own tables cannot tell apart two roots that encode alike, but transcripts name theirs.
    let mut transcripts = files::list(&context.layout.projects().join(project.key()))?;
    transcripts.retain(|path| files::has_extension(path, "jsonl") && path.is_file());
    transcripts.sort_by_cached_key(|path| files::modified(path));
    let newest = transcripts.iter().rev().take(NEWEST_TRANSCRIPTS);
    let started_in = newest.filter_map(|path| Some(Opening::read(path)?.cwd));
    let known = context.store.projects()?.into_iter().map(|known| known.directory);
    let directories: BTreeSet<PathBuf> = started_in.chain(known).filter(|folder| folder.is_dir()).collect();
    let projects =
        directories.iter().map(|folder| Project::resolve(folder, &context.layout, &context.environment));
    Ok(projects
        .filter(|other| other.memory == project.memory && other.root != project.root)
        .map(|other| other.root)
        .collect())
}
