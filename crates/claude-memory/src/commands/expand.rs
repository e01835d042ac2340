use anyhow::Result;
use clap::Args;
use memapi::{Expansion, Kind};
use memcore::text;

use crate::app::App;
use crate::output::{FAINT, MATCH, STRONG, local_time, paint, printable};

/// For the turns around the hit. Expanding one of them shows it whole.
const MESSAGE_CHARS: usize = 1_200;
const COMMAND_CHARS: usize = 240;

#[derive(Args)]
pub struct Expand {
    /// A hit's id, as `search` lists it
    id: String,
    /// How many messages to show on each side
    #[arg(long, default_value_t = 3, value_name = "N")]
    context: usize,
}

impl Expand {
    pub fn run(self, app: &App) -> Result<()> {
        app.print(&app.memory()?.expand(&self.id, self.context)?, lines)
    }
}

fn lines(expansion: &Expansion) -> Vec<String> {
    let mut lines = Vec::new();
    for turn in &expansion.turns {
        let (title, max_chars) = match turn.kind {
            _ if turn.id == expansion.id => (paint(MATCH, format!("> {}", turn.id)), usize::MAX),
            Kind::Command => (paint(STRONG, &turn.id), COMMAND_CHARS),
            _ => (paint(STRONG, &turn.id), MESSAGE_CHARS),
        };
        lines.push(format!("{title}  {}  {}", turn.source(), paint(FAINT, local_time(turn.timestamp))));
        lines.extend(
            printable(&text::shorten_middle(&turn.text, max_chars))
                .lines()
                .map(|line| format!("  {line}").trim_end().to_owned()),
        );
        lines.extend(turn.files.iter().map(|path| paint(FAINT, format!("In {}", path.display()))));
    }
    lines.extend(match (&expansion.resume, &expansion.session_id) {
        (Some(command), _) => Some(format!("\nResume: {}", printable(command))),
        (None, Some(id)) => {
            Some(format!("\nSession {id} cannot be resumed: Claude Code no longer has its transcript."))
        }
        (None, None) => None,
    });
    lines
}
