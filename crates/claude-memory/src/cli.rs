//! Defines the command line: every command, with its arguments and its help text.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use memapi::{Kind, SessionName};
use memcore::memory::{Category, Scope};
use memcore::settings::OtherAgent;
use meminstall::agents;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::trigger_options::TriggerOptions;

/// See and change what Claude Code remembers.
#[derive(Parser)]
#[command(name = "claude-memory", bin_name = "claude-memory", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// Use the project in this folder instead of the current one
    #[arg(long, global = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// List what is remembered, with ids
    #[command(visible_alias = "list")]
    Show {
        /// `all` is this project's memory and global memory. `archive` is the entries that were removed
        #[arg(default_value = "all", value_parser = one_of::<Which>(&["project", "global", "archive", "all"]))]
        which: Which,
    },
    /// Print the project's decision log
    Decisions,
    /// Show what memcore has done for you, and what it cost
    #[command(visible_alias = "status")]
    Stats,
    /// Print the end of memcore's log
    Log {
        /// How many lines
        #[arg(default_value_t = 30, value_name = "N")]
        count: usize,
    },
    /// Print the brief: what memcore tells Claude when a session starts
    Brief {
        /// Also show each memory's score, and why it was included or left out
        #[arg(long)]
        explain: bool,
    },
    /// List the requests, skills and agents that come up in many sessions
    Preferences,
    /// Search past conversations and memory
    Search(Search),
    /// List past sessions, and how to resume them
    Sessions(Sessions),
    /// Show a search hit or a session in full
    Expand {
        /// An id from `search` or `sessions`
        id: String,
        /// How many messages to show before and after a hit. For a session, the first and last 3×N requests are shown
        #[arg(long, default_value_t = 3, value_name = "N")]
        context: usize,
    },
    /// Make all past sessions searchable. This costs nothing
    Index {
        /// Delete the search index and build it again
        #[arg(long)]
        rebuild: bool,
    },
    /// Add an entry to memory, or a rule that Claude sees before it acts
    Remember(Remember),
    /// List or change the rules that stop Claude before a mistake
    Rules {
        #[command(subcommand)]
        action: Option<RulesAction>,
    },
    /// Accept, edit or reject what was learnt, when learning.review is on
    Review {
        #[command(subcommand)]
        action: Option<ReviewAction>,
    },
    /// Reword an entry. It keeps its pin, its triggers and its history
    Edit {
        /// The entry's id, as `show` lists it
        id: String,
        /// The new text. Put `--` first if it starts with a dash
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Move an entry into CLAUDE.md, AGENTS.md or a rules file, for your team
    Promote {
        /// The entry's id, as `show` lists it
        id: String,
        /// The Markdown file to move it to [default: the project's CLAUDE.md]
        #[arg(long, value_name = "FILE")]
        to: Option<PathBuf>,
        /// Do not ask after showing the diff
        #[arg(long, short)]
        yes: bool,
    },
    /// Remove an entry, a session or the whole project from memory
    Forget(Forget),
    /// Keep learning and clean-up from changing an entry
    Pin(EntryId),
    /// Unpin an entry
    Unpin(EntryId),
    /// Bring back an entry that was archived, forgotten or deleted
    Restore(EntryId),
    /// Show where an entry came from and what it replaced
    Why(EntryId),
    /// List the changes to memory, and who made them
    History {
        /// How many changes, newest first
        #[arg(long, default_value_t = 30, value_name = "N")]
        limit: usize,
    },
    /// Undo one change to memory. Later changes stay
    Undo {
        /// The change's number, as `history` lists it [default: the last one that memcore made]
        change: Option<i64>,
    },
    /// Have the model learn from a session
    Extract {
        /// Print what would be sent to the model, and send nothing
        #[arg(long)]
        dry_run: bool,
        /// The session's id [default: the current session, or the project's newest]
        #[arg(long, value_name = "ID")]
        session: Option<SessionName>,
        /// Learn from the sessions that ran before memcore was installed. It shows the cost first
        #[arg(long, conflicts_with = "session")]
        backfill: bool,
        /// Backfill without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Update and print what Claude gets back after a compaction
    Recharge {
        /// The session's id [default: the current session, or the project's newest]
        session: Option<SessionName>,
    },
    /// Run all waiting jobs, and retry the failed ones
    Flush {
        /// First back up state.db, and drop the rows that this version cannot read
        #[arg(long)]
        rescue: bool,
    },
    /// Clean up memory: merge repeats, and archive what is outdated
    Gc {
        /// Print the diff and write nothing. The model is still called
        #[arg(long)]
        dry_run: bool,
        /// Run even if nothing has changed since the last clean-up
        #[arg(long)]
        force: bool,
        /// The project's folder
        #[arg(value_name = "DIR")]
        directory: Option<PathBuf>,
    },
    /// Remove duplicate entries from the archives
    CompactArchive {
        /// Which archive
        #[arg(default_value = "all", value_parser = one_of::<Which>(&["project", "global", "all"]))]
        which: Which,
    },
    /// Update the project review, the user profile and the skill candidates
    Maintain {
        /// Run even if it ran recently, or nothing has changed
        #[arg(long)]
        force: bool,
    },
    /// Review and install the skills that memcore proposes
    Skills {
        #[command(subcommand)]
        action: Option<SkillsAction>,
    },
    /// Print memory as one JSON file
    Export {
        /// Every project, instead of this one
        #[arg(long)]
        all: bool,
        /// Leave out your global memory, as when the file is for a teammate
        #[arg(long)]
        no_global: bool,
    },
    /// Import an export, another tool's memories, or Markdown notes
    Import {
        /// An export of memcore or mcp-memory-service, a Markdown file, or a folder of those
        path: PathBuf,
        /// Also bring back entries that you removed here, and remove none
        #[arg(long)]
        restore: bool,
        /// Import only this project from an export of several, by its name, path or remote
        #[arg(long, value_name = "PROJECT")]
        from: Option<String>,
        /// From an mcp-memory-service export, import only the memories with this tag; may be repeated
        #[arg(long, value_name = "T")]
        tag: Vec<String>,
        /// Leave your global memory as it is
        #[arg(long)]
        no_global: bool,
        /// Do not ask before changing global memory
        #[arg(long, short)]
        yes: bool,
    },
    /// Get a project's memory back after its folder was moved or renamed
    Relink {
        /// The project's old folder [default: the one that memcore has detected]
        #[arg(value_name = "OLD_DIR")]
        old: Option<PathBuf>,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Sync with your other machines, or with the team's memory service
    Sync {
        /// Also send the service the entries from before service.push was turned on
        #[arg(long)]
        existing: bool,
    },
    /// Open the viewer, to see and edit memory in your browser
    Ui {
        /// The port on 127.0.0.1 [default: any that is free]
        #[arg(long)]
        port: Option<u16>,
        /// Only print the address
        #[arg(long)]
        no_open: bool,
    },
    /// Run an MCP server, so that other agents can use this memory
    Mcp,
    /// See and change settings
    Config {
        #[command(subcommand)]
        action: Option<ConfigAction>,
    },
    /// Take over from cc-simple-memory, session-recharge, memsearch or mcp-memory-service
    Migrate {
        /// Show the plan and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Carry out the plan without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell that will read the script
        shell: Shell,
    },
    /// Check the installation, and say how to fix what is wrong
    Doctor {
        /// Hide your home folder's name, so that you can paste the report into an issue
        #[arg(long)]
        share: bool,
    },
    /// Show what is installed, and turn on optional features
    Setup(Setup),
    /// Uninstall memcore, and keep the memory
    Uninstall {
        /// Also delete global memory, session notes, stored conversations and memcore's settings
        #[arg(long)]
        purge: bool,
        /// Do not ask before purging
        #[arg(long, short)]
        yes: bool,
    },
    #[command(hide = true)]
    CatchUp,
    #[command(hide = true)]
    Slash {
        #[arg(value_enum)]
        command: SlashCommand,
        /// Instead of standard input
        text: Option<String>,
    },
    #[command(hide = true)]
    Worker {
        /// If a worker is running, wait for it to finish instead of leaving the work to it
        #[arg(long)]
        wait: bool,
    },
}

#[derive(Args)]
pub struct EntryId {
    /// The entry's id, as `show` lists it
    pub id: String,
}

#[derive(Args)]
pub struct Setup {
    /// Link claude-memory into ~/.local/bin
    #[arg(long)]
    pub link: bool,
    /// Let Claude run the read-only commands, and read and add to global memory, without asking
    #[arg(long)]
    pub permissions: bool,
    /// Do both --link and --permissions
    #[arg(long, short)]
    pub yes: bool,
    /// Download the models for search by meaning from Hugging Face, and turn it on
    #[arg(long)]
    pub semantic: bool,
    /// Copy the models from this folder, such as another machine's memcore/models
    #[arg(long, value_name = "DIR", requires = "semantic")]
    pub from: Option<PathBuf>,
    /// Share memory with this agent: read its sessions, and install hooks (codex) or an MCP server (gemini)
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = other_agent())]
    pub agent: Vec<OtherAgent>,
}

