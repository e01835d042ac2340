use anyhow::Result;
use clap::Args;
use memapi::{Actor, HistoryItem};

use crate::app::App;
use crate::output::{FAINT, STRONG, first_change_lines, local_time, paint};

#[derive(Args)]
pub struct History {
    /// How many changes, newest first
    #[arg(long, default_value_t = 30, value_name = "N")]
    limit: usize,
}

impl History {
    pub fn run(self, app: &App) -> Result<()> {
        app.print(&app.memory()?.history(self.limit)?, |memapi::History { changes, older }| {
            let mut lines: Vec<String> = changes.iter().flat_map(describe).collect();
            lines.extend((*older > 0).then(|| paint(FAINT, format!("{older} older; --limit shows more"))));
            if lines.is_empty() { vec!["Memory has not changed yet.".into()] } else { lines }
        })
    }
}

fn describe(HistoryItem { id, undone, summary }: &HistoryItem) -> Vec<String> {
    let who = match (summary.actor, &summary.session, summary.undoes) {
        (.., Some(undone)) => format!("you, undoing {undone}"),
        (_, Some(session), _) => format!("learning from session {session}"),
        (Actor::CleanUp, ..) => "clean-up".into(),
        (Actor::Maintenance, ..) => "maintenance".into(),
        (Actor::Import, ..) => "you, importing".into(),
        (Actor::OtherWriter, ..) => "another writer (Claude, an editor or a tool)".into(),
        _ => "you".into(),
    };
    let state = if *undone { " (undone)" } else { "" };
    let mut lines = vec![format!("{}  {}  {who}{state}", paint(STRONG, id), local_time(summary.at))];
    lines.extend(first_change_lines(summary));
    lines
}
