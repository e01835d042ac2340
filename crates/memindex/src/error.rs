//! Defines the two ways in which the index can fail.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the search index cannot be used ({0}). `claude-memory index --rebuild` builds it again.")]
    Damaged(String),
    #[error(
        "the search index cannot be written ({0}). Check the disk's free space and the folder's permissions."
    )]
    Unwritable(String),
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    // tantivy quotes a whole file when it cannot parse one.
    Error::Damaged(memcore::text::short_line(&cause.to_string(), 120))
}

pub(crate) fn unwritable(cause: impl std::fmt::Display) -> Error {
    Error::Unwritable(cause.to_string())
}
