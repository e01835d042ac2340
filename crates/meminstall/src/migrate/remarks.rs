//! Says what becomes of the replaced tools' data, all of which stays where it is.

use std::path::{Path, PathBuf};

use memagents::claude_code::legacy::Tool;
use memapi::Memory;
use memcore::files::{self, TextFile};
use memcore::session::Notes;
use memcore::{Layout, journals, text};

use super::plan::Plan;
use crate::config::own_settings;

const SERVICE_DATABASES: [&str; 2] =
    ["~/.local/share/mcp-memory/sqlite_vec.db", "~/Library/Application Support/mcp-memory/sqlite_vec.db"];

pub fn plan(plan: &mut Plan, memory @ Memory { layout, environment, .. }: &Memory) {
    let has_state = layout.config().join("cc-simple-memory-state.json").exists();
    if has_state || plan.tools.contains(&Tool::SimpleMemory) {
        plan.tools.insert(Tool::SimpleMemory);
        plan.note("cc-simple-memory's memory, decisions and archives are used where they are.");
        plan.note(moved(Path::new("/tmp/claude/extract-learnings.log"), layout));
    }
    let log = layout.all_session_notes().join("debug.log");
    if log.exists() || plan.tools.contains(&Tool::SessionRecharge) {
        plan.tools.insert(Tool::SessionRecharge);
        session_notes(plan, layout);
        plan.note(moved(&log, layout));
    }
    memsearch(plan, memory);
    if plan.tools.contains(&Tool::Memsearch) && !own_settings(layout).semantic.enabled {
        plan.note("To keep searching by meaning, run `claude-memory setup --semantic`.");
    }
    for database in SERVICE_DATABASES.map(|path| environment.expand_home(path)) {
        if database.exists() {
            plan.tools.insert(Tool::MemoryService);
            plan.note(format!("{} stays. To use its memories, switch the service on, or `claude-memory import` an export of it.", database.display()));
        }
    }
}

fn session_notes(plan: &mut Plan, layout: &Layout) {
    let has_notes =
        |path: &PathBuf| TextFile::read_text(path).is_ok_and(|text| Notes::parse(&text).is_some());
    let files = files::markdown_in(&layout.all_session_notes()).unwrap_or_default();
    let (good, bad): (Vec<_>, Vec<_>) = files.into_iter().partition(has_notes);
    if !good.is_empty() {
        plan.note(format!(
            "Session notes continue from the LastLine of {}.",
            text::count(good.len(), "file")
        ));
    }
    for path in bad.iter().map(|path| path.display()) {
        plan.note(format!("{path} holds an error text or no memory. It is ignored, and so is its LastLine."));
    }
}

fn memsearch(plan: &mut Plan, Memory { layout, environment, project, .. }: &Memory) {
    let ours = layout.journals();
    for folder in journals::folders(layout, project, environment) {
        if folder.path.starts_with(&ours) || folder.days().is_empty() {
            continue;
        }
        plan.tools.insert(Tool::Memsearch);
        let (old, new) = (folder.path.display(), ours.display());
        plan.note(format!("The journals in {old} are read where they are. New ones go to {new}."));
        for path in ["PROJECT.md", "USER.md", "skill-candidates"].map(|name| folder.path.with_file_name(name))
        {
            if (path.is_file() || path.is_dir()) && project.ensure_confined(&path).is_ok() {
                plan.note(format!("{} is read where it is.", path.display()));
            }
        }
    }
}

fn moved(log: &Path, layout: &Layout) -> String {
    format!("What went to {} now goes to {}.", log.display(), layout.log().display())
}
