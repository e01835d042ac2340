//! The commands and the options that they share.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use serde::de::DeserializeOwned;

use crate::app::App;
use crate::commands::*;

/// See and steer what Claude Code remembers.
#[derive(Parser)]
#[command(name = "claude-memory", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// Use this folder's project instead of the working directory's
    #[arg(long, global = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// List memory entries with their ids
    Show(show::Show),
    /// Print the project's decision log
    Decisions,
    /// Show sizes against the load limits, the queue, and today's spend
    Stats,
    /// Print the end of the log
    Log(log::Log),
    /// Print the brief that a new session would get
    Brief(brief::Brief),
    /// List the skills, agents and feedback that keep coming up
    Preferences,
    /// Search past conversations and memory
    Search(search::Search),
    /// Show a hit in full, with the turns around it
    Expand(expand::Expand),
    /// Take in all existing transcripts and memory now, with no model
    Index(index::Index),
    /// Add an entry
    Remember(remember::Remember),
    /// Take an entry, a session or the whole project out of memory
    Forget(forget::Forget),
    /// Protect an entry from the model and from clean-up
    Pin(EntryId),
    /// Take that protection away
    Unpin(EntryId),
    /// Bring back an entry that was archived, forgotten or deleted
    Restore(EntryId),
    /// Show where an entry came from and what it replaced
    Why(EntryId),
    /// List the changes to memory, ours and other writers'
    History(history::History),
    /// Reverse one change, and keep later edits
    Undo(undo::Undo),
    /// Learn from a session now
    Extract(extract::Extract),
    /// Refresh a session's memory and print it
    Recharge(recharge::Recharge),
    /// Run everything that is pending now, and wait for it
    Flush(flush::Flush),
    /// Clean up the project's and the global memory
    Gc(gc::Gc),
    /// Drop repeated entries from the archives
    CompactArchive(compact_archive::CompactArchive),
    /// Update the project review, the user profile and the skill candidates now
    Maintain(maintain::Maintain),
    /// Review and install skill candidates
    Skills(skills::Skills),
    /// Write this project's and the global memory to standard output, as one JSON file
    Export(export::Export),
    /// Merge an export, or take in another tool's memories or Markdown
    Import(import::Import),
    /// Push to and pull from the team's memory service now
    Sync(sync::Sync),
    /// Open the viewer in a browser, until Ctrl-C
    Ui(ui::Ui),
    /// Serve this project's memory to an MCP host, on standard input and output
    Mcp,
    /// See and change settings
    Config(config::Config),
    /// Take over from cc-simple-memory, session-recharge, memsearch and mcp-memory-service's hooks
    Migrate(migrate::Migrate),
    /// Print a shell's completion script
    Completions(completions::Completions),
    /// Check the installation, and say how to mend what is wrong
    Doctor,
    /// Show what is in place, and offer the rest
    Setup(setup::Setup),
    /// Take back what was installed, and keep the memory
    Uninstall(uninstall::Uninstall),
    #[command(hide = true)]
    CatchUp,
    #[command(hide = true)]
    Slash(slash::Slash),
    #[command(hide = true)]
    Worker(worker::Worker),
}

#[derive(Args)]
pub struct EntryId {
    /// The entry's id, as `show` lists it
    id: String,
}

/// Parses one of these names into the enum that serde makes of it.
pub fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> + use<T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value::<T>(name.into()))
}

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Show(command) => command.run(app),
            Self::Decisions => decisions::run(app),
            Self::Stats => stats::run(app),
            Self::Log(command) => command.run(app),
            Self::Brief(command) => command.run(app),
            Self::Preferences => preferences::run(app),
            Self::Search(command) => command.run(app),
            Self::Expand(command) => command.run(app),
            Self::Index(command) => command.run(app),
            Self::Remember(command) => command.run(app),
            Self::Forget(command) => command.run(app),
            Self::Pin(EntryId { id }) => pin::run(app, &id, true),
            Self::Unpin(EntryId { id }) => pin::run(app, &id, false),
            Self::Restore(EntryId { id }) => restore::run(app, &id),
            Self::Why(EntryId { id }) => why::run(app, &id),
            Self::History(command) => command.run(app),
            Self::Undo(command) => command.run(app),
            Self::Extract(command) => command.run(app),
            Self::Recharge(command) => command.run(app),
            Self::Flush(command) => command.run(app),
            Self::Gc(command) => command.run(app),
            Self::CompactArchive(command) => command.run(app),
            Self::Maintain(command) => command.run(app),
            Self::Skills(command) => command.run(app),
            Self::Export(command) => command.run(app),
            Self::Import(command) => command.run(app),
            Self::Sync(command) => command.run(app),
            Self::Ui(command) => command.run(app),
            Self::Mcp => mcp::run(app),
            Self::Config(command) => command.run(app),
            Self::Migrate(command) => command.run(app),
            Self::Completions(command) => command.run(app),
            Self::Doctor => doctor::run(app),
            Self::Setup(command) => command.run(app),
            Self::Uninstall(command) => command.run(app),
            Self::CatchUp => catch_up::run(app),
            Self::Slash(command) => command.run(app),
            Self::Worker(command) => command.run(app),
        }
    }
}