#[derive(Args)]
pub struct Search {
    /// Any text. Put a phrase in double quotes; a date such as "last week" or 2026-03-04 favours that time.
    /// With --since and no text, the newest items are listed
    #[arg(required_unless_present = "since")]
    pub query: Vec<String>,
    /// Every project, instead of this one and global memory
    #[arg(long)]
    pub all: bool,
    /// The most hits to show
    #[arg(long, default_value_t = 10, value_name = "N")]
    pub limit: usize,
    /// Find exactly this text, ignoring case, newest first
    #[arg(long)]
    pub exact: bool,
    /// Order the hits more accurately, which takes up to a second. It needs `setup --semantic`
    #[arg(long)]
    pub rerank: bool,
    /// Only from this time on: a date, or today, yesterday, last-week, last-3-months, 10d
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Only this kind of hit; may be repeated
    #[arg(long, value_name = "K", value_delimiter = ',', value_parser = one_of::<Kind>(&Kind::ALL.map(Kind::name)))]
    pub kind: Vec<Kind>,
}

#[derive(Args)]
pub struct Sessions {
    /// Only sessions that were active at or after this time: a date, or today, yesterday, monday, last-week, last-3-months, 10d
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Only sessions that were active up to this time. A date includes that day
    #[arg(long, value_name = "WHEN")]
    pub until: Option<String>,
    /// Only sessions that edited this file, or a file in this folder. The file's name is enough
    #[arg(long, value_name = "PATH")]
    pub file: Option<String>,
    /// Only sessions that ended on this git branch
    #[arg(long, value_name = "NAME")]
    pub branch: Option<String>,
    /// Every project, instead of this one
    #[arg(long)]
    pub all: bool,
    /// The most sessions to show, newest first [default: 20, or 100 with --since]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Args)]
pub struct Remember {
    /// What to remember. Put `--` first if it starts with a dash
    #[arg(required = true)]
    pub text: Vec<String>,
    /// Save it in global memory, which every project loads
    #[arg(long)]
    pub global: bool,
    /// Keep learning and clean-up from changing it
    #[arg(long)]
    pub pin: bool,
    /// The section of the file that it goes in [default: fact, or feedback for a rule]
    #[arg(long, value_parser = one_of::<Category>(&Category::ALL.map(Category::name)))]
    pub kind: Option<Category>,
    /// A tag for the entry; may be repeated
    #[arg(long)]
    pub tag: Vec<String>,
    #[command(flatten)]
    pub trigger: TriggerOptions,
}

#[derive(Subcommand)]
pub enum ReviewAction {
    /// List the proposals, without asking about each
    List,
    /// Add proposals to memory
    Accept {
        #[command(flatten)]
        which: Proposals,
        /// Accept one proposal with this text in place of its own
        #[arg(long, conflicts_with = "all", allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Reject proposals. A rejected entry is not learnt again
    Reject(Proposals),
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Proposals {
    /// Their ids, as `review` lists them
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// Every proposal that is waiting
    #[arg(long)]
    pub all: bool,
}

#[derive(Subcommand)]
pub enum RulesAction {
    /// List the rules and lessons, and how often Claude followed each (the default)
    List,
    /// Make an entry a rule, or replace its trigger
    #[command(mut_group("moment", |group| group.required(true)))]
    Set {
        /// The entry's id, as `show` lists it
        id: String,
        #[command(flatten)]
        trigger: TriggerOptions,
    },
    /// Turn on a rule or a lesson that is off, suggested or quiet
    On {
        /// Its id, as `rules` lists it
        id: String,
    },
    /// Turn off a rule or a lesson. Its entry stays in memory
    Off {
        /// Its id, as `rules` lists it
        id: String,
    },
    /// Show which past tool calls a trigger would have held, and change nothing
    #[command(mut_group("moment", |group| group.required(true)))]
    Test(TriggerOptions),
    /// Propose triggers for entries and for CLAUDE.md, and ask about each
    Suggest {
        /// Accept each one that neither blocks nor is too broad, without asking
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Args)]
#[command(group = ArgGroup::new("target").required(true))]
pub struct Forget {
    /// An entry's id from `show`, or an imported memory's id from `search`
    #[arg(group = "target")]
    pub id: Option<String>,
    /// Forget everything that came from this session
    #[arg(long, group = "target", value_name = "ID")]
    pub session: Option<SessionName>,
    /// Forget everything in this project. Global memory stays
    #[arg(long, group = "target")]
    pub everything: bool,
    /// Also erase the text from the archive, the journal and the stored conversations. This cannot be undone
    #[arg(long)]
    pub purge: bool,
    /// Purge without asking, and list afterwards what else was erased
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum ConfigAction {
    /// Show the settings that you have changed, and the main ones (the default)
    List {
        /// Show every setting, as --json always does
        #[arg(long)]
        all: bool,
    },
    /// Print one value
    Get {
        /// The setting's name, such as session_start.max_tokens
        key: String,
    },
    /// Change one value. The file's comments are kept
    Set {
        /// The setting's name, such as session_start.max_tokens, or preset
        key: String,
        /// Text needs no quotes, and a list is separated by commas
        #[arg(allow_negative_numbers = true)]
        value: String,
        #[command(flatten)]
        target: Target,
    },
    /// Reset one value to its default
    Unset {
        /// The setting's name, such as session_start.max_tokens
        key: String,
        #[command(flatten)]
        target: Target,
    },
}

#[derive(Args)]
pub struct Target {
    /// Change the project's .claude/memcore.toml instead of your own config.toml
    #[arg(long)]
    pub local: bool,
}

#[derive(Subcommand)]
pub enum SkillsAction {
    /// List the skill candidates, including those from memsearch (the default)
    List,
    /// Print a candidate as it would be installed
    Show(SkillName),
    /// Copy a candidate to the project's .claude/skills
    Install {
        #[command(flatten)]
        candidate: SkillName,
        /// Copy it to your own skills folder instead, for every project
        #[arg(long)]
        global: bool,
    },
    /// Reject a candidate, so that it is not proposed again
    Dismiss(SkillName),
}

#[derive(Args)]
pub struct SkillName {
    /// The candidate's name, as `skills list` shows it
    pub name: String,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SlashCommand {
    Remember,
    Forget,
    Recall,
}

/// The files that `show` or `compact-archive` works on.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Which {
    Project,
    Global,
    Archive,
    All,
}

impl Which {
    pub fn scopes(self) -> &'static [Scope] {
        match self {
            Self::Project => &[Scope::Project],
            Self::Global => &[Scope::Global],
            Self::Archive | Self::All => &Scope::ALL,
        }
    }
}

/// Parses one of these names into the enum that serde makes of it.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> + use<T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value::<T>(name.into()))
}

fn other_agent() -> impl TypedValueParser<Value = OtherAgent> {
    PossibleValuesParser::new(agents::ALL.map(OtherAgent::name))
        .try_map(|name| agents::ALL.into_iter().find(|agent| agent.name() == name).ok_or("no such agent"))
}
