//! Speaks HTTP: JSON with a model's provider or the team's service, and downloads.

mod agent;
mod download;
mod error;
mod server;

pub use download::{DownloadError, download};
pub use error::{Error, Result, safe_cause};
pub use server::{Response, Server};
