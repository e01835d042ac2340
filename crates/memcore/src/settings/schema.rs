//! Lists every setting, with its default, its range and who may set it. docs/settings.md is generated from this.

use toml::Value;

use super::connection::{Address, CommandLine, FullPath, GitUrl, Secret};
use super::source::{Problem, Source};
use super::value::{EmbeddingModel, OtherAgent, Preset, Protocol, Provider, Setting, Transport, Window};

/// What a project's file may do with a setting. It arrives with a repository, so it is not trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// It tunes ranking or size, and any file may set it.
    Tuning,
    /// A project may switch it off or lower it. While it cannot be read, nothing is captured.
    Guarded,
    /// Only the user may set it. While it cannot be read, nothing is captured.
    UserGuarded,
    /// Only the user may set it.
    User,
}

/// Describes one setting, and reads and writes its field of `Settings`.
pub struct Key {
    /// Such as `spend.usd_per_day`.
    pub name: &'static str,
    pub description: &'static str,
    pub access: Access,
    /// For a number: the least and the most.
    pub range: Option<(f64, f64)>,
    /// What a value must be, such as `a whole number`.
    pub expected: &'static str,
    pub(super) get: fn(&Settings) -> Option<Value>,
    pub(super) set: fn(&mut Settings, &Value) -> Option<()>,
}

/// The settings that every task which calls a model has. They stand in that task's own table.
#[derive(Clone, Debug)]
pub struct ModelTask {
    pub provider: Provider,
    pub model: String,
    pub prompt_file: Option<FullPath>,
    pub timeout_seconds: u32,
}

/// Makes the `Key` for the field of `Settings` at this path.
macro_rules! key {
    ($name:expr, $description:literal, $access:ident $($path:ident).+: $type:ty $(, $least:literal..=$most:literal)?) => {
        Key {
            name: $name,
            description: $description.trim_ascii(),
            access: Access::$access,
            range: [$(Some(($least as f64, $most as f64)),)? None][0],
            expected: <$type>::EXPECTED,
            get: |settings| Value::try_from(&settings.$($path).+).ok(),
            set: |settings, value| Setting::from_value(value).map(|value| settings.$($path).+ = value),
        }
    };
}

