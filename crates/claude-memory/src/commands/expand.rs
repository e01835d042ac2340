//! Runs `expand`.

use anyhow::Result;
use memapi::{Expansion, Kind};
use memcore::text;

use super::sessions;
use crate::app::App;
use crate::output::{FAINT, MATCH, STRONG, local_time, paint, printable};

/// For the turns around a hit, and those of a session. Expanding one of them shows it whole.
const MESSAGE_CHARS: usize = 1_200;
const COMMAND_CHARS: usize = 240;
const REQUEST_CHARS: usize = 300;
const FILES: usize = 20;

pub fn run(app: &App, id: &str, messages_around: usize) -> Result<()> {
    let expansion = app.memory()?.expand(id, messages_around)?;
    app.print(&expansion, lines(&expansion))
}

pub fn lines(expansion: &Expansion) -> Vec<String> {
    let session = expansion.whole_session();
    let mut lines = Vec::new();
    if let Some(session) = session {
        lines = sessions::describe(session, FILES);
        lines.push(String::new());
    }
    for (at, turn) in expansion.turns.iter().enumerate() {
        if expansion.has_gap_before(at) {
            let omitted = text::count(expansion.omitted, "more request");
            lines.push(paint(FAINT, format!("… {omitted}; a larger --context shows more")));
        }
        let (title, max_chars) = match turn.kind {
            _ if turn.id == expansion.id => (paint(MATCH, format!("> {}", turn.id)), usize::MAX),
            Kind::Command => (paint(STRONG, &turn.id), COMMAND_CHARS),
            _ if session.is_some() && turn.author.is_some() => (paint(STRONG, &turn.id), REQUEST_CHARS),
            _ => (paint(STRONG, &turn.id), MESSAGE_CHARS),
        };
        lines.push(format!("{title}  {}  {}", turn.source(), paint(FAINT, local_time(turn.timestamp))));
        let text = printable(text::shorten_middle(&turn.text, max_chars));
        lines.extend(text.lines().map(|line| format!("  {line}").trim_end().to_owned()));
        lines.extend(turn.files.iter().map(|path| paint(FAINT, format!("In {}", path.display()))));
    }
    if let Some(id) = &expansion.session_id {
        lines.push(String::new());
        let about = expansion.session.as_ref().filter(|_| session.is_none());
        lines.extend(about.map(|about| format!("Session {}: {}", id.short(), printable(&about.title))));
        lines.push(match &expansion.resume {
            Some(command) => format!("Resume: {}", printable(command)),
            None => {
                let agent = expansion.turns.first().and_then(|turn| turn.agent).unwrap_or_default().title();
                format!("Session {id} cannot be resumed: {agent} no longer has its transcript.")
            }
        });
    }
    lines
}
