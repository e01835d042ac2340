//! Describes how a sync went.

use std::path::PathBuf;

use memcore::Time;
use memstore::db::Summary;
use serde::{Deserialize, Serialize};

/// How the last sync went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SyncStatus {
    /// It is redacted.
    pub url: String,
    pub tried_at: Option<Time>,
    pub synced_at: Option<Time>,
    /// How many of this machine's files in the repository were written or deleted.
    pub sent: usize,
    pub error: Option<String>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Synced {
    #[serde(flatten)]
    pub status: SyncStatus,
    pub arrived: Vec<Arrival>,
}

#[derive(Debug, Serialize)]
pub struct Arrival {
    pub project: PathBuf,
    #[serde(flatten)]
    pub summary: Summary,
}
