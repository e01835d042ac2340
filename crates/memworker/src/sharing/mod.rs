//! Keeps a project in step with the team's memory service: `push` sends, and `pull` makes the local copy.

mod content;
mod identity;
mod pull;
mod push;
mod schedule;

use memcore::notice::Subject;
use memcore::settings::{Protocol, Transport};
use memcore::{Project, Settings, Time};
use memservice::{Service, ServiceFailure};
use memstore::db::SharingStatus;
use memstore::{Activity, Context, caches, edit};

use crate::{Error, Result};
use identity::Identity;
use push::Pending;
use schedule::track_switches;

pub(crate) use schedule::after_change;
pub use schedule::follow_settings;
pub(crate) use schedule::sync_due;

const UNREACHABLE: Subject = Subject::general("service");

/// `None` while the service is off for this project.
pub fn status(context: &Context, project: &Project) -> Result<Option<SharingStatus>> {
    if !is_on(context, project, &context.readable_settings(project)) {
        return Ok(None);
    }
    let Some(shared) = context.store.shared_project(project)? else {
        return Ok(Some(SharingStatus::default()));
    };
    let waiting = pending(context, project, &Identity::of(project))?.count();
    Ok(Some(SharingStatus { waiting, ..shared.status }))
}

/// Pushes and pulls now. With `existing`, entries from before push was switched on are sent too.
pub fn sync(context: &Context, project: &Project, existing: bool) -> Result<SharingStatus> {
    let settings = context.settings(project)?;
    let is_on = track_switches(context, project, &settings, context.now())?;
    if !is_on || existing && !settings.service.push {
        let key = if is_on { "push" } else { "enabled" };
        return Err(Error::Refused(format!(
            "service.{key} is off here, or the project is excluded. See `claude-memory config list`, and switch it on with `claude-memory config set service.{key} true`."
        )));
    }
    if existing {
        context.store.set_push_since(project, Some(Time::default()))?;
        push::offer_again(context, project)?;
    }
    attempt(context, project, &settings)
}

/// How many entries that have left memory stay on the service, because that is switched off here.
pub fn pending_withdrawals(context: &Context, project: &Project) -> Result<usize> {
    if is_on(context, project, &context.readable_settings(project)) {
        return Ok(0);
    }
    Ok(Pending::of(context, project, None)?.count())
}

/// Names the protocol by which the service answers.
pub fn check(context: &Context, settings: &Settings) -> Result<Transport> {
    Ok(connect(context, settings)?.0)
}

fn is_on(context: &Context, project: &Project, settings: &Settings) -> bool {
    settings.service.enabled && !settings.excludes(project, &context.environment)
}

/// The service's failure is no error here, but part of the status.
fn attempt(context: &Context, project: &Project, settings: &Settings) -> Result<SharingStatus> {
    let _turn = context.lock(Activity::Sharing)?;
    let last = context.store.shared_project(project)?.map(|shared| shared.status).unwrap_or_default();
    let identity = Identity::of(project);
    let mut status = SharingStatus {
        tried_at: Some(context.now()),
        pulled_at: last.pulled_at,
        known_as: identity.tags().remove(0),
        memories: last.memories,
        notes: settings.plain_http_warnings(),
        ..SharingStatus::default()
    };
    if settings.service.push && identity.repository.is_none() {
        status.notes.push(
            "this project has no git remote by which others would know it, so nothing is pushed.".into(),
        );
    }
    status.error =
        exchange(context, project, settings, &identity, &mut status).err().map(|error| error.to_string());
    let left = pending(context, project, &identity)?;
    (status.waiting, status.older) = (left.count(), left.older);
    context.store.set_sharing_status(project, &status)?;
    announce(context, project, &last, &status)?;
    caches::refresh(context, std::slice::from_ref(project), caches::Changed::Files)?;
    Ok(status)
}

fn exchange(
    context: &Context,
    project: &Project,
    settings: &Settings,
    identity: &Identity,
    status: &mut SharingStatus,
) -> Result<()> {
    let (transport, mut service) = connect(context, settings)?;
    status.protocol = Some(transport.name().into());
    edit::record_outside_edits(context, project)?;
    // A key that may only read still gets its copy.
    let pushed = pending(context, project, identity)?.carry_out(
        context,
        project,
        &mut *service,
        identity,
        settings,
        status,
    );
    let pulled = pull::pull(context, project, &mut *service, identity, settings, &mut status.notes);
    pushed.and(pulled.map(|memories| (status.memories, status.pulled_at) = (memories, status.tried_at)))
}

fn pending(context: &Context, project: &Project, identity: &Identity) -> Result<Pending> {
    let since = context.store.shared_project(project)?.and_then(|shared| shared.push_since);
    Pending::of(context, project, since.filter(|_| identity.repository.is_some()))
}

fn connect(context: &Context, settings: &Settings) -> Result<(Transport, Box<dyn Service>), ServiceFailure> {
    let service = &settings.service;
    let mut transports = match (service.protocol, service.preferred_protocol) {
        (Protocol::Http, _) | (Protocol::Auto, Transport::Http) => vec![Transport::Http, Transport::Mcp],
        (Protocol::Mcp, _) | (Protocol::Auto, Transport::Mcp) => vec![Transport::Mcp, Transport::Http],
    };
    if service.protocol != Protocol::Auto
        || !service.fallback
        || transports[1] == Transport::Mcp && service.server_command.is_none()
    {
        transports.pop();
    }
    let mut causes = Vec::new();
    for transport in transports {
        match memservice::connect(transport, service, &context.layout, &context.environment) {
            Ok(connected) => return Ok((transport, connected)),
            Err(ServiceFailure(cause)) => causes.push(cause),
        }
    }
    Err(ServiceFailure(causes.join(" Also, ")))
}

/// The user hears of each kind of trouble once.
fn announce(
    context: &Context,
    project: &Project,
    last: &SharingStatus,
    status: &SharingStatus,
) -> Result<()> {
    let outcome = status.error.clone().unwrap_or_else(|| {
        format!("{} in the copy, {} pushed, {} withdrawn", status.memories, status.pushed, status.withdrawn)
    });
    context.log(format_args!("service, for {}: {outcome}", project.name()));
    match (&last.error, &status.error) {
        (None, Some(error)) => UNREACHABLE.post(
            &context.layout,
            &format!("memcore keeps its last copy of the team's memories, and pushes wait: {error}"),
        )?,
        (_, None) => UNREACHABLE.withdraw(&context.layout)?,
        _ => {}
    }
    let new: Vec<&str> =
        status.notes.iter().filter(|note| !last.notes.contains(note)).map(String::as_str).collect();
    if !new.is_empty() {
        context.log(new.join(" "));
        Subject::of_project("service", project)
            .post(&context.layout, &format!("memcore: {}", new.join(" ")))?;
    }
    Ok(())
}
