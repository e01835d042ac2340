//! Runs `search`.

use std::io::{IsTerminal, stdout};

use anyhow::Result;
use memapi::Results;
use memcore::{Time, text};

use crate::app::App;
use crate::cli::Search;
use crate::output::{FAINT, MATCH, STRONG, hint, local_time, paint, printable, warn};

pub fn run(app: &App, Search { query, all, limit, exact, rerank, since, kind }: Search) -> Result<()> {
    let search =
        memapi::Search { text: query.join(" "), all_projects: all, limit, exact, rerank, since, kinds: kind };
    let results = app.memory()?.search(&search)?;
    results.warnings.iter().for_each(warn);
    app.print(&results, lines(&results, all, app.environment.now()))?;
    // A script that looks for the word in the output would take this for a hit.
    if !results.unknown_words.is_empty() && stdout().is_terminal() {
        let words = results.unknown_words.join("\" or \"");
        warn(format!("no stored text has the word \"{words}\", so these hits are for the other words."));
    }
    Ok(())
}

pub fn lines(results: &Results, all_projects: bool, now: Time) -> Vec<String> {
    let suggestion = results.suggestion.iter().map(|text| format!("Did you mean: {}", paint(STRONG, text)));
    if results.hits.is_empty() && !results.more {
        let place = if all_projects { "" } else { " in this project. --all searches every project" };
        return [format!("Nothing found{place}.")].into_iter().chain(suggestion).collect();
    }
    let highlight = |(text, is_match)| if is_match { paint(MATCH, text) } else { printable(text) };
    let mut lines = Vec::new();
    for hit in &results.hits {
        let project = if all_projects { format!("  {}", hit.project.display()) } else { String::new() };
        let when = format!("{} ({}){project}", local_time(hit.timestamp), hit.age(now));
        lines.push(format!("{}  {}  {}", paint(STRONG, &hit.id), hit.source(), paint(FAINT, when)));
        lines.push(format!("  {}", hit.pieces().into_iter().map(highlight).collect::<String>()));
        lines.extend(hit.session().map(|session| paint(FAINT, format!("  in {session}"))));
    }
    let more = match results.passed_over {
        0 if results.more => "--limit shows more. ".into(),
        0 => String::new(),
        hits => {
            format!("Left out {} from these sessions; --limit shows more. ", text::count(hits, "more hit"))
        }
    };
    lines.push(hint(format!("\n{more}`claude-memory expand ID` shows a hit in full.")));
    lines.extend(suggestion);
    lines
}
