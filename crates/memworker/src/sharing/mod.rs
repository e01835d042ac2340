//! Keeps a project in step with the team's memory service: `push` sends, and `pull` makes the local copy.

mod content;
mod exchange;
mod identity;
mod pending;
mod pull;
mod push;
mod schedule;

use memcore::settings::Transport;
use memcore::{Project, Settings, Time};
use memservice::Service;
use memstore::Context;
use memstore::db::{Push, SharingStatus};

use crate::Result;
use crate::error::SwitchedOff;
use pending::Pending;
use schedule::{is_on, track_switches, waiting};

pub use schedule::follow_settings;
pub(crate) use schedule::{after_change, sync_due};

/// Returns how the last exchange went, or `None` while the service is off for this project.
pub fn status(context: &Context, project: &Project) -> Result<Option<SharingStatus>> {
    if !is_on(context, project, &context.readable_settings(project)) {
        return Ok(None);
    }
    Ok(Some(match context.store.shared_project(project)? {
        Some(shared) => SharingStatus { waiting: waiting(context, project)?, ..shared.status },
        None => SharingStatus::default(),
    }))
}

/// Pushes and pulls now. With `existing`, entries from before push was switched on are sent too.
pub fn sync(context: &Context, project: &Project, existing: bool) -> Result<SharingStatus> {
    let settings = context.settings(project)?;
    let is_on = track_switches(context, project, &settings, context.now())?;
    if !is_on || existing && !settings.service.push {
        return Err(SwitchedOff::Service { key: if is_on { "push" } else { "enabled" } }.into());
    }
    if existing {
        context.store.set_push_since(project, Some(Time::default()))?;
        // Every entry is sent again, as a service that has been replaced needs. It keeps each text once.
        for (key, push) in context.store.pushes(project)? {
            context.store.set_push(project, &key, &Push { fingerprint: String::new(), ..push })?;
        }
    }
    exchange::run(context, project, &settings)
}

/// Counts the entries that have left memory but stay on the service, because that is switched off here.
pub fn pending_withdrawals(context: &Context, project: &Project) -> Result<usize> {
    let is_on = is_on(context, project, &context.readable_settings(project));
    Ok(if is_on { 0 } else { Pending::of(context, project, false)?.count() })
}

/// Names the protocol by which the service answers.
pub fn check(context: &Context, settings: &Settings) -> Result<Transport> {
    Ok(Service::connect(&settings.service, &context.layout, &context.environment)?.transport)
}
