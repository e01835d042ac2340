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

/// See and steer what Claude Code remembers.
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
    Show {
        /// `all` is the project's and the global memory
        #[arg(default_value = "all", value_parser = one_of::<Which>(&["project", "global", "archive", "all"]))]
        which: Which,
    },
    /// Print the project's decision log
    Decisions,
    /// Show sizes against the load limits, the queue, and today's spend
    Stats,
    /// Print the end of the log
    Log {
        /// How many lines
        #[arg(default_value_t = 30, value_name = "N")]
        count: usize,
    },
    /// Print the brief that a new session would get
    Brief {
        /// Also show each candidate's components, and why it is in or out
        #[arg(long)]
        explain: bool,
    },
    /// List the skills, agents and feedback that keep coming up, and what you keep saying
    Preferences,
    /// Search past conversations and memory
    Search(Search),
    /// List sessions with their titles, their files and the commands that resume them
    Sessions(Sessions),
    /// Show a hit in full with the turns around it, or a session's requests and how it ended
    Expand {
        /// A hit's id, as `search` lists it, or a session's
        id: String,
        /// How many messages to show on each side. A session shows three times as many requests from each end
        #[arg(long, default_value_t = 3, value_name = "N")]
        context: usize,
    },
    /// Take in all existing transcripts and memory now, with no model
    Index {
        /// Build the search index anew from state.db and the Markdown
        #[arg(long)]
        rebuild: bool,
    },
    /// Add an entry. With a trigger it is a rule, which Claude is given just before it acts
    Remember(Remember),
    /// List the rules and lessons that hold a tool call, or change them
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
    /// Move an entry into CLAUDE.md, AGENTS.md or a rules file, to share it with your team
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
    /// Take an entry, a session or the whole project out of memory
    Forget(Forget),
    /// Protect an entry from the model and from clean-up
    Pin(EntryId),
    /// Unpin an entry
    Unpin(EntryId),
    /// Bring back an entry that was archived, forgotten or deleted
    Restore(EntryId),
    /// Show where an entry came from and what it replaced
    Why(EntryId),
    /// List the changes to memory, ours and other writers'
    History {
        /// How many changes, newest first
        #[arg(long, default_value_t = 30, value_name = "N")]
        limit: usize,
    },
    /// Reverse one change, and keep later edits
    Undo {
        /// The change's number, as `history` lists it [default: the last one that memcore made]
        change: Option<i64>,
    },
    /// Learn from a session now
    Extract {
        /// Print the verdict and the exact prompt, and call nothing
        #[arg(long)]
        dry_run: bool,
        /// The session's id [default: the one that this runs in, or the project's newest]
        #[arg(long, value_name = "ID")]
        session: Option<SessionName>,
        /// Learn from the project's sessions from before memcore, after showing the cost
        #[arg(long, conflicts_with = "session")]
        backfill: bool,
        /// Backfill without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Refresh a session's memory and print it
    Recharge {
        /// The session's id [default: the one that this runs in, or the project's newest]
        session: Option<SessionName>,
    },
    /// Run everything that is pending now, and wait for it
    Flush {
        /// First set aside the rows of state.db that this version cannot read, even if they look newer
        #[arg(long)]
        rescue: bool,
    },
    /// Clean up the project's and the global memory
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
    /// Drop repeated entries from the archives
    CompactArchive {
        /// Whose archive
        #[arg(default_value = "all", value_parser = one_of::<Which>(&["project", "global", "all"]))]
        which: Which,
    },
    /// Update the project review, the user profile and the skill candidates now
    Maintain {
        /// Even if it has run lately, or nothing has changed
        #[arg(long)]
        force: bool,
    },
    /// Review and install skill candidates
    Skills {
        #[command(subcommand)]
        action: Option<SkillsAction>,
    },
    /// Write this project's and the global memory to standard output, as one JSON file
    Export {
        /// Every project, instead of this one
        #[arg(long)]
        all: bool,
        /// Leave out your global memory, as when the file is for a teammate
        #[arg(long)]
        no_global: bool,
    },
    /// Merge an export, or take in another tool's memories or Markdown
    Import {
        /// An export of memcore or mcp-memory-service, a Markdown file, or a folder of those
        path: PathBuf,
        /// Also bring back entries that have left memory here, and remove none
        #[arg(long)]
        restore: bool,
        /// Take only this project from an export of several, by its name, path or remote
        #[arg(long, value_name = "PROJECT")]
        from: Option<String>,
        /// Take only the memories with this tag from mcp-memory-service's; may be repeated
        #[arg(long, value_name = "T")]
        tag: Vec<String>,
        /// Leave your global memory as it is
        #[arg(long)]
        no_global: bool,
        /// Do not ask before changing global memory
        #[arg(long, short)]
        yes: bool,
    },
    /// Bring over a project's memory, rules and history after its folder was moved or renamed
    Relink {
        /// The folder that it was in [default: the one that it is known to have left]
        #[arg(value_name = "OLD_DIR")]
        old: Option<PathBuf>,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Sync now with your other machines, and with the team's memory service
    Sync {
        /// Push every entry that the service lacks, also those from before service.push was switched on
        #[arg(long)]
        existing: bool,
    },
    /// Open the viewer in a browser, until Ctrl-C
    Ui {
        /// The port on 127.0.0.1 [default: any that is free]
        #[arg(long)]
        port: Option<u16>,
        /// Only print the address
        #[arg(long)]
        no_open: bool,
    },
    /// Serve this project's memory to an MCP host, on standard input and output
    Mcp,
    /// See and change settings
    Config {
        #[command(subcommand)]
        action: Option<ConfigAction>,
    },
    /// Take over from cc-simple-memory, session-recharge, memsearch and mcp-memory-service's hooks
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
    Doctor,
    /// Show what is in place, and offer the rest
    Setup(Setup),
    /// Uninstall memcore, and keep the memory
    Uninstall {
        /// Also delete global memory, session memories, history and memcore's settings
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
    /// Share memory with this agent: take in its sessions, and give it our hooks (codex) or our MCP server (gemini)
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
    /// Find the text as it stands, in any case, newest first
    #[arg(long)]
    pub exact: bool,
    /// Take up to a second for the best order. It needs `setup --semantic`
    #[arg(long)]
    pub rerank: bool,
    /// A date, or today, yesterday, last-week, last-3-months, 10d
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Only this kind of hit; may be repeated
    #[arg(long, value_name = "K", value_delimiter = ',', value_parser = one_of::<Kind>(&Kind::ALL.map(Kind::name)))]
    pub kind: Vec<Kind>,
}

#[derive(Args)]
pub struct Sessions {
    /// Active at or after this time: a date, or today, yesterday, monday, last-week, last-3-months, 10d
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Active up to this time. A date includes that day
    #[arg(long, value_name = "WHEN")]
    pub until: Option<String>,
    /// Edited this file, or a file in this folder. A file's name alone will do
    #[arg(long, value_name = "PATH")]
    pub file: Option<String>,
    /// Ended on this git branch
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
    /// For every project
    #[arg(long)]
    pub global: bool,
    /// Protect it from the model and from clean-up
    #[arg(long)]
    pub pin: bool,
    /// Chooses the section [default: fact, or feedback for a rule]
    #[arg(long, value_parser = one_of::<Category>(&Category::ALL.map(Category::name)))]
    pub kind: Option<Category>,
    /// May be repeated
    #[arg(long)]
    pub tag: Vec<String>,
    #[command(flatten)]
    pub trigger: TriggerOptions,
}

#[derive(Subcommand)]
pub enum ReviewAction {
    /// Let proposals into memory
    Accept {
        #[command(flatten)]
        which: Proposals,
        /// Accept one proposal with this text in place of its own
        #[arg(long, conflicts_with = "all", allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Drop proposals. A rejected entry is not learnt again
    Reject(Proposals),
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Proposals {
    /// Their ids, as `review` lists them
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// All that wait
    #[arg(long)]
    pub all: bool,
}

#[derive(Subcommand)]
pub enum RulesAction {
    /// Give an entry a trigger, in place of those that it has
    #[command(mut_group("moment", |group| group.required(true)))]
    Set {
        /// The entry's id, as `show` lists it
        id: String,
        #[command(flatten)]
        trigger: TriggerOptions,
    },
    /// Switch a rule or a lesson on, accept a suggested one, or wake one that has gone quiet
    On {
        /// Its id, as `rules` lists it
        id: String,
    },
    /// Keep a rule or a lesson from acting. Its entry stays in memory
    Off {
        /// Its id, as `rules` lists it
        id: String,
    },
    /// Show what a trigger would have caught in this project's past sessions, and change nothing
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
    /// An entry's id, as `show` lists it, or an imported memory's, as `search` does
    #[arg(group = "target")]
    pub id: Option<String>,
    /// All that came from this session
    #[arg(long, group = "target", value_name = "ID")]
    pub session: Option<SessionName>,
    /// All of this project; global memory stays
    #[arg(long, group = "target")]
    pub everything: bool,
    /// Also erase the text from the archive, the journal and the history. This cannot be undone
    #[arg(long)]
    pub purge: bool,
    /// Purge without asking, and list afterwards what else was erased
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum ConfigAction {
    /// Show every value and where it came from
    List,
    /// Print one value
    Get {
        /// Such as session_start.max_tokens
        key: String,
    },
    /// Change one value. The file's comments are kept
    Set {
        /// Such as session_start.max_tokens, or preset
        key: String,
        /// Text needs no quotes, and a list is separated by commas
        #[arg(allow_negative_numbers = true)]
        value: String,
        #[command(flatten)]
        target: Target,
    },
    /// Take one value out of the file, so that its default holds again
    Unset {
        /// Such as session_start.max_tokens
        key: String,
        #[command(flatten)]
        target: Target,
    },
}

#[derive(Args)]
pub struct Target {
    /// In the project's .claude/memcore.toml instead of your own config.toml
    #[arg(long)]
    pub local: bool,
}

#[derive(Subcommand)]
pub enum SkillsAction {
    /// List the candidates, memsearch's too
    List,
    /// Print a candidate as it would be installed
    Show(SkillName),
    /// Copy a candidate to the project's .claude/skills
    Install {
        #[command(flatten)]
        candidate: SkillName,
        /// To your own skills folder, for every project
        #[arg(long)]
        global: bool,
    },
    /// Keep a candidate from being offered or proposed again
    Dismiss(SkillName),
}

#[derive(Args)]
pub struct SkillName {
    /// As `skills list` shows it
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
