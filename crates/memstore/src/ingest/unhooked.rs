//! Does for Gemini CLI what hooks do for the other agents: it reports the sessions that are under way.
//!
//! Those are the ones that began after the agent was turned on. The earlier ones are left to an import.

use memagents::claude_code::account::Account;
use memagents::spool::{Event, Marker};
use memagents::{Agent, Header, switch};
use memcore::settings::OtherAgent;
use memcore::{Time, files};

use super::import::is_let_in;
use crate::db::Property;
use crate::{Context, Result};

const AGENT: Agent = Agent::Gemini;
/// The time of the last-changed transcript that has been looked at.
const SEEN_UNTIL: Property<Time> = Property::new("gemini seen until");

/// Posts a marker for each such session that has changed. The caller holds the intake lock.
pub fn report_unhooked(context: &Context) -> Result<()> {
    let Context { layout, environment, store, .. } = context;
    // Broken settings are reported by whoever needs them next.
    let Ok(settings) = context.global_settings() else { return Ok(()) };
    for agent in Agent::ALL.into_iter().filter(|agent| !agent.is_on(&settings)).filter_map(Agent::as_other) {
        switch::record_off(agent, layout)?;
    }
    if !AGENT.is_on(&settings) {
        return Ok(());
    }
    let since = switch::on_since(OtherAgent::Gemini, context.now(), layout)?;
    let seen_until = store.property(None, &SEEN_UNTIL)?.unwrap_or_default().max(since);
    let (source, mut latest) = (AGENT.transcripts(), seen_until);
    for folder in source.folders(None, layout)? {
        for path in files::list(&folder).unwrap_or_default() {
            let Some(at) = files::modified(&path).filter(|time| *time > seen_until) else { continue };
            latest = latest.max(at.min(context.now()));
            if let Some(session) = source.session_id(&path)
                && let Ok(path) = source.checked_path(&path, layout)
                && let Some(Header { cwd, is_attended, started, .. }) = source.header(&path)
                && started >= Some(since)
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
    store.set_property(None, &SEEN_UNTIL, latest).map(drop)
}
