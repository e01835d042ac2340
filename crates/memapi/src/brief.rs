//! Shows the brief without starting a session.

use membrief::{Brief, BriefRequest, Host};

use memstore::caches::brief::request_for;
use memworker::Depth;

use crate::memory::Opened;
use crate::{Error, Memory, Result};

impl Memory {
    /// Composes the brief that a session starting now would get, with every candidate accounted for.
    pub fn brief(&self, host: Host) -> Result<Brief> {
        let Opened { context, project, caught_up } = self.read(Depth::Brief)?;
        let settings = context.readable_settings(project);
        if settings.excludes(project, &context.environment) {
            return Err(Error::Refused(
                "this project is excluded under [privacy], so its sessions get no brief.".into(),
            ));
        }

        let mut brief = Brief::explain(&BriefRequest { host, ..request_for(context, project, &settings) });
        let new = caught_up.warnings.into_iter().find(|warning| !brief.warnings.contains(warning));
        brief.warnings.extend(new);
        Ok(brief)
    }
}
