use anyhow::Result;
use clap::Args;
use memagents::{Agent, load_recharge};
use memapi::Error;
use memcore::session;
use serde_json::json;

use crate::app::App;
use crate::output::printable;
use crate::session_name::SessionName;

#[derive(Args)]
pub struct Recharge {
    /// The session's id [default: the one that this runs in, or the project's newest]
    session: Option<SessionName>,
}

impl Recharge {
    /// Notes that cannot be refreshed are no error, since the rest is still useful.
    pub fn run(self, app: &App) -> Result<()> {
        let project = app.project()?;
        let id = match self.session {
            Some(name) => name.resolve(app)?,
            None => memapi::choose_session(&app.context_to_read()?, &project, None)?,
        };
        let refreshed =
            app.context().and_then(|context| Ok(memapi::refresh_session_notes(&context, &id, &project)?));
        let is_own = app.environment.text("CLAUDE_CODE_SESSION_ID") == Some(id.as_str());
        let lacks_transcript = |error: &anyhow::Error| {
            matches!(error.downcast_ref(), Some(Error::Store(memapi::StoreError::NoTranscript(_))))
        };
        let problem = match refreshed {
            // The client writes no transcript until a session's first prompt.
            Err(error) if lacks_transcript(&error) && is_own => None,
            Err(error) if lacks_transcript(&error) && !app.layout.session_notes(&id).exists() => {
                return Err(error);
            }
            other => other.err(),
        };
        let mut problems = Vec::from_iter(problem.map(|error| error.to_string()));

        let found = Agent::find_transcript(&id, &app.layout);
        let transcript = found.as_ref().map(|(agent, path)| (*agent, path.as_path()));
        let recharge = load_recharge(&id, transcript, &app.layout, |error| problems.push(error.to_string()));
        let max_tokens = app.settings()?.session_memory.max_tokens;
        let text = recharge.render(&project.directory, max_tokens);
        let mut shown = session::Shown::load(&app.layout, &id);
        if let Some(notes) = recharge.notes.as_ref().filter(|_| is_own && shown.compacted_at.is_some()) {
            // Claude reads this output, so the notes need not be delivered again. Failing costs a repeat.
            shown.notes_line = notes.last_line;
            let _ = shown.save(&app.layout, &id);
        }
        let data = json!({"session": id, "text": text, "notes": recharge.notes, "problems": problems});
        app.print(&data, |_| lines(&text, &problems))
    }
}

fn lines(text: &str, problems: &[String]) -> Vec<String> {
    let memory = if text.is_empty() { "This session has nothing to remember yet." } else { text.trim_end() };
    let reasons = problems.iter().map(|problem| format!("The session's notes were not refreshed: {problem}"));
    [memory.to_owned()].into_iter().chain(reasons).map(|line| printable(&line)).collect()
}
