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
    ($name:expr, $access:ident $($path:ident).+: $type:ty $(, $least:literal..=$most:literal)?) => {
        Key {
            name: $name,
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
            key!("preset", Tuning preset: Preset),
            $($(
                key!(concat!(stringify!($table), ".", stringify!($key)), $access $table.$key: $type $(, $least..=$most)?),
                $(
                    key!(concat!(stringify!($table), ".provider"), UserGuarded $table.$task.provider: Provider),
                    key!(concat!(stringify!($table), ".model"), UserGuarded $table.$task.model: String),
                    key!(concat!(stringify!($table), ".prompt_file"), User $table.$task.prompt_file: FullPath),
                    key!(concat!(stringify!($table), ".timeout_seconds"), User $table.$task.timeout_seconds: u32, 1..=3_600),
                )?
            )*)*
        ];

        /// In the order of `KEYS`. It is apart from them so that the hooks, which never show one, do not link it.
        pub(super) static DESCRIPTIONS: &[&str] = &[
            "A ready-made set of values for the ranking weights, the minimum score, the decay rate and the git weight",
            $($(
                $description.trim_ascii(),
                $(
                    "The provider that runs the model. `client` is Claude Code, with your login",
                    concat!("The model for this task, such as `", $model, "`"),
                    "A file to use instead of the built-in prompt",
                    "The time limit for one model call",
                )?
            )*)*
        ];
    };
}

