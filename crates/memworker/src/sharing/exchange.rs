//! Runs one exchange with the service for one project, and records how it went.

use itertools::Itertools;
use memcore::memory::Scope;
use memcore::notice::Subject;
use memcore::{Project, Settings};
use memservice::Service;
use memstore::db::SharingStatus;
use memstore::{Context, LockKind, caches, edit};

use super::identity::Identity;
use super::pending::Pending;
use crate::Result;

const UNREACHABLE: Subject = Subject::general("service");

pub(super) struct Exchange<'a> {
    pub context: &'a Context,
    pub project: &'a Project,
    pub settings: &'a Settings,
    pub identity: Identity,
    pub status: SharingStatus,
}

/// Pushes and pulls. The service's failure is no error here, but part of the status.
pub(super) fn run(context: &Context, project: &Project, settings: &Settings) -> Result<SharingStatus> {
    let _turn = context.lock(LockKind::Sharing)?;
    let last = context.store.shared_project(project)?.map(|shared| shared.status).unwrap_or_default();
    let identity = Identity::of(project);
    let has_remote = identity.repository.is_some();
    let mut status = SharingStatus {
        tried_at: Some(context.now()),
        pulled_at: last.pulled_at,
        known_as: identity.tags().remove(0),
        memories: last.memories,
        notes: settings.unencrypted_addresses().iter().map(ToString::to_string).collect(),
        ..SharingStatus::default()
    };
    if settings.service.push && !has_remote {
        let note = "this project has no git remote to identify it to your team, so nothing is pushed.";
        status.notes.push(note.into());
    }
    let mut exchange = Exchange { context, project, settings, identity, status };
    let error = exchange.push_and_pull(has_remote).err().map(|error| error.to_string());
    let left = Pending::of(context, project, has_remote)?;
    let status = SharingStatus { error, waiting: left.count(), older: left.older, ..exchange.status };
    context.store.set_sharing_status(project, &status)?;
    announce(context, project, &last, &status)?;
    caches::refresh(context, std::slice::from_ref(project), caches::Changed::Files)?;
    Ok(status)
}

impl Exchange<'_> {
    fn push_and_pull(&mut self, may_send: bool) -> Result<()> {
        let Self { context, project, settings, .. } = *self;
        let service = Service::connect(&settings.service, &context.layout, &context.environment)?;
        self.status.protocol = Some(service.transport.name().into());
        edit::record_outside_edits(context, project, &Scope::ALL)?;
        // A key that may only read still gets its copy.
        let pushed = self.push(&service, Pending::of(context, project, may_send)?);
        let pulled = self.pull(&service).map(|memories| {
            (self.status.memories, self.status.pulled_at) = (memories, self.status.tried_at);
        });
        pushed.and(pulled)
    }
}

/// Logs the outcome, and tells the user of each kind of trouble once.
fn announce(context: &Context, project: &Project, last: &SharingStatus, now: &SharingStatus) -> Result<()> {
    let SharingStatus { memories, pushed, withdrawn, error, notes, .. } = now;
    let counts = format!("{memories} in the copy, {pushed} pushed, {withdrawn} withdrawn");
    context.log(format_args!("service, for {}: {}", project.name(), error.as_ref().unwrap_or(&counts)));
    match error {
        None => UNREACHABLE.withdraw(&context.layout)?,
        Some(error) if last.error.is_none() => {
            let message = format!(
                "memcore could not use the team's service, so it uses its local copy and sends your changes later: {error}"
            );
            UNREACHABLE.post(&context.layout, &message)?;
        }
        Some(_) => {}
    }
    let new = notes.iter().filter(|note| !last.notes.contains(note)).join(" ");
    if !new.is_empty() {
        context.log(&new);
        Subject::of_project("service", project).post(&context.layout, &format!("memcore: {new}"))?;
    }
    Ok(())
}
