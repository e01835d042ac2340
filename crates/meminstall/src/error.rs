//! Defines this crate's errors. Each message names the cause and the next step.

use memcore::Diagnosis;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub enum Error {
    Diagnosed(#[from] Diagnosis),
    Store(#[from] memstore::Error),
    Api(memapi::Error),
}

impl Error {
    pub(crate) fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Diagnosis::new(cause, fix).into()
    }
}

impl From<memcore::Error> for Error {
    fn from(error: memcore::Error) -> Self {
        error.diagnosis().into()
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        memcore::Error::from(error).into()
    }
}

impl From<memapi::Error> for Error {
    fn from(error: memapi::Error) -> Self {
        match error {
            memapi::Error::Failed(memapi::Failure::Service(diagnosis)) => diagnosis.into(),
            error => Self::Api(error),
        }
    }
}
