//! Syncs all memory with the user's other machines through a git repository.

mod report;
mod repository;
mod round;

use itertools::Itertools;
use memcore::files::FolderId;
use memcore::notice::Subject;
use memcore::settings::GitUrl;
use memcore::{Project, Settings, text};
use memstore::db::Property;
use memstore::{Context, LockKind, identity, ingest};

use crate::Result;
pub use report::{SyncStatus, Synced};
pub use repository::BRANCH;
use repository::Repository;
use round::{Outgoing, Round};

const STATUS: Property<SyncStatus> = Property::new("sync status");
/// Stands for the sessions, the memory and the settings as they were when the last sync began.
const OCCASION: Property<String> = Property::new("sync occasion");
const FAILED: Subject = Subject::general("sync");
const LEFT_OUT: Subject = Subject::general("sync-notes");
/// How often another machine may push first.
const MAX_RACES: usize = 8;
const MAX_NOTES: usize = 20;

/// Returns the repository, unless sync is off or nothing may leave this machine.
fn url(settings: &Settings) -> Option<&GitUrl> {
    settings.sync.git_url.as_ref().filter(|_| settings.privacy.capture)
}

/// Returns how the last sync went, or `None` while sync is off.
pub fn status(context: &Context) -> Result<Option<SyncStatus>> {
    let settings = Settings::read(&context.layout, None, &context.environment);
    let Some(url) = url(&settings).map(ToString::to_string) else { return Ok(None) };
    let last = context.store.property(None, &STATUS)?.filter(|last| last.url == url);
    Ok(Some(last.unwrap_or(SyncStatus { url, ..SyncStatus::default() })))
}

/// Asks whether the repository answers, and changes nothing.
pub fn check(context: &Context) -> Result<()> {
    let Some(url) = context.global_settings()?.sync.git_url else { return Ok(()) };
    Ok(Repository::new(&context.layout, &context.environment, &url)?.remote_head().map(drop)?)
}

/// Syncs if a session has started or ended, or memory has changed, since the last try. With `at_once` it always does.
pub(crate) fn sync_due(context: &Context, active: &[Project], at_once: bool) -> Result<Option<crate::Error>> {
    let settings = Settings::read(&context.layout, None, &context.environment);
    if url(&settings).is_none()
        || !at_once && context.store.property(None, &OCCASION)? == Some(occasion(context, &settings)?)
    {
        return Ok(None);
    }
    let Some(project) = active.first().cloned().or(context.store.places()?.pop().map(|place| place.project))
    else {
        return Ok(None);
    };
    Ok(sync(context, &project)?.and_then(|synced| synced.status.error).map(crate::Error::Sync))
}

fn occasion(context: &Context, settings: &Settings) -> Result<String> {
    Ok(text::fingerprint(format!("{} {:?}", context.store.sync_occasion()?, settings.sync)))
}

/// Syncs now, and returns `None` if sync is off. A failure is no error here, but part of the status.
pub fn sync(context: &Context, project: &Project) -> Result<Option<Synced>> {
    let settings = context.global_settings()?;
    let _turn = url(&settings).map(|_| context.lock(LockKind::Sharing)).transpose()?;
    let (Some(url), Some(last)) = (url(&settings), status(context)?) else { return Ok(None) };
    let (began, now) = (occasion(context, &settings)?, Some(context.now()));
    let status = SyncStatus { url: last.url.clone(), tried_at: now, synced_at: now, ..SyncStatus::default() };
    let mut synced = Synced { status, arrived: Vec::new() };
    let outcome = fetch_and_push(context, url, project, &mut synced);
    let status = &mut synced.status;
    status.notes = status.notes.drain(..).unique().collect();
    if let more @ 1.. = status.notes.len().saturating_sub(MAX_NOTES) {
        status.notes.splice(MAX_NOTES.., [format!("{more} more things were left out.")]);
    }
    if let Err(error) = outcome {
        (status.error, status.synced_at) = (Some(error.to_string()), last.synced_at);
        status.notes.clone_from(&last.notes);
    }
    announce(context, &last, &synced)?;
    context.store.set_property(None, &STATUS, synced.status.clone())?;
    context.store.set_property(None, &OCCASION, began)?;
    Ok(Some(synced))
}

fn fetch_and_push(context: &Context, url: &GitUrl, project: &Project, synced: &mut Synced) -> Result<()> {
    for project in [project.clone()].into_iter().chain(ingest::all_projects(context)?) {
        identity::record(context, &project)?;
    }
    // A copy of the whole folder on a second machine has the same database, but is another folder.
    let folder = FolderId::of(&context.layout.data()).and_then(FolderId::unique_name).unwrap_or_default();
    let machine = text::fingerprint(format!("{} {folder}", context.store.marks()?.database));
    let mut repository = Repository::new(&context.layout, &context.environment, url)?;
    let (own, mut races) = (format!("machines/{machine}/"), 0);
    while races < MAX_RACES {
        let tree = repository.fetch()?;
        let Outgoing { files, has_more, .. } =
            Round::new(context, (&repository, &tree), &own, synced).run(project)?;
        if !files.is_empty() && !repository.push(&format!("Sync from {machine}"), &files)? {
            races += 1;
            continue;
        }
        synced.status.sent += files.len();
        if !has_more {
            return Ok(());
        }
    }
    Err(crate::Error::Sync("other machines kept pushing first. Try again.".into()))
}

/// Logs the outcome, and tells the user of each kind of trouble once.
fn announce(context: &Context, last: &SyncStatus, Synced { status, arrived }: &Synced) -> Result<()> {
    let counts = format!(
        "{} received, {} sent",
        text::count(arrived.len(), "change"),
        text::count(status.sent, "file")
    );
    context.log(format_args!("sync: {}", status.error.as_ref().unwrap_or(&counts)));
    match &status.error {
        None => FAILED.withdraw(&context.layout)?,
        Some(error) if last.error.is_none() => FAILED
            .post(&context.layout, &format!("memcore could not sync, so your changes wait here: {error}"))?,
        Some(_) => {}
    }
    let new = status.notes.iter().filter(|note| !last.notes.contains(note)).join(" ");
    if !new.is_empty() {
        LEFT_OUT.post(&context.layout, &format!("memcore: {new}"))?;
    }
    Ok(())
}
