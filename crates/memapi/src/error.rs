//! Tells a request that cannot be met from a failure. Each message names the cause and the next step.

use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request cannot be met as it stands, and nothing is broken.
    #[error("{0}")]
    Refused(String),
    /// `option`, which is `since` or `until`, is neither a date nor a span of time.
    #[error(
        "--{option} cannot read {text:?}. Give a date such as 2026-03-04, or yesterday, last-week or last-3-months."
    )]
    InvalidTime { option: &'static str, text: String },
    /// An edit was based on a text that is out of date. `now` is `None` if the entry is gone.
    #[error(
        "this text has changed since you opened it, so nothing was saved. Compare the two versions, and save again to keep yours."
    )]
    EntryChanged { now: Option<CurrentEntry> },
    /// A file, the database, a model or the team's service has failed.
    #[error(transparent)]
    Failed(memworker::Error),
}

#[derive(Debug, Serialize)]
pub struct CurrentEntry {
    pub id: String,
    pub text: String,
}

/// The errors of all lower layers arrive here, and are sorted.
impl<E: Into<memworker::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        use memstore::Error::{AmbiguousId, NoChange, NoEntry, Refused};
        match error.into() {
            error @ (memworker::Error::Refused(_)
            | memworker::Error::Store(Refused(_) | NoEntry(_) | AmbiguousId(_) | NoChange(_))) => {
                Self::Refused(error.to_string())
            }
            error => Self::Failed(error),
        }
    }
}

impl Error {
    /// Returns the store's error, if that is what has failed.
    pub(crate) fn of_store(&self) -> Option<&memstore::Error> {
        if let Self::Failed(memworker::Error::Store(error)) = self { Some(error) } else { None }
    }
}