schema! {
    /// The brief that a session starts with.
    session_start: SessionStart {
        /// Give Claude a brief when a session starts
        Tuning enabled: bool = true;
        /// The size limit of the brief. Claude Code takes about 2,400 at most, so a higher value is lowered, with a notice
        Tuning max_tokens: usize = 750, 0..=1_000_000;
        /// The most memories in the brief
        Tuning max_memories: usize = 8, 0..=1_000;
        /// How many of the newest journal files the brief reads
        Tuning max_files: usize = 2, 0..=1_000;
        /// How many of the newest lines it reads from each journal file
        Tuning max_lines_per_file: usize = 40, 0..=10_000;
        /// A memory or journal line that is longer than this is shortened
        Tuning max_item_chars: usize = 400, 40..=5_000;
        /// Reserve some of `max_memories` for recent memories
        Tuning recent_first: bool = true;
        /// The share that is reserved for them
        Tuning recent_ratio: f64 = 0.6, 0..=1;
        /// The period that counts as recent
        Tuning recent_window: Window = Window(30);
        /// The period that counts as recent if `recent_window` has too few memories
        Tuning fallback_window: Window = Window(90);
        /// Two items are duplicates if they share more of their words than this, unless a negation or a number differs
        Tuning duplicate_similarity: f64 = 0.75, 0.3..=1;
        /// The brief warns of files in `codemaps/` that are older than this
        Tuning codemap_days: u32 = 7, 1..=100_000;
    }

    /// How the brief scores a memory.
    ranking: Ranking {
        /// The weight of how new a memory is
        Tuning time_decay: f64 = 0.40, 0..=1;
        /// The weight of tags that match the project
        Tuning tag_relevance: f64 = 0.25, 0..=1;
        /// The weight of project and engineering keywords in the text
        Tuning content_relevance: f64 = 0.15, 0..=1;
        /// The weight of quality. A text scores well if it is long, varied and gives reasons
        Tuning content_quality: f64 = 0.20, 0..=1;
        /// The weight of matching the branch's name and where the last session left off
        Tuning conversation_relevance: f64 = 0.25, 0..=1;
        /// How fast a memory ages, per day. At 0.05, its score for being new halves in two weeks
        Tuning time_decay_rate: f64 = 0.05, 0..=1;
        /// A memory with a lower score is left out
        Tuning min_score: f64 = 0.4, 0..=1;
        /// A memory whose quality is under this counts as low quality
        Tuning low_quality_below: f64 = 0.2, 0..=1;
        /// Multiplies the score of a low-quality memory
        Tuning low_quality_factor: f64 = 0.5, 0..=1;
        /// Multiplies the score of an entry that names a file which is no longer in the repository
        Tuning stale_factor: f64 = 0.5, 0..=1;
        /// Added to the score of a decision
        Tuning decision_bonus: f64 = 0.3, -1..=1;
        /// Added to the score of an entry about architecture
        Tuning architecture_bonus: f64 = 0.3, -1..=1;
        /// Added to the score of feedback, or of an `insight`
        Tuning feedback_bonus: f64 = 0.2, -1..=1;
        /// Added to the score of a fact, or of a `reference`
        Tuning fact_bonus: f64 = 0.2, -1..=1;
        /// Added to the score of a solution, or of a bug fix
        Tuning solution_bonus: f64 = 0.15, -1..=1;
        /// Added to the score of an active project, or of a `feature`
        Tuning project_bonus: f64 = 0.1, -1..=1;
        /// Added to the score of a topic file of type `session`
        Tuning session_bonus: f64 = 0.15, -1..=1;
        /// Added to the score of a topic file of type `note` or `todo`
        Tuning note_bonus: f64 = 0.05, -1..=1;
        /// Added to the score of a topic file of type `temporary`
        Tuning temporary_bonus: f64 = -0.1, -1..=1;
        /// A memory up to this many days old gets `newest_bonus`
        Tuning newest_days: u32 = 7, 0..=10_000;
        /// Added to the score of a memory within `newest_days`
        Tuning newest_bonus: f64 = 0.15, 0..=1;
        /// An older memory, up to this many days old, gets `newer_bonus`
        Tuning newer_days: u32 = 14, 0..=10_000;
        /// Added to the score of a memory within `newer_days`
        Tuning newer_bonus: f64 = 0.10, 0..=1;
        /// A still older memory, up to this many days old, gets `new_bonus`
        Tuning new_days: u32 = 30, 0..=10_000;
        /// Added to the score of a memory within `new_days`
        Tuning new_bonus: f64 = 0.05, 0..=1;
    }

    /// How recent commits affect the brief.
    git: Git {
        /// Use recent commits to rank the brief
        Tuning enabled: bool = true;
        /// Multiplies the score of a memory that matches recent commits
        Tuning weight: f64 = 1.8, 0..=10;
        /// The most memories that get this boost
        Tuning max_memories: usize = 3, 0..=1_000;
        /// Only commits from this many days are read
        Tuning days: u32 = 14, 1..=10_000;
        /// The most commits that are read
        Tuning max_commits: usize = 20, 1..=1_000;
        /// Also use the newest part of the changelog
        Tuning changelog: bool = true;
    }

    /// How memcore finds what you ask for again and again.
    preferences: Preferences {
        /// Look for what repeats across sessions. If this is off, the learning model is not shown your earlier messages
        Tuning enabled: bool = true;
        /// A skill, an agent or a piece of feedback is a preference once it has come up in this many sessions
        Tuning min_sessions: usize = 3, 1..=1_000;
        /// How many of the newest sessions are scanned. 0 means all
        Tuning max_sessions: usize = 25, 0..=1_000_000;
        /// How much text is scanned in each session. 0 means all
        Tuning max_bytes_per_session: usize = 1 << 20, 0..=4_000_000_000u64;
    }

    /// The notes that are added to a prompt or a failed tool call.
    recall: Recall {
        /// Add notes from earlier work to a prompt that they help with
        Tuning enabled: bool = true;
        /// When a tool call fails with an error that was seen before, give Claude the fix
        Tuning on_failure: bool = true;
        /// Show you one line when a note is added
        Tuning notify: bool = true;
        /// The most notes for one prompt
        Tuning max_hits: usize = 3, 0..=10;
        /// The size limit of all notes for one prompt
        Tuning max_tokens: usize = 300, 0..=2_400;
        /// The share of a prompt's words that a note must match. A higher value gives fewer notes
        Tuning min_coverage: f64 = 0.5, 0..=1;
    }

    /// Search by meaning, with models that run on this machine.
    semantic: Semantic {
        /// Search by meaning as well as by words. `claude-memory setup --semantic` downloads the models and turns this on
        User enabled: bool = false;
        /// The first model is for English, and the second for 50 languages. Run `setup --semantic` after a change
        User model: EmbeddingModel = EmbeddingModel::English;
        /// How long recall waits for the models before it uses words alone. With 0, recall never uses them
        User recall_milliseconds: u32 = 500, 0..=8_000;
    }

    /// Rules that hold a tool call until Claude has read them.
    rules: Rules {
        /// Let rules and lessons hold tool calls
        User enabled: bool = true;
        /// Hold a call that keeps failing, and give Claude what worked instead
        Tuning lessons: bool = true;
    }

    /// What Claude gets back after a compaction.
    session_memory: SessionMemory {
        /// Have a model write session notes. If this is off, Claude still gets your own messages back after a compaction
        Guarded enabled: bool = true;
        task { model: "haiku", timeout_seconds: 90 }
        /// The size limit of what Claude gets back after a compaction. Claude Code's limit of about 2,400 applies too
        Tuning max_tokens: usize = 2_000, 300..=1_000_000;
    }

    /// Learning entries from conversations.
    learning: Learning {
        /// Have a model learn entries from your sessions. What you say while this is off is not learnt later, unless you say it again
        Guarded enabled: bool = true;
        /// Make each learnt entry wait until you accept it. `claude-memory review` lists them
        UserGuarded review: bool = false;
        /// Also learn from `claude -p` and SDK sessions
        Guarded unattended: bool = true;
        task { model: "sonnet", timeout_seconds: 180 }
        /// Learn from a session once it has been idle for this long
        User idle_seconds: u32 = 600, 0..=604_800;
        /// Also learn from a session once it has this much new text
        User after_bytes: usize = 30_000, 1..=100_000_000;
        /// Make no model call for less new text than this
        User min_chars: usize = 200, 0..=1_000_000;
        /// The most conversation text in one model call
        User chunk_bytes: usize = 80_000, 1_000..=2_000_000;
        /// The model sees at most this much of one pasted text
        User max_paste_chars: usize = 8_000, 0..=1_000_000;
        /// The model sees at most this much of one memory file
        User max_memory_chars: usize = 60_000, 0..=1_000_000;
        /// An entry that is longer than this goes into a topic file
        Tuning max_entry_chars: usize = 300, 100..=10_000;
        /// The most entries that one model call may add
        User max_additions: usize = 20, 0..=1_000;
        /// The most entries that one model call may remove
        User max_removals: usize = 5, 0..=1_000;
    }

    /// Shortening Claude's replies in a long conversation before learning from it.
    condense: Condense {
        /// Have a cheaper model shorten Claude's replies first. If this is off, the learning model reads them whole
        Guarded enabled: bool = true;
        task { model: "haiku", timeout_seconds: 90 }
        /// Condense only if the new text has more user messages than this, and is over `over_bytes`
        User over_messages: usize = 20, 0..=100_000;
        /// Condense only if the new text is larger than this, and is over `over_messages`
        User over_bytes: usize = 30_000, 0..=100_000_000;
    }

    /// Clean-up, which keeps memory files small.
    gc: Gc {
        /// Clean up in the background. If this is off, only `claude-memory gc` cleans up
        Guarded automatic: bool = true;
        /// Let a model merge and reword entries. If this is off, a clean-up does only what needs no model
        Guarded use_model: bool = true;
        task { model: "opus", timeout_seconds: 240 }
        /// Check the three `due` sizes after this many learning calls
        User every_extractions: u32 = 10, 1..=10_000;
        /// At that check, clean up if MEMORY.md has more lines than this
        Tuning due_lines: usize = 150, 0..=1_000_000;
        /// At that check, clean up if MEMORY.md has more characters than this
        Tuning due_chars: usize = 18_000, 0..=100_000_000;
        /// At that check, clean up if global memory has more lines than this
        User global_due_lines: usize = 80, 0..=1_000_000;
        /// When a session ends, clean up if MEMORY.md has more lines than this
        Tuning session_end_lines: usize = 180, 10..=1_000_000;
        /// When a session ends, clean up if MEMORY.md has more characters than this
        Tuning session_end_chars: usize = 22_000, 1_000..=100_000_000;
        /// A clean-up tries to shrink MEMORY.md to this many lines
        Tuning target_lines: usize = 150, 10..=1_000_000;
        /// A clean-up tries to shrink MEMORY.md to this many characters
        Tuning target_chars: usize = 18_000, 1_000..=100_000_000;
        /// A clean-up tries to shrink global memory to this many lines
        User global_target_lines: usize = 50, 10..=1_000_000;
        /// The percentage of entries that a clean-up may remove on top of those needed to reach its target
        User spare_percent: usize = 10, 0..=100;
    }

    /// PROJECT.md: where the project stands.
    project_review: ProjectReview {
        /// Update PROJECT.md after a session, if there is anything new
        Guarded enabled: bool = false;
        task { model: "sonnet", timeout_seconds: 180 }
        /// The least time between two runs in one project
        User min_interval_hours: u32 = 24, 1..=10_000;
    }

    /// USER.md: how you like to work in the project.
    user_profile: UserProfile {
        /// Update USER.md after a session, if there is anything new
        Guarded enabled: bool = false;
        task { model: "sonnet", timeout_seconds: 180 }
        /// The least time between two runs in one project
        User min_interval_hours: u32 = 24, 1..=10_000;
    }

    /// Skill candidates, from procedures that keep coming up.
    skills: Skills {
        /// Look for skill candidates after a session, if there is anything new
        Guarded enabled: bool = false;
        task { model: "sonnet", timeout_seconds: 180 }
        /// The least time between two runs in one project
        User min_interval_hours: u32 = 24, 1..=10_000;
        /// A procedure becomes a candidate once it has been seen in this many sessions
        User min_sessions: usize = 3, 2..=100;
        /// How many of the newest sessions are read
        User max_sessions: usize = 25, 2..=1_000;
        /// The most new candidates from one model call
        User max_candidates: usize = 3, 1..=100;
    }

    /// Limits for the project review, the user profile and skill candidates.
    maintenance: Maintenance {
        /// How many of the newest journal files the model sees
        User max_journal_files: usize = 12, 1..=1_000;
        /// The most text that the model sees, from journals, memory and commands together
        User max_input_chars: usize = 80_000, 1_000..=2_000_000;
        /// The most lines in PROJECT.md or USER.md
        User max_items: usize = 60, 1..=10_000;
        /// The most lines that one model call may remove
        User max_removals: usize = 10, 0..=10_000;
    }

    /// The Anthropic API, for tasks whose provider is `anthropic`.
    anthropic: Anthropic {
        /// The API's address
        UserGuarded base_url: Address = Address("https://api.anthropic.com".into());
        /// The API key. If unset, `ANTHROPIC_API_KEY` is used, but only for the default address
        User api_key: Option<Secret> = None;
        /// A private CA's certificates, as PEM, to trust instead of the system's
        User ca_file: Option<FullPath> = None;
        /// The size limit of one answer
        User max_output_tokens: u32 = 8_192, 1..=1_000_000;
        /// The input price that the spending caps use. If unset, it is Anthropic's list price, or $5 for a model that memcore does not know
        UserGuarded usd_per_million_input: Option<f64> = None, 0..=10_000;
        /// The output price. If unset, it is five times the input price
        UserGuarded usd_per_million_output: Option<f64> = None, 0..=10_000;
    }

    /// An OpenAI-compatible server, for tasks whose provider is `openai`.
    openai: OpenAi {
        /// The API's address
        UserGuarded base_url: Address = Address("https://api.openai.com/v1".into());
        /// The API key. If unset, `OPENAI_API_KEY` is used, but only for the default address
        User api_key: Option<Secret> = None;
        /// A private CA's certificates, as PEM, to trust instead of the system's
        User ca_file: Option<FullPath> = None;
        /// The size limit of one answer
        User max_output_tokens: u32 = 8_192, 1..=1_000_000;
        /// The input price that the spending caps use. If unset, it is $0 for a server on this machine, and $5 for any other
        UserGuarded usd_per_million_input: Option<f64> = None, 0..=10_000;
        /// The output price. If unset, it is five times the input price
        UserGuarded usd_per_million_output: Option<f64> = None, 0..=10_000;
    }

    /// A team's MCP Memory Service.
    service: Service {
        /// Pull the project's memories from the service into a local copy
        Guarded enabled: bool = false;
        /// Send new project entries to the service, and withdraw them when they are forgotten or replaced
        Guarded push: bool = false;
        /// How memcore connects to the service
        UserGuarded protocol: Protocol = Protocol::Auto;
        /// The protocol that `auto` tries first
        User preferred_protocol: Transport = Transport::Http;
        /// Let `auto` try the other protocol if the first one fails
        User fallback: bool = true;
        /// The service's address, for `http`
        UserGuarded endpoint: Address = Address("http://127.0.0.1:8000".into());
        /// The service's API key, for `http`
        User api_key: Option<Secret> = None;
        /// A private CA's certificates, as PEM, to trust instead of the system's
        User ca_file: Option<FullPath> = None;
        /// The command that starts the server, for `mcp`, such as `memory server`
        User server_command: Option<CommandLine> = None;
        /// The folder in which that command runs. If unset, it is memcore's folder
        User working_dir: Option<FullPath> = None;
        /// The time limit for the HTTP health check
        User health_timeout_ms: u32 = 3_000, 1..=600_000;
        /// The time limit for connecting, or for the server command's first answer
        User connection_timeout_ms: u32 = 2_000, 1..=600_000;
        /// The time limit for one request or tool call
        User tool_call_timeout_ms: u32 = 3_000, 1..=600_000;
        /// The least time between two automatic pulls
        User pull_minutes: u32 = 15, 0..=100_000;
        /// How many of the newest memories are pulled. Key decisions and memories that match recent commits are pulled as well
        User max_memories: usize = 500, 1..=20_000;
        /// A pulled memory that is longer than this is shortened
        User max_pull_chars: usize = 20_000, 100..=1_000_000;
        /// An entry that is longer than this is sent shortened. Some services split a text over 800 characters, and it then cannot be withdrawn
        User max_push_chars: usize = 800, 100..=100_000;
        /// The size limit of one HTTP reply, or of all that the server command prints
        User max_reply_megabytes: u32 = 32, 1..=1_024;
    }

    /// Syncing your machines through a git repository.
    sync: GitSync {
        /// A private repository that you can push to. If unset, nothing is synced
        User git_url: Option<GitUrl> = None;
        /// Also sync the stored conversations, which are redacted
        Guarded history: bool = false;
    }

    /// Caps on model calls. On a subscription, dollars are Claude Code's estimate at API prices.
    spend: Spend {
        /// The most that one model call may cost
        Guarded usd_per_call: f64 = 1.0, 0..=1_000;
        /// The most that model calls may cost in a day. The day ends at local midnight
        Guarded usd_per_day: f64 = 2.0, 0..=10_000;
        /// The most model calls in a day. 0 turns all calls off
        Guarded calls_per_day: u32 = 60, 0..=100_000;
    }

    /// Retries after a failed model call.
    retry: Retry {
        /// The wait before the first retry. Each later wait is four times as long
        User first_wait_seconds: u32 = 120, 1..=86_400;
        /// After this many failures, a job waits until you run `claude-memory flush`
        User attempts: u32 = 5, 1..=100;
    }

    /// What memcore must not store or send.
    privacy: Privacy {
        /// Store and learn from sessions. If a project's file turns this off, that project is excluded
        Guarded capture: bool = true;
        /// Store and send nothing from the projects in these folders
        UserGuarded excluded_projects: Vec<String> = Vec::new();
        /// If a session's own account cannot be used, learn from it on another of your accounts. `flush` then runs the jobs of every account
        User any_account: bool = false;
    }

    /// The stored conversations, which search and recall use, and the change log.
    history: History {
        /// Store conversations, so that they can be searched. If this is off, a session's text is deleted once it has been learnt from
        UserGuarded enabled: bool = true;
        /// The other agents whose sessions are read too. `claude-memory setup --agent NAME` adds one
        User agents: Vec<OtherAgent> = Vec::new();
        /// Delete conversations that are older than this. 0 keeps them all. If unset, it is Claude Code's `cleanupPeriodDays` if you have set that, and otherwise 0
        UserGuarded keep_days: Option<u32> = None, 0..=1_000_000;
        /// When `state.db` is larger than this, the oldest conversations are deleted
        UserGuarded max_megabytes: u32 = 2_048, 1..=10_000_000;
        /// How many changes to memory `history` keeps, so that they can be undone
        User max_changes: u32 = 10_000, 1..=100_000_000;
    }
}
