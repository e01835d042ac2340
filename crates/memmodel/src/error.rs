//! Errors whose messages name the cause and the next step.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] memstore::Error),
    #[error(transparent)]
    Call(#[from] crate::Failure),
    #[error("{}. {}", .0, .0.advice())]
    Capped(crate::Cap),
    #[error("the prompt {} {fault}. Mend it, or unset {table}.prompt_file.", path.display())]
    Prompt { path: std::path::PathBuf, fault: &'static str, table: &'static str },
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
