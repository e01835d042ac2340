//! Does for Gemini CLI what hooks do for the other agents: it reports the sessions that are under way.
//!
//! Those are the ones that began after the agent was turned on. The earlier ones are left to an import.

use memagents::claude_code::account::Account;
use memagents::spool::{Event, Marker};
use memagents::{Agent, Header};
use memcore::{Environment, Settings, Time, files};
use serde::{Deserialize, Serialize};

use super::import::is_let_in;
use crate::db::Property;
use crate::{Context, Result};

const AGENT: Agent = Agent::Gemini;
const WATCH: Property<Option<Watch>> = Property::new("gemini watch");

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Watch {
    since: Time,
    /// The time of the last-changed transcript that has been looked at.
    seen_until: Time,
}

/// Posts a marker for each such session that has changed. The caller holds the intake lock.
pub fn report_unhooked(context: &Context) -> Result<()> {
    let Context { layout, environment, store, .. } = context;
    // Broken settings are reported by whoever needs them next.
    let Ok(settings) = context.global_settings() else { return Ok(()) };
    let watch = store.property(None, &WATCH)?.flatten();
    if !AGENT.is_on(&settings) {
        return watch.map_or(Ok(()), |_| store.set_property(None, &WATCH, None).map(drop));
    }
    let mut watch =
        watch.unwrap_or_else(|| Watch { since: turned_on_at(context), seen_until: Time::default() });
    let (source, seen_until) = (AGENT.transcripts(), watch.seen_until.max(watch.since));
    for folder in source.folders(None, layout)? {
        for path in files::list(&folder).unwrap_or_default() {
            let Some(at) = files::modified(&path).filter(|time| *time > seen_until) else { continue };
            watch.seen_until = watch.seen_until.max(at.min(context.now()));
            if let Some(session) = source.session_id(&path)
                && let Ok(path) = source.checked_path(&path, layout)
                && let Some(Header { cwd, is_attended, started }) = source.header(&path)
                && started >= Some(watch.since)
                && let project = source.project(&folder, Some(&cwd), layout, environment)
                && is_let_in(context, AGENT, &project, &settings)
            {
                let account = Account::assumed(&project, layout, environment);
                let marker =
                    Marker::new(Event::Changed, session, (AGENT, path), account, project, environment);
                // This process's variables say nothing about that session.
                Marker { at, attended: is_attended, opted_out: false, ..marker }.post(layout)?;
            }
        }
    }
    store.set_property(None, &WATCH, Some(watch)).map(drop)
}

/// Returns the earliest time from which the agent has surely been on.
fn turned_on_at(context: &Context) -> Time {
    let is_in_file = AGENT.is_on(&Settings::read(&context.layout, None, &Environment::default()));
    files::modified(&context.layout.settings()).filter(|_| is_in_file).unwrap_or_else(|| context.now())
}
