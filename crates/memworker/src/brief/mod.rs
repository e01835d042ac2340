//! Works out beforehand what the session brief needs from the database and from git.

mod git;
mod preferences;

use memcore::brief::state::{GitContext, LeftOff, ProjectState};
use memcore::brief::{Brief, Host, Situation};
use memcore::memory::Scope;
use memcore::session::MAX_INJECTED_UNITS;
use memcore::supplements::Shelf;
use memcore::transcript::{Kind, paste};
use memcore::{Project, Settings, files, text};

pub use preferences::{Preferences, preferences};

use crate::store::Session;
use crate::{Context, Error, Result, cleanup, edit, intake, plan};

/// Where the last session left off is looked for among these.
const LATEST_SESSIONS: usize = 40;
const REQUEST_CHARS: usize = 200;
/// "Thanks" and "go on" do not say what a session was about.
const MIN_REQUEST_WORDS: usize = 5;

/// The brief that a session starting now would get, with every candidate accounted for.
pub fn preview(context: &Context, project: &Project, host: Host) -> Result<Brief> {
    let settings = context.readable_settings(project);
    if settings.excludes(project, &context.environment) {
        return Err(Error::Refused(
            "this project is excluded under [privacy], so its sessions get no brief.".into(),
        ));
    }
    intake::take_in_news(context)?;
    let prepared = prepare(context, project);
    let mut brief = Brief::explain(&Situation { host, ..situation(context, project, &settings) });
    brief.warnings.extend(
        prepared.err().map(|error| error.to_string()).filter(|error| !brief.warnings.contains(error)),
    );
    Ok(brief)
}

/// One project's trouble does not hold up the others.
pub(crate) fn prepare_all(context: &Context, projects: &[Project]) {
    projects
        .iter()
        .filter_map(|project| prepare(context, project).err())
        .for_each(|error| context.log(error));
}

pub(crate) fn prepare(context: &Context, project: &Project) -> Result<()> {
    let layout = &context.layout;
    let settings = context.readable_settings(project);
    if settings.excludes(project, &context.environment) {
        return discard(context, Some(project));
    }
    let basis = GitContext::basis_now(project, &settings.git, context.now());
    if GitContext::load(layout, project).basis != basis {
        let keywords =
            if basis.is_empty() { Vec::new() } else { git::keywords(project, &settings.git, context.now()) };
        GitContext { keywords, basis: basis.clone() }.save(layout, project)?;
    }
    // The rest is still of use when a memory file cannot be read.
    let noticed =
        edit::notice_other_writers(context, project).and_then(|()| edit::publish_missing(context, project));

    let old = ProjectState::load(layout, project);
    let stale_basis = basis + &files::stamp_of(&project.index());
    let stale = if old.stale.1 == stale_basis {
        old.stale
    } else {
        (
            cleanup::stale_paths(project, Scope::Project, &context.store.records(&project.index())?)
                .into_keys()
                .collect(),
            stale_basis,
        )
    };
    // Under this lock, no text that is being purged can be written back.
    let _edit = context.lock(crate::context::Activity::Edit)?;
    let (kept_out, forgotten_at) = context.store.kept_out(project)?;
    let left_off = left_off(context, project, &settings)?;
    let habits = preferences::habits(context, project, &settings, old.habits)?;
    let shelves = Shelf::all(layout, project, &context.environment);
    let supplements = text::fingerprint(
        shelves.iter().flat_map(Shelf::files).map(|path| files::stamp_of(&path)).collect::<String>(),
    );
    ProjectState { is_known: true, left_off, habits, stale, kept_out, forgotten_at, supplements }
        .save(layout, project)?;
    Brief::prepare(&situation(context, project, &settings));
    noticed
}

/// Removes what is cached for one project, or for all, since it may hold text that has to go.
pub(crate) fn discard(context: &Context, project: Option<&Project>) -> Result<()> {
    let folder = project
        .map_or_else(|| context.layout.project_caches(), |project| context.layout.project_cache(project));
    Ok(files::if_present(fs_err::remove_dir_all(folder)).map(drop)?)
}

fn situation<'a>(context: &'a Context, project: &'a Project, settings: &'a Settings) -> Situation<'a> {
    let Context { layout, environment, .. } = context;
    Situation {
        layout,
        project,
        environment,
        settings,
        now: context.now(),
        continuing: None,
        host: Host::ClaudeCode,
        max_units: MAX_INJECTED_UNITS,
    }
}

fn left_off(context: &Context, project: &Project, settings: &Settings) -> Result<Vec<LeftOff>> {
    let mut found: Vec<LeftOff> = Vec::new();
    for session in context.store.latest_sessions(project, LATEST_SESSIONS)? {
        let branch = session.progress.branch().map(str::to_owned);
        let at = context
            .store
            .last_turn(&session.id)?
            .and_then(|turn| turn.timestamp)
            .unwrap_or(session.active_at);
        let is_newer = |other: &LeftOff| other.branch == branch && other.at >= at;
        if found.iter().any(is_newer)
            || context.store.is_kept_out(Some(&session.id), Some(&project.root), at)?
        {
            continue;
        }
        let (mut text, blockers) = context.store.left_off(&session.id)?;
        if text.is_empty() {
            text = last_request(context, &session, settings)?.unwrap_or_default();
        }
        // A model has read this session and found nothing open, so what an older one left is over.
        let is_closed = session.queued_seq > session.old_seq
            && settings.learning.enabled
            && session.attended
            && !has_job(context, &session)?;
        if !text.is_empty() || !blockers.is_empty() || is_closed {
            found.retain(|other| other.branch != branch);
            found.push(LeftOff { session: session.id, branch, at, text, blockers });
        }
    }
    found.retain(|left_off| !left_off.text.is_empty() || !left_off.blockers.is_empty());
    found.sort_by_key(|left_off| std::cmp::Reverse(left_off.at));
    Ok(found)
}

fn has_job(context: &Context, session: &Session) -> Result<bool> {
    Ok(context.store.jobs()?.iter().any(|job| job.session == session.id))
}

/// Stands in while no model has said where an ended session left off.
fn last_request(context: &Context, session: &Session, settings: &Settings) -> Result<Option<String>> {
    let is_unread = !settings.learning.enabled || has_job(context, session)?;
    if !session.ended || !session.attended || session.imported || !is_unread {
        return Ok(None);
    }
    let turns = context.store.turns(&session.id)?;
    let prompts = turns
        .iter()
        .rev()
        .filter(|turn| turn.kind == Kind::Prompt)
        .map(|turn| paste::map_pasted(&turn.text, |_| String::new()));
    let request = prompts
        .into_iter()
        .find(|words| text::words(words).len() >= MIN_REQUEST_WORDS)
        .filter(|_| plan::is_worth_a_call(&turns, settings));
    Ok(request
        .map(|words| format!("The user's last request was: {}", text::short_line(&words, REQUEST_CHARS))))
}
