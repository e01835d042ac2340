use anyhow::Result;
use clap::{ArgGroup, Args};
use memapi::{ErasedPassage, ForgetOptions, Memory, PurgePlan, SessionName, Target};
use memcore::text;

use crate::app::App;
use crate::exit::Status;
use crate::output::{WARNING, change_lines, confirm, paint, printable, warn};

const QUOTED_CHARS: usize = 200;
const PLACES_NAMED: usize = 3;

#[derive(Args)]
#[command(group = ArgGroup::new("target").required(true))]
pub struct Forget {
    /// An entry's id, as `show` lists it, or an imported memory's, as `search` does
    #[arg(group = "target")]
    id: Option<String>,
    /// All that came from this session
    #[arg(long, group = "target", value_name = "ID")]
    session: Option<SessionName>,
    /// All of this project; global memory stays
    #[arg(long, group = "target")]
    everything: bool,
    /// Also erase the text from the archive, the journal and the history. This cannot be undone
    #[arg(long)]
    purge: bool,
    /// Purge without asking, and list afterwards what else was erased
    #[arg(long, short)]
    yes: bool,
}

impl Forget {
    pub fn run(self, app: &App) -> Result<()> {
        let memory = app.memory()?;
        let session = self.session.map(|name| memory.session(Some(name))).transpose()?;
        let target =
            self.id.map(Target::Entry).or(session.map(Target::Session)).unwrap_or(Target::Everything);
        if !self.purge {
            return forget(app, &memory, &target);
        }
        let shown = (!self.yes).then(|| confirm_purge(&memory, &target)).transpose()?;
        let purged = memory.purge(&target, shown.as_ref())?;
        let out_of_reach = format!(
            "Claude Code's own transcripts in {}, sessions that are open now, and your backups",
            app.layout.projects().display()
        );
        let mut data = serde_json::to_value(&purged)?;
        data["out_of_reach"] = out_of_reach.clone().into();
        app.print(&data, |_| {
            let mut lines = change_lines(&purged.summary);
            if self.yes {
                lines.extend(plan_lines("These were erased too:", &purged.also_erased));
            }
            lines.extend(purged.still_in.iter().map(|place| {
                paint(WARNING, format!("The text, or a part of it, is also in {place}, which was left."))
            }));
            lines.extend(purged.damaged_databases.iter().map(|path| {
                paint(
                    WARNING,
                    format!(
                        "The damaged database {path} may hold the text. Delete it if you do not need it."
                    ),
                )
            }));
            lines.push(format!("memcore cannot reach {out_of_reach}."));
            lines
        })?;
        warn_of_stranded(&memory)?;
        memapi::ensure_finished(&purged).map_err(|error| Status::Unfinished.because(error.to_string()))
    }
}

pub fn forget(app: &App, memory: &Memory, target: &Target) -> Result<()> {
    app.print(&memory.forget(target, ForgetOptions::default())?, |summary| {
        // By its number, since a session may learn something before the user gets to it.
        let way_back = summary.change.map(|change| format!("`claude-memory undo {change}` brings it back."));
        change_lines(summary).into_iter().chain(way_back).collect()
    })?;
    warn_of_stranded(memory)
}

fn warn_of_stranded(memory: &Memory) -> Result<()> {
    let stranded = memory.pending_withdrawals()?;
    if stranded > 0 {
        warn(&format!(
            "the team's service still has {} that you took out. Switch service.enabled on and run `claude-memory sync` to withdraw them.",
            text::count(stranded, "entry")
        ));
    }
    Ok(())
}

fn confirm_purge(memory: &Memory, target: &Target) -> Result<PurgePlan> {
    let what = match target {
        Target::Entry(id) => {
            format!("\"{}\"", text::short_line(&memory.text_of(id)?, QUOTED_CHARS))
        }
        Target::Session(id) => format!("all that came from session {id}"),
        Target::Everything => format!("all memory and history of {}", memory.project.root.display()),
    };
    let plan = memory.plan_purge(target)?;
    let list: String =
        plan_lines("These would be erased too:", &plan).into_iter().map(|line| line + "\n").collect();
    confirm(&format!("{list}Erase {} for good?", printable(&what)), "nothing was erased")?;
    Ok(plan)
}

/// Every entry, file and passage has its line, however many there are.
fn plan_lines(heading: &str, plan: &PurgePlan) -> Vec<String> {
    let quoted = |words: &str| format!("\"{}\"", text::shorten_middle(&text::one_line(words), QUOTED_CHARS));
    let passage = |passage: &ErasedPassage| {
        let mut places = passage.places.iter().take(PLACES_NAMED).cloned().collect::<Vec<_>>().join(", ");
        if passage.places.len() > PLACES_NAMED {
            places += &format!(" and {} more", passage.places.len() - PLACES_NAMED);
        }
        let part = if passage.text == passage.sentence {
            String::new()
        } else {
            format!(" out of {}", quoted(&passage.sentence))
        };
        format!("{}{part}, in {places}", quoted(&passage.text))
    };
    let items = (plan.entries.iter().map(|entry| format!("the entry {}", quoted(entry))))
        .chain(plan.files.iter().map(|path| format!("the file {}", path.display())))
        .chain(plan.passages.iter().map(passage));
    let lines: Vec<String> = items.map(|item| format!("  {}", printable(&item))).collect();
    (!lines.is_empty()).then(|| heading.to_owned()).into_iter().chain(lines).collect()
}
