//! Identifies the account that a session runs on, so that a later model call can use the same one.
//!
//! Only hashes are stored. A credential that the client keeps from its hooks is hashed and never used.

mod choice;
mod variables;

use std::path::{Path, PathBuf};

use memcore::client_settings::{self, is_trusted};
use memcore::{Environment, Layout, Project, client_process, repository_root};

use choice::Choice;
pub use variables::worker_id;
use variables::{API_KEY, OAUTH_TOKEN, released_hash};

/// With this set, the client takes its login from the program that started it and from nowhere else.
pub const MANAGED_BY_HOST: &str = "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST";
const SCRUB: &str = "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB";
/// Replaces a fingerprint that cannot be computed. It matches no account.
const UNKNOWN: &str = "unknown";
/// Marks an account that no hook of the session could confirm. It comes last, where the store looks for it.
const ASSUMED: &str = "assumed";
/// Marks a session in which the client asked the user before it used their API key.
const KEY_WAS_ASKED: &str = "asked";

/// Who pays for a session. It is stored as `FINGERPRINT:PROJECT_SETTINGS` and then a `:WORD` for each mark.
/// Version 0.1.0 stored only a hash of the variables, which counts as an assumed account.
#[derive(Clone, Debug, Default)]
pub struct Account(String);

/// How to start the client so that it uses an account.
#[derive(Clone, Debug, Default)]
pub struct Route {
    /// Set when the client must read the project's settings.
    pub directory: Option<PathBuf>,
    /// The user told the client not to use their API key, which `claude -p` would use all the same.
    pub without_api_key: bool,
    pub fingerprint: String,
}

/// Why this process cannot use an account. Each message is a clause that can follow "since".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    /// A process with other variables can use it.
    #[error("the session ran on another account, which its environment variables or settings chose")]
    OtherAccount,
    #[error("the session's login, such as CLAUDE_CODE_OAUTH_TOKEN, is not passed to hooks")]
    Withheld,
    #[error("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB keeps the session's credentials from hooks")]
    Scrubbed,
    #[error("the app that ran the session, such as Claude Desktop, keeps its login from hooks")]
    Host,
    #[error("the session's login came from --settings")]
    Flag,
    #[error("the project's settings choose the account, and you have not trusted its folder")]
    Untrusted,
    /// `bin/lib/hold.sh` sets its mark.
    #[error("the session ran before memcore was built, so its account is not known")]
    Unrecorded,
}

impl Account {
    pub fn from_stored(text: &str) -> Self {
        Self(text.into())
    }

    pub fn into_stored(self) -> String {
        self.0
    }

    /// Identifies the account from inside the session, as a hook can.
    pub fn of_session(project: &Project, layout: &Layout, environment: &Environment) -> Self {
        let is_hosted = environment.is_on(MANAGED_BY_HOST);
        let mut files = client_settings::of_session(&project.directory, &project.root, layout, environment);
        // Under a host, settings choose no account.
        files.retain(|_| !is_hosted);
        let at_launch = client_process::environment(environment);
        let mut whole = at_launch.clone().unwrap_or_default();
        environment.texts().for_each(|(name, value)| whole.set(name, value));
        let asks_for_key = environment.text("CLAUDE_CODE_ENTRYPOINT") == Some("cli");

        let mut session = Choice::new(&whole, &files, &project.root);
        let has = |name| session.variables.contains_key(name);
        let key_was_asked = asks_for_key && has(API_KEY);
        if has(API_KEY) && !asks_for_key && environment.text(OAUTH_TOKEN).is_none() {
            // The key wins, so the token that we did not get is of no account.
            session.variables.remove(OAUTH_TOKEN);
        }
        let inherited = Choice::new(environment, &files, &project.root).variables;
        let is_withheld = session.variables != inherited;
        // What comes through a descriptor or from the host can be neither hashed nor passed on.
        let is_unknown = session.variables.keys().any(|name| name.ends_with("_FILE_DESCRIPTOR"))
            || is_hosted && !variables::has_credential(&session.variables)
            || at_launch.is_none() && (is_hosted || environment.is_on(SCRUB));
        let obstacle = match is_withheld || is_unknown {
            _ if is_hosted => Some(Obstacle::Host),
            true if environment.is_on(SCRUB) => Some(Obstacle::Scrubbed),
            true => Some(Obstacle::Withheld),
            false => session.uses_flag.then_some(Obstacle::Flag),
        };

        let fingerprint = if is_unknown { UNKNOWN.into() } else { session.fingerprint() };
        // A client that has just exited tells us nothing, and what its earlier hooks reported must stand.
        let is_gone = at_launch.is_none() && environment.text("CLAUDE_PID").is_some();
        let marks = [
            obstacle.map(Obstacle::mark),
            key_was_asked.then_some(KEY_WAS_ASKED),
            is_gone.then_some(ASSUMED),
        ];
        let unmarked = format!("{fingerprint}:{}", session.project_settings);
        Self(marks.into_iter().flatten().fold(unmarked, |text, mark| text + ":" + mark))
    }

