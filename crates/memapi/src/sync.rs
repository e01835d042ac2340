//! Syncs with the user's other machines and with the team's service, because the user asked.

use memcore::settings::Transport;
use memstore::db::SharingStatus;
use memworker::git_sync::{self, SyncStatus, Synced};
use memworker::{Depth, SwitchedOff, sharing};

use crate::memory::Opened;
use crate::{Memory, Result};

/// Each part is `None` while it is switched off.
pub struct SyncReport {
    pub git: Option<Synced>,
    pub service: Option<SharingStatus>,
}

impl Memory {
    /// `existing` also sends the service the entries from before push was on.
    pub fn sync(&self, existing: bool) -> Result<SyncReport> {
        let has_history =
            self.stored().is_ok_and(|(context, project)| context.readable_settings(project).sync.history);
        let depth = if has_history { Depth::AllTranscripts } else { Depth::Nothing };
        self.write(depth, |Opened { context, project, .. }, _| {
            let git = git_sync::sync(context, project)?;
            let asks_service = existing || sharing::status(context, project)?.is_some();
            if git.is_none() && !asks_service {
                // A settings file that cannot be read is the likelier cause.
                context.settings(project)?;
                sharing::follow_settings(context)?;
                return Err(memworker::Error::from(SwitchedOff::Sync).into());
            }
            Ok(SyncReport {
                git,
                service: asks_service.then(|| sharing::sync(context, project, existing)).transpose()?,
            })
        })
    }

    /// Returns how the last sync through git went, or `None` while that is off.
    pub fn sync_status(&self) -> Result<Option<SyncStatus>> {
        Ok(git_sync::status(&self.stored()?.0)?)
    }

    /// Fails unless the sync repository answers.
    pub fn check_sync(&self) -> Result<()> {
        Ok(git_sync::check(&self.stored()?.0)?)
    }

    /// Asks the team's service whether it is there, and returns the way in which it answered.
    pub fn check_service(&self) -> Result<Transport> {
        let (context, project) = self.stored()?;
        Ok(sharing::check(context, &context.readable_settings(project))?)
    }

    /// Notes at once that the team's service was switched on or off.
    pub fn follow_settings(&self) -> Result<()> {
        Ok(sharing::follow_settings(&self.open_to_write()?.0)?)
    }
}
