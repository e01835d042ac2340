//! Errors whose messages name the cause and the next step.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] memstore::Error),
    #[error(transparent)]
    Model(memmodel::Error),
    #[error(transparent)]
    Service(#[from] memservice::Error),
    #[error(transparent)]
    Git(#[from] GitError),
    /// Holds the message that a failed exchange with the service, or a failed sync, has stored.
    #[error("{0}")]
    Sync(String),
    /// One of a model's operations failed a check. `operation::apply_each` counts these, and goes on.
    #[error(transparent)]
    Operation(#[from] crate::refusal::Refusal),
    #[error(transparent)]
    Refused(#[from] SwitchedOff),
}

/// A sync through git could not go on.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git is not on the PATH. Install it, and run `claude-memory sync`.")]
    Missing,
    #[error(
        "git {command} failed: {cause} Check sync.git_url, and that you can push there without typing a password."
    )]
    Remote { command: &'static str, cause: String },
    /// The command works only on our own copy. Git does not always say that the disk is full.
    #[error("git {command} failed: {cause} Check the disk's free space and the folder's permissions.")]
    Local { command: &'static str, cause: String },
    #[error("{0}. Check the disk's free space and the folder's permissions.")]
    Io(#[from] std::io::Error),
}

/// The user asked for something that the settings have switched off.
#[derive(Debug, thiserror::Error)]
pub enum SwitchedOff {
    #[error(
        "maintenance is off here. Set project_review.enabled, user_profile.enabled or skills.enabled with `claude-memory config set`."
    )]
    Maintenance,
    #[error(
        "service.{key} is off here, or the project is excluded. See `claude-memory config list`, and turn it on with `claude-memory config set service.{key} true`."
    )]
    Service { key: &'static str },
    #[error(
        "there is nothing to sync with, or this project is excluded. For your other machines, run `claude-memory config set sync.git_url URL`. For a team's service, run `claude-memory config set service.enabled true`."
    )]
    Sync,
}

impl From<memmodel::Error> for Error {
    fn from(error: memmodel::Error) -> Self {
        match error {
            memmodel::Error::Store(error) => Self::Store(error),
            error => Self::Model(error),
        }
    }
}

impl From<memcore::Error> for Error {
    fn from(error: memcore::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Store(error.into())
    }
}