    /// Returns the account that a session would have if it were started in the project by this process.
    pub fn assumed(project: &Project, layout: &Layout, environment: &Environment) -> Self {
        Self(format!("{}:{ASSUMED}", Self::of_session(project, layout, environment).0))
    }

    /// Finds how to start the client on this account. It runs in our own folder if that gives the account,
    /// and otherwise in the project, whose settings it then reads.
    pub fn route(
        &self,
        project: &Project,
        layout: &Layout,
        environment: &Environment,
    ) -> Result<Route, Obstacle> {
        // The new client has none of the flags of the one that started us.
        let mut environment = environment.clone();
        environment.set("CLAUDE_PID", "");
        let choice_in = |directory: &Path, root: &Path| {
            let files = client_settings::of_session(directory, root, layout, &environment);
            Choice::new(&environment, &files, root)
        };
        let (wanted, project_settings) = match self.0.split_once(':') {
            Some((fingerprint, rest)) => (fingerprint.to_owned(), rest.split(':').next()),
            None => {
                let choice = choice_in(&project.directory, &project.root);
                let is_same = released_hash(&choice.environment) == self.0;
                (is_same.then(|| choice.fingerprint()).ok_or(Obstacle::OtherAccount)?, None)
            }
        };
        let route = |directory: Option<&PathBuf>, choice: &Choice| Route {
            directory: directory.cloned(),
            without_api_key: self.has_mark(KEY_WAS_ASKED) && is_key_declined(choice, &environment),
            fingerprint: wanted.clone(),
        };

        let own = choice_in(&layout.data(), &repository_root(&layout.data()));
        if own.fingerprint() == wanted {
            return Ok(route(None, &own));
        }
        // A worktree may have been removed when its session ended.
        let directory = if project.directory.is_dir() { &project.directory } else { &project.root };
        let choice = choice_in(directory, &project.root);
        if choice.fingerprint() != wanted {
            let marked = Obstacle::MARKED.into_iter().find(|obstacle| self.has_mark(obstacle.mark()));
            return Err(marked.unwrap_or(Obstacle::OtherAccount));
        }
        // Settings can run commands. Either the session had these very settings, or the user trusts the folder.
        let has_run = !self.has_mark(ASSUMED) && project_settings == Some(&choice.project_settings);
        if has_run || is_trusted(directory, &project.root, &environment) {
            Ok(route(Some(directory), &choice))
        } else {
            Err(Obstacle::Untrusted)
        }
    }

    /// Tells whether both accounts are known and differ.
    pub fn is_other_than(&self, other: &Self) -> bool {
        let (one, other) = (self.0.split_once(':'), other.0.split_once(':'));
        one.zip(other).is_some_and(|((one, _), (other, _))| one != other)
    }

    fn has_mark(&self, mark: &str) -> bool {
        self.0.split(':').any(|part| part == mark)
    }
}

/// Tells whether the user refused this API key. The client stores the answer under the key's last characters.
fn is_key_declined(choice: &Choice, environment: &Environment) -> bool {
    let state = client_settings::state(environment);
    let lists = |answer: &str| {
        let mut ends = state["customApiKeyResponses"][answer].as_array().into_iter().flatten();
        let key = choice.variables.get(API_KEY).map_or("", |key| key.trim());
        ends.any(|end| end.as_str().is_some_and(|end| !end.is_empty() && key.ends_with(end)))
    };
    lists("rejected") && !lists("approved")
}

impl Obstacle {
    const MARKED: [Self; 5] = [Self::Unrecorded, Self::Withheld, Self::Scrubbed, Self::Host, Self::Flag];

    /// Returns the word by which the obstacle is stored.
    pub fn mark(self) -> &'static str {
        match self {
            Self::OtherAccount => "other",
            Self::Withheld => "withheld",
            Self::Scrubbed => "scrubbed",
            Self::Host => "host",
            Self::Flag => "flag",
            Self::Untrusted => "untrusted",
            Self::Unrecorded => "unrecorded",
        }
    }

    /// Returns the user's next step, as whole sentences.
    pub fn advice(self) -> String {
        let first = match self {
            Self::OtherAccount => {
                "Start a session on that account, or run `claude-memory flush` in a shell that has its variables."
            }
            Self::Withheld | Self::Scrubbed => {
                "Run `claude-memory flush` in a shell that has the session's variables."
            }
            Self::Host => "Log in with `claude auth login` in a terminal.",
            Self::Flag => "For later sessions, move the login to .claude/settings.local.json.",
            Self::Untrusted => "Start Claude Code in that folder and trust it.",
            Self::Unrecorded => "Later sessions are not affected.",
        };
        let then = if self == Self::Host { "Then, to let" } else { "To let" };
        format!(
            "{first} {then} another of your accounts read it, run `claude-memory config set privacy.any_account true`."
        )
    }
}