/// Makes `Settings`, its defaults and `KEYS`. A `task` line stands for the four keys of a `ModelTask`.
macro_rules! schema {
    ($(#[doc = $about:literal] $table:ident: $name:ident {$(
        #[doc = $description:literal] $access:ident $key:ident: $type:ty = $default:expr $(, $least:literal..=$most:literal)?;
        $($task:ident { model: $model:literal, timeout_seconds: $timeout:literal })?
    )*})*) => {
        #[derive(Clone, Debug)]
        pub struct Settings {
            pub(super) preset: Preset,
            $(pub $table: $name,)*
            pub problems: Vec<Problem>,
            /// Where each key was set. The last entry for a key counts.
            pub(super) sources: Vec<(&'static str, Source)>,
        }

        impl Default for Settings {
            fn default() -> Self {
                let task = |model: &str, timeout_seconds| {
                    ModelTask { provider: Provider::Client, model: model.into(), prompt_file: None, timeout_seconds }
                };
                $(let $table = $name { $($key: $default, $($task: task($model, $timeout),)?)* };)*
                Self { preset: Preset::Active, $($table,)* problems: Vec::new(), sources: Vec::new() }
            }
        }

        $(
            #[doc = $about]
            #[derive(Clone, Debug)]
            pub struct $name { $(#[doc = $description] pub $key: $type, $(pub $task: ModelTask,)?)* }
        )*

        /// Each table's name and what it is about.
        pub const TABLES: &[(&str, &str)] = &[$((stringify!($table), $about.trim_ascii()),)*];

        pub static KEYS: &[Key] = &[
            key!("preset", "A set of values for the ranking weights, the minimum score, the decay rate and the git weight", Tuning preset: Preset),
            $($(
                key!(concat!(stringify!($table), ".", stringify!($key)), $description, $access $table.$key: $type $(, $least..=$most)?),
                $(
                    key!(concat!(stringify!($table), ".provider"), "Who runs the model", UserGuarded $table.$task.provider: Provider),
                    key!(concat!(stringify!($table), ".model"), "The model", UserGuarded $table.$task.model: String),
                    key!(concat!(stringify!($table), ".prompt_file"), "A file to use instead of the built-in prompt", User $table.$task.prompt_file: FullPath),
                    key!(concat!(stringify!($table), ".timeout_seconds"), "For one call", User $table.$task.timeout_seconds: u32, 1..=3_600),
                )?
            )*)*
        ];
    };
}

schema! {
    /// The brief that a session starts with.
    session_start: SessionStart {
        /// Off, a session is told nothing
        Tuning enabled: bool = true;
        /// The whole brief. Past the client's cap of about 2,400 it is clamped, with a notice
        Tuning max_tokens: usize = 750, 0..=1_000_000;
        /// Ranked memories
        Tuning max_memories: usize = 8, 0..=1_000;
        /// Journal files, newest first
        Tuning max_files: usize = 2, 0..=1_000;
        /// The newest lines of each journal file
        Tuning max_lines_per_file: usize = 40, 0..=10_000;
        /// One memory or journal line; a longer one is shortened
        Tuning max_item_chars: usize = 400, 40..=5_000;
        /// Keep some of the places for recent memories
        Tuning recent_first: bool = true;
        /// The share of the places that is kept for them
        Tuning recent_ratio: f64 = 0.6, 0..=1;
        /// What counts as recent
        Tuning recent_window: Window = Window(30);
        /// What counts as recent when too little does
        Tuning fallback_window: Window = Window(90);
        /// The share of words from which two items are one. A negation or another number keeps them apart
        Tuning duplicate_similarity: f64 = 0.75, 0.3..=1;
        /// The age at which files in `codemaps/` are called stale
        Tuning codemap_days: u32 = 7, 1..=100_000;
    }

    /// How the brief scores a memory.
    ranking: Ranking {
        /// Weight of being new
        Tuning time_decay: f64 = 0.40, 0..=1;
        /// Weight of tags that match the project
        Tuning tag_relevance: f64 = 0.25, 0..=1;
        /// Weight of project and engineering keywords in the text
        Tuning content_relevance: f64 = 0.15, 0..=1;
        /// Weight of a text that is long, varied and gives reasons
        Tuning content_quality: f64 = 0.20, 0..=1;
        /// Weight of matching the branch name and where the last session left off
        Tuning conversation_relevance: f64 = 0.25, 0..=1;
        /// Decay per day; at 0.05 newness halves in two weeks
        Tuning time_decay_rate: f64 = 0.05, 0..=1;
        /// A memory with less is left out
        Tuning min_score: f64 = 0.4, 0..=1;
        /// Quality under this is low
        Tuning low_quality_below: f64 = 0.2, 0..=1;
        /// Multiplies the score when quality is low
        Tuning low_quality_factor: f64 = 0.5, 0..=1;
        /// Multiplies the score of an entry that names a file which has left the repository
        Tuning stale_factor: f64 = 0.5, 0..=1;
        /// Type bonus of a decision
        Tuning decision_bonus: f64 = 0.3, -1..=1;
        /// Type bonus of a note on architecture
        Tuning architecture_bonus: f64 = 0.3, -1..=1;
        /// Type bonus of feedback (an insight)
        Tuning feedback_bonus: f64 = 0.2, -1..=1;
        /// Type bonus of a fact (a reference)
        Tuning fact_bonus: f64 = 0.2, -1..=1;
        /// Type bonus of a solution (a bug fix)
        Tuning solution_bonus: f64 = 0.15, -1..=1;
        /// Type bonus of a project (a feature)
        Tuning project_bonus: f64 = 0.1, -1..=1;
        /// Type bonus of a topic file of type `session`
        Tuning session_bonus: f64 = 0.15, -1..=1;
        /// Type bonus of a topic file of type `note` or `todo`
        Tuning note_bonus: f64 = 0.05, -1..=1;
        /// Type bonus of a topic file of type `temporary`
        Tuning temporary_bonus: f64 = -0.1, -1..=1;
        /// The first step of the recency bonus
        Tuning newest_days: u32 = 7, 0..=10_000;
        /// The bonus up to that age
        Tuning newest_bonus: f64 = 0.15, 0..=1;
        /// The second step
        Tuning newer_days: u32 = 14, 0..=10_000;
        /// The bonus up to that age
        Tuning newer_bonus: f64 = 0.10, 0..=1;
        /// The third step
        Tuning new_days: u32 = 30, 0..=10_000;
        /// The bonus up to that age
        Tuning new_bonus: f64 = 0.05, 0..=1;
    }

    /// Favours memories about what the repository has been busy with.
    git: Git {
        /// Off, git plays no part in the brief
        Tuning enabled: bool = true;
        /// Multiplies the score of a memory that matches
        Tuning weight: f64 = 1.8, 0..=10;
        /// How many memories may get that
        Tuning max_memories: usize = 3, 0..=1_000;
        /// How far back commits count
        Tuning days: u32 = 14, 1..=10_000;
        /// How many commits count
        Tuning max_commits: usize = 20, 1..=1_000;
        /// Also use the newest part of the changelog
        Tuning changelog: bool = true;
    }

    /// Habits that earn a line in the brief.
    preferences: Preferences {
        /// Off, sessions are not scanned for them, and the learning model is shown no earlier words
        Tuning enabled: bool = true;
        /// The sessions that must have used a skill or agent, or confirmed a piece of feedback
        Tuning min_sessions: usize = 3, 1..=1_000;
        /// The newest sessions that are scanned; 0 is all
        Tuning max_sessions: usize = 25, 0..=1_000_000;
        /// Extracted text that is scanned in each; 0 is all
        Tuning max_bytes_per_session: usize = 1 << 20, 0..=4_000_000_000u64;
    }

    /// What is added to a prompt or a failed tool call.
    recall: Recall {
        /// Off, nothing is recalled
        Tuning enabled: bool = true;
        /// Recall the fix for an error that was met before
        Tuning on_failure: bool = true;
        /// Show you one line when a note is added
        Tuning notify: bool = true;
        /// Hits for one prompt
        Tuning max_hits: usize = 3, 0..=10;
        /// All that one prompt gets
        Tuning max_tokens: usize = 300, 0..=2_400;
        /// The share of a prompt that a hit must cover. Higher is quieter
        Tuning min_coverage: f64 = 0.5, 0..=1;
    }

    /// Search by meaning, with models that run on this machine.
    semantic: Semantic {
        /// `claude-memory setup --semantic` fetches the models and sets this
        User enabled: bool = false;
        /// The first is for English, and the second for 50 languages. Run `setup --semantic` after a change
        User model: EmbeddingModel = EmbeddingModel::English;
        /// How long recall waits for the models before it goes by words; 0 keeps them out of recall
        User recall_milliseconds: u32 = 500, 0..=8_000;
    }

    /// Rules that hold a tool call until Claude has read them.
    rules: Rules {
        /// Off, no rule and no lesson acts
        User enabled: bool = true;
        /// Hold a call that keeps failing, and give Claude what worked instead
        Tuning lessons: bool = true;
    }

    /// What carries a session across a compaction.
    session_memory: SessionMemory {
        /// Off, no model writes notes; the user's own words still come back
        Guarded enabled: bool = true;
        task { model: "haiku", timeout_seconds: 90 }
        /// All that comes back after a compaction; the client's cap holds too
        Tuning max_tokens: usize = 2_000, 300..=1_000_000;
    }

    /// Learning entries from conversations.
    learning: Learning {
        /// Off, no model reads a session for entries. What is said meanwhile is not learnt from later, unless you say it again
        Guarded enabled: bool = true;
        /// What the model proposes waits until you accept it with `claude-memory review`
        UserGuarded review: bool = false;
        /// Also learn from `claude -p` and SDK sessions
        Guarded unattended: bool = true;
        task { model: "sonnet", timeout_seconds: 180 }
        /// A session that has been quiet this long is learnt from
        User idle_seconds: u32 = 600, 0..=604_800;
        /// So is one with this much new prose
        User after_bytes: usize = 30_000, 1..=100_000_000;
        /// Less prose than this is not worth a call
        User min_chars: usize = 200, 0..=1_000_000;
        /// The most conversation in one call
        User chunk_bytes: usize = 80_000, 1_000..=2_000_000;
        /// The most that the model sees of one paste
        User max_paste_chars: usize = 8_000, 0..=1_000_000;
        /// The most that it sees of one memory file
        User max_memory_chars: usize = 60_000, 0..=1_000_000;
        /// A longer entry goes to a topic file
        Tuning max_entry_chars: usize = 300, 100..=10_000;
        /// Entries that one call may add
        User max_additions: usize = 20, 0..=1_000;
        /// Entries that one call may remove
        User max_removals: usize = 5, 0..=1_000;
    }

    /// Shortening Claude's side of a long span before learning from it.
    condense: Condense {
        /// Off, a long span is learnt from whole
        Guarded enabled: bool = true;
        task { model: "haiku", timeout_seconds: 90 }
        /// A span is long with more user messages than this
        User over_messages: usize = 20, 0..=100_000;
        /// and more prose than this
        User over_bytes: usize = 30_000, 0..=100_000_000;
    }

    /// Keeping memory files small.
    gc: Gc {
        /// Off, only `claude-memory gc` cleans up
        Guarded automatic: bool = true;
        /// Off, a clean-up does only what needs no model
        Guarded use_model: bool = true;
        task { model: "opus", timeout_seconds: 240 }
        /// How often the sizes below are checked
        User every_extractions: u32 = 10, 1..=10_000;
        /// A clean-up is due then if MEMORY.md has more lines
        Tuning due_lines: usize = 150, 0..=1_000_000;
        /// or more characters
        Tuning due_chars: usize = 18_000, 0..=100_000_000;
        /// or if global memory has more lines
        User global_due_lines: usize = 80, 0..=1_000_000;
        /// It is due at a session's end if MEMORY.md has more lines
        Tuning session_end_lines: usize = 180, 10..=1_000_000;
        /// or more characters
        Tuning session_end_chars: usize = 22_000, 1_000..=100_000_000;
        /// What a clean-up aims at, in lines
        Tuning target_lines: usize = 150, 10..=1_000_000;
        /// and in characters
        Tuning target_chars: usize = 18_000, 1_000..=100_000_000;
        /// The aim for global memory
        User global_target_lines: usize = 50, 10..=1_000_000;
        /// The share of entries that a run may remove beyond reaching its aim
        User spare_percent: usize = 10, 0..=100;
    }

    /// PROJECT.md: where the project stands.
    project_review: ProjectReview {
        /// On, it runs after a session, if its input has changed
        Guarded enabled: bool = false;
        task { model: "sonnet", timeout_seconds: 180 }
        /// The least time between two runs in one project
        User min_interval_hours: u32 = 24, 1..=10_000;
    }

    /// USER.md: how you like to work in the project.
    user_profile: UserProfile {
        /// On, it runs after a session, if its input has changed
        Guarded enabled: bool = false;
        task { model: "sonnet", timeout_seconds: 180 }
        /// The least time between two runs in one project
        User min_interval_hours: u32 = 24, 1..=10_000;
    }

    /// Skill candidates, from procedures that keep coming up.
    skills: Skills {
        /// On, it runs after a session, if its input has changed
        Guarded enabled: bool = false;
        task { model: "sonnet", timeout_seconds: 180 }
        /// The least time between two runs in one project
        User min_interval_hours: u32 = 24, 1..=10_000;
        /// The sessions in which a procedure must have been seen
        User min_sessions: usize = 3, 2..=100;
        /// The newest sessions that are looked at
        User max_sessions: usize = 25, 2..=1_000;
        /// New candidates from one call
        User max_candidates: usize = 3, 1..=100;
    }

    /// Bounds on the project review, the user profile and skill candidates.
    maintenance: Maintenance {
        /// The newest journal files that the model sees
        User max_journal_files: usize = 12, 1..=1_000;
        /// The most that it sees of them, of memory and of commands together
        User max_input_chars: usize = 80_000, 1_000..=2_000_000;
        /// Lines in PROJECT.md or USER.md
        User max_items: usize = 60, 1..=10_000;
        /// Lines that one call may remove
        User max_removals: usize = 10, 0..=10_000;
    }

    /// The Anthropic API, for tasks whose provider is `anthropic`.
    anthropic: Anthropic {
        /// Where calls go
        UserGuarded base_url: Address = Address("https://api.anthropic.com".into());
        /// Unset, it is `ANTHROPIC_API_KEY` at the default address, and none at any other
        User api_key: Option<Secret> = None;
        /// A private CA's certificates, as PEM, to trust instead of the system's
        User ca_file: Option<FullPath> = None;
        /// For one answer
        User max_output_tokens: u32 = 8_192, 1..=1_000_000;
        /// The price that the caps count with. Unset, Anthropic's list price, or $5 for a model that memcore does not know
        UserGuarded usd_per_million_input: Option<f64> = None, 0..=10_000;
        /// The same for output. Unset, five times that
        UserGuarded usd_per_million_output: Option<f64> = None, 0..=10_000;
    }

    /// An OpenAI-compatible server, for tasks whose provider is `openai`.
    openai: OpenAi {
        /// Where calls go
        UserGuarded base_url: Address = Address("https://api.openai.com/v1".into());
        /// Unset, it is `OPENAI_API_KEY` at the default address, and none at any other
        User api_key: Option<Secret> = None;
        /// A private CA's certificates, as PEM, to trust instead of the system's
        User ca_file: Option<FullPath> = None;
        /// For one answer
        User max_output_tokens: u32 = 8_192, 1..=1_000_000;
        /// The price that the caps count with. Unset, $0 on loopback and $5 elsewhere
        UserGuarded usd_per_million_input: Option<f64> = None, 0..=10_000;
        /// The same for output. Unset, five times that
        UserGuarded usd_per_million_output: Option<f64> = None, 0..=10_000;
    }

    /// A team's MCP Memory Service.
    service: Service {
        /// On, the project's memories are pulled into a local copy
        Guarded enabled: bool = false;
        /// On, new project entries are sent, and withdrawn when they are forgotten or superseded
        Guarded push: bool = false;
        /// How to reach it
        UserGuarded protocol: Protocol = Protocol::Auto;
        /// What `auto` tries first
        User preferred_protocol: Transport = Transport::Http;
        /// Whether `auto` then tries the other
        User fallback: bool = true;
        /// For `http`
        UserGuarded endpoint: Address = Address("http://127.0.0.1:8000".into());
        /// For `http`
        User api_key: Option<Secret> = None;
        /// A private CA's certificates, as PEM, to trust instead of the system's
        User ca_file: Option<FullPath> = None;
        /// For `mcp`: starts the server on standard input and output, such as `memory server`
        User server_command: Option<CommandLine> = None;
        /// Where that runs. Unset, in memcore's folder
        User working_dir: Option<FullPath> = None;
        /// For the HTTP health check
        User health_timeout_ms: u32 = 3_000, 1..=600_000;
        /// For connecting, or for the server command to answer
        User connection_timeout_ms: u32 = 2_000, 1..=600_000;
        /// For one request or tool call
        User tool_call_timeout_ms: u32 = 3_000, 1..=600_000;
        /// The least time between two pulls by the worker
        User pull_minutes: u32 = 15, 0..=100_000;
        /// The newest memories that are pulled. Key decisions and git matches come on top
        User max_memories: usize = 500, 1..=20_000;
        /// A longer pulled memory is shortened
        User max_pull_chars: usize = 20_000, 100..=1_000_000;
        /// A longer entry is sent shortened. Some backends split a text over 800, which then cannot be withdrawn
        User max_push_chars: usize = 800, 100..=100_000;
        /// One HTTP reply, or all that the server command prints
        User max_reply_megabytes: u32 = 32, 1..=1_024;
    }

    /// Keeping several machines in step through a git repository.
    sync: GitSync {
        /// A private repository that you can push to. Unset, nothing is synced
        User git_url: Option<GitUrl> = None;
        /// On, redacted conversations are synced too
        Guarded history: bool = false;
    }

    /// Caps on model calls. On a subscription, dollars are the client's estimate at API prices.
    spend: Spend {
        /// For one call
        Guarded usd_per_call: f64 = 1.0, 0..=1_000;
        /// For one local day
        Guarded usd_per_day: f64 = 2.0, 0..=10_000;
        /// For one local day; 0 switches all calls off
        Guarded calls_per_day: u32 = 60, 0..=100_000;
    }

    /// What follows a failed call.
    retry: Retry {
        /// Each further wait is four times as long
        User first_wait_seconds: u32 = 120, 1..=86_400;
        /// After this many the job is set aside until `flush`
        User attempts: u32 = 5, 1..=100;
    }

    /// What is kept out of memory and history.
    privacy: Privacy {
        /// Off, nothing is stored or sent. In a project's file it excludes that project
        Guarded capture: bool = true;
        /// Folders whose projects are excluded
        UserGuarded excluded_projects: Vec<String> = Vec::new();
        /// On, a session whose own account cannot be used is read on another of yours, and `flush` runs every account's jobs
        User any_account: bool = false;
    }

    /// The conversation text that is kept for search and recall.
    history: History {
        /// Off, a session's text is deleted once it has been learnt from
        UserGuarded enabled: bool = true;
        /// Other agents whose sessions are taken in too. `claude-memory setup --agent NAME` adds one
        User agents: Vec<OtherAgent> = Vec::new();
        /// The age limit; 0 is none. Unset, it is Claude Code's `cleanupPeriodDays` if you have set that, and otherwise none
        UserGuarded keep_days: Option<u32> = None, 0..=1_000_000;
        /// The size of `state.db` past which the oldest sessions go
        UserGuarded max_megabytes: u32 = 2_048, 1..=10_000_000;
        /// The changes to memory that can be listed and undone
        User max_changes: u32 = 10_000, 1..=100_000_000;
    }
}
