//! Runs the commands. Each calls `memapi` or `meminstall`, and prints the result.

mod brief;
mod completions;
mod config;
mod doctor;
mod expand;
mod extract;
mod forget;
mod gc;
mod history;
mod jobs;
mod migrate;
mod promote;
mod relink;
mod remember;
mod review;
mod rules;
mod search;
mod semantic;
mod servers;
mod sessions;
mod setup;
mod show;
mod skills;
mod slash;
mod stats;
mod sync;
mod transfer;

use anyhow::Result;
use memapi::{CleanUpOptions, ExportOptions, ImportOptions};

use crate::app::App;
use crate::cli::Command::{self, *};
use crate::cli::{ConfigAction, EntryId, SkillsAction};

pub fn run(app: &App, command: Command) -> Result<()> {
    match command {
        Show { which } => show::entries(app, which),
        Decisions => show::decisions(app),
        Stats => stats::stats(app),
        Log { count } => stats::log(app, count),
        Brief { explain } => brief::run(app, explain),
        Preferences => show::preferences(app),
        Search(arguments) => search::run(app, arguments),
        Sessions(arguments) => sessions::run(app, arguments),
        Expand { id, context } => expand::run(app, &id, context),
        Index { rebuild } => jobs::index(app, rebuild),
        Remember(arguments) => remember::run(app, arguments),
        Rules { action } => rules::run(app, action),
        Review { action } => review::run(app, action),
        Edit { id, text } => app.print_change(app.memory()?.edit_entry(&id, &text.join(" "))?),
        Promote { id, to, yes } => promote::run(app, &id, to.as_deref(), yes),
        Forget(arguments) => forget::run(app, arguments),
        Pin(EntryId { id }) => app.print_change(app.memory()?.set_pinned(&id, None, true)?),
        Unpin(EntryId { id }) => app.print_change(app.memory()?.set_pinned(&id, None, false)?),
        Restore(EntryId { id }) => app.print_change(app.memory()?.restore(&id)?),
        Why(EntryId { id }) => history::why(app, &id),
        History { limit } => history::list(app, limit),
        Undo { change } => history::undo(app, change),
        Extract { backfill: true, dry_run, yes, .. } => extract::backfill(app, dry_run, yes),
        Extract { session, dry_run, .. } => extract::session(app, session, dry_run),
        Recharge { session } => extract::recharge(app, session),
        Flush { rescue } => jobs::flush(app, rescue),
        Gc { dry_run, force, directory } => {
            gc::run(app, directory.as_deref(), CleanUpOptions { dry_run, force })
        }
        CompactArchive { which } => app.print_change(app.memory()?.compact_archive(which.scopes())?),
        Maintain { force } => jobs::maintain(app, force),
        Skills { action } => skills::run(app, action.unwrap_or(SkillsAction::List)),
        Export { all, no_global } => transfer::export(app, ExportOptions { all, no_global }),
        Import { path, restore, from, tag, no_global, yes } => {
            transfer::import(app, &path, &ImportOptions { restore, from, tags: tag, no_global }, yes)
        }
        Relink { old, yes } => relink::run(app, old.as_deref(), yes),
        Sync { existing } => sync::run(app, existing),
        Ui { port, no_open } => servers::viewer(app, port.unwrap_or(0), !no_open),
        Mcp => servers::mcp(app),
        Config { action } => config::run(app, action.unwrap_or(ConfigAction::List { all: false })),
        Migrate { dry_run, yes } => migrate::run(app, dry_run, yes),
        Completions { shell } => completions::run(app, shell),
        Doctor { share } => doctor::run(app, share),
        Setup(arguments) => setup::setup(app, arguments),
        Uninstall { purge, yes } => setup::uninstall(app, purge, yes),
        CatchUp => jobs::catch_up(app),
        Slash { command, text } => slash::run(app, command, text),
        Worker { wait } => jobs::worker(app, wait),
    }
}
