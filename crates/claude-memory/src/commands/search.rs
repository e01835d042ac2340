//! Runs `search` and `expand`.

use anyhow::Result;
use memapi::Kind;
use memcore::text;

use crate::app::App;
use crate::cli::Search;
use crate::output::{FAINT, MATCH, STRONG, local_time, paint, printable, warn};

/// For the turns around a hit. Expanding one of them shows it whole.
const MESSAGE_CHARS: usize = 1_200;
const COMMAND_CHARS: usize = 240;

pub fn search(app: &App, Search { query, all, limit, exact, since, kind }: Search) -> Result<()> {
    let search =
        memapi::Search { text: query.join(" "), all_projects: all, limit, exact, since, kinds: kind };
    let results = app.memory()?.search(&search)?;
    results.warnings.iter().for_each(warn);
    if results.hits.is_empty() && !results.more {
        let place = if all { "" } else { " in this project. --all searches every project" };
        return app.print(&results, [format!("Nothing found{place}.")]);
    }
    let highlight = |(text, is_match)| if is_match { paint(MATCH, text) } else { printable(text) };
    let mut lines = Vec::new();
    for hit in &results.hits {
        let project = if all { format!("  {}", hit.project.display()) } else { String::new() };
        let when = format!("{} ({}){project}", local_time(hit.timestamp), hit.age(app.environment.now()));
        lines.push(format!("{}  {}  {}", paint(STRONG, &hit.id), hit.source(), paint(FAINT, when)));
        lines.push(format!("  {}", hit.pieces().into_iter().map(highlight).collect::<String>()));
    }
    let more = if results.more { "--limit shows more. " } else { "" };
    lines.push(paint(FAINT, format!("\n{more}`claude-memory expand ID` shows a hit in full.")));
    app.print(&results, lines)
}

pub fn expand(app: &App, id: &str, messages_around: usize) -> Result<()> {
    let expansion = app.memory()?.expand(id, messages_around)?;
    let mut lines = Vec::new();
    for turn in &expansion.turns {
        let (title, max_chars) = match turn.kind {
            _ if turn.id == expansion.id => (paint(MATCH, format!("> {}", turn.id)), usize::MAX),
            Kind::Command => (paint(STRONG, &turn.id), COMMAND_CHARS),
            _ => (paint(STRONG, &turn.id), MESSAGE_CHARS),
        };
        lines.push(format!("{title}  {}  {}", turn.source(), paint(FAINT, local_time(turn.timestamp))));
        let text = printable(text::shorten_middle(&turn.text, max_chars));
        lines.extend(text.lines().map(|line| format!("  {line}").trim_end().to_owned()));
        lines.extend(turn.files.iter().map(|path| paint(FAINT, format!("In {}", path.display()))));
    }
    if let Some(command) = &expansion.resume {
        lines.push(format!("\nResume: {}", printable(command)));
    } else if let Some(id) = &expansion.session_id {
        lines.push(format!("\nSession {id} cannot be resumed: Claude Code no longer has its transcript."));
    }
    app.print(&expansion, lines)
}
