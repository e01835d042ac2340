//! Says what becomes of the replaced tools' data, all of which stays where it is.

use std::path::Path;

use memagents::claude_code::legacy::Tool;
use memcore::files::{self, TextFile};
use memcore::session::Notes;
use memcore::{Project, journals, text};

use super::plan::Plan;
use crate::app::App;

const SERVICE_DATABASES: [&str; 2] =
    ["~/.local/share/mcp-memory/sqlite_vec.db", "~/Library/Application Support/mcp-memory/sqlite_vec.db"];

pub fn plan(plan: &mut Plan, app: &App, project: &Project) {
    simple_memory(plan, app);
    session_recharge(plan, app);
    memsearch(plan, app, project);
    for database in SERVICE_DATABASES.map(|path| app.environment.expand_home(path)) {
        if database.exists() {
            plan.tools.insert(Tool::MemoryService);
            plan.notes.push(format!("{} stays. To use its memories, switch the service on, or `claude-memory import` an export of it.", database.display()));
        }
    }
}

fn simple_memory(plan: &mut Plan, app: &App) {
    plan.tools.extend(
        app.layout.config().join("cc-simple-memory-state.json").exists().then_some(Tool::SimpleMemory),
    );
    if plan.tools.contains(&Tool::SimpleMemory) {
        plan.notes.push("cc-simple-memory's memory, decisions and archives are used where they are.".into());
        plan.notes.push(moved(Path::new("/tmp/claude/extract-learnings.log"), app));
    }
}

fn session_recharge(plan: &mut Plan, app: &App) {
    let log = app.layout.all_session_notes().join("debug.log");
    plan.tools.extend(log.exists().then_some(Tool::SessionRecharge));
    if !plan.tools.contains(&Tool::SessionRecharge) {
        return;
    }
    let holds_memory =
        |path: &Path| TextFile::read_text(path).is_ok_and(|text| Notes::parse(&text).is_some());
    let files = files::markdown_in(&app.layout.all_session_notes()).unwrap_or_default();
    let (good, bad): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| holds_memory(path));
    if !good.is_empty() {
        plan.notes.push(format!(
            "Session memory goes on from the LastLine of {}.",
            text::count(good.len(), "file")
        ));
    }
    plan.notes.extend(bad.iter().map(|path| {
        format!("{} holds an error text or no memory. It is ignored, and so is its LastLine.", path.display())
    }));
    plan.notes.push(moved(&log, app));
}

fn memsearch(plan: &mut Plan, app: &App, project: &Project) {
    for folder in journals::folders(&app.layout, project, &app.environment) {
        if folder.path.starts_with(app.layout.journals()) || folder.days().is_empty() {
            continue;
        }
        plan.tools.insert(Tool::Memsearch);
        plan.notes.push(format!(
            "The journals in {} are read where they are. New ones go to {}.",
            folder.path.display(),
            app.layout.journals().display()
        ));
        let summaries =
            ["PROJECT.md", "USER.md", "skill-candidates"].map(|name| folder.path.with_file_name(name));
        let summaries = summaries
            .iter()
            .filter(|path| (path.is_file() || path.is_dir()) && project.ensure_confined(path).is_ok());
        plan.notes.extend(summaries.map(|path| format!("{} is read where it is.", path.display())));
    }
}

fn moved(log: &Path, app: &App) -> String {
    format!("What went to {} now goes to {}.", log.display(), app.layout.log().display())
}
