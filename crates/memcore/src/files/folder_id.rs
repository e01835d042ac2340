//! Identifies a folder by more than its path.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::platform;

/// Stays the same after a rename, and differs for a copy or a new folder at the same path.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct FolderId {
    inode: u64,
    #[serde(rename = "born")]
    pub(crate) created: Option<SystemTime>,
}

impl FolderId {
    pub fn of(folder: &Path) -> Option<Self> {
        let created = folder.metadata().ok()?.created().ok();
        Some(Self { inode: platform::file_number_at(folder).ok()?, created })
    }

    /// Returns it as text. Inodes are used again, so there is none without a creation time.
    pub fn unique_name(self) -> Option<String> {
        let created = self.created?.duration_since(UNIX_EPOCH).ok()?;
        Some(format!("{} {}.{}", self.inode, created.as_secs(), created.subsec_nanos()))
    }
}
