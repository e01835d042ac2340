//! Shows the brief without starting a session.

use membrief::{Brief, BriefRequest, Host};
use memcore::Project;
use memstore::Context;
use memstore::caches::brief::{prepare, situation};
use memworker::intake;

use crate::{Error, Result};

/// The brief that a session starting now would get, with every candidate accounted for.
pub fn brief(context: &Context, project: &Project, host: Host) -> Result<Brief> {
    let settings = context.readable_settings(project);
    if settings.excludes(project, &context.environment) {
        return Err(Error::Refused(
            "this project is excluded under [privacy], so its sessions get no brief.".into(),
        ));
    }
    intake::take_in_news(context)?;
    let prepared = prepare(context, project);
    let mut brief = Brief::explain(&BriefRequest { host, ..situation(context, project, &settings) });
    brief.warnings.extend(
        prepared.err().map(|error| error.to_string()).filter(|error| !brief.warnings.contains(error)),
    );
    Ok(brief)
}
