use anyhow::Result;
use clap::Args;
use memapi::{Hit, Kind, Results};

use crate::app::App;
use crate::cli::one_of;
use crate::output::{FAINT, MATCH, STRONG, local_time, paint, printable, warn};

#[derive(Args)]
pub struct Search {
    /// Any text. Put a phrase in double quotes; a date such as "last week" or 2026-03-04 favours that time
    #[arg(required = true)]
    query: Vec<String>,
    /// Every project, instead of this one and global memory
    #[arg(long)]
    all: bool,
    /// The most hits to show
    #[arg(long, default_value_t = 10, value_name = "N")]
    limit: usize,
    /// Find the text as it stands, in any case, newest first
    #[arg(long)]
    exact: bool,
    /// A date, or today, yesterday, last-week, last-3-months, 10d
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Only this kind of hit; may be repeated
    #[arg(long, value_name = "K", value_delimiter = ',', value_parser = one_of::<Kind>(&Kind::ALL.map(Kind::name)))]
    kind: Vec<Kind>,
}

impl Search {
    pub fn run(self, app: &App) -> Result<()> {
        let search = memapi::Search {
            text: self.query.join(" "),
            all_projects: self.all,
            limit: self.limit,
            exact: self.exact,
            since: self.since,
            kinds: self.kind,
        };
        let results = app.memory()?.search(&search)?;
        results.warnings.iter().for_each(|warning| warn(warning));
        app.print(&results, |results| lines(results, self.all, app.environment.now()))
    }
}

fn lines(results: &Results, all_projects: bool, now: memcore::Time) -> Vec<String> {
    if results.hits.is_empty() && !results.more {
        let message = if all_projects {
            "Nothing found."
        } else {
            "Nothing found in this project. --all searches every project."
        };
        return vec![message.into()];
    }
    let mut lines = Vec::new();
    for hit in &results.hits {
        let project = if all_projects { format!("  {}", hit.project.display()) } else { String::new() };
        let when = format!("{} ({}){project}", local_time(hit.timestamp), hit.age(now));
        lines.push(format!("{}  {}  {}", paint(STRONG, &hit.id), hit.source(), paint(FAINT, when)));
        lines.push(format!("  {}", highlighted(hit)));
    }
    let more = if results.more { "--limit shows more. " } else { "" };
    lines.push(paint(FAINT, format!("\n{more}`claude-memory expand ID` shows a hit in full.")));
    lines
}

fn highlighted(hit: &Hit) -> String {
    hit.pieces()
        .into_iter()
        .map(|(text, is_match)| if is_match { paint(MATCH, text) } else { printable(text) })
        .collect()
}
