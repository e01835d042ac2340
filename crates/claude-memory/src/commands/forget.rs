use anyhow::Result;
use clap::{ArgGroup, Args};
use memcore::{Project, text};
use memworker::edit::{self, Target};
use memworker::{Context, sharing};

use crate::app::App;
use crate::output::{WARNING, change_lines, confirm, paint, warn};
use crate::session_name::SessionName;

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
    /// Purge without asking
    #[arg(long, short)]
    yes: bool,
}

impl Forget {
    pub fn run(self, app: &App) -> Result<()> {
        let (context, project) = (app.context()?, app.project()?);
        let session = self.session.map(|name| name.resolve(app)).transpose()?;
        let target =
            self.id.map(Target::Entry).or(session.map(Target::Session)).unwrap_or(Target::Everything);
        if !self.purge {
            return forget(app, &context, &project, &target);
        }
        if !self.yes {
            confirm_purge(&context, &project, &target)?;
        }
        let purged = edit::purge(&context, &project, &target)?;
        let out_of_reach = format!(
            "Claude Code's own transcripts in {}, sessions that are open now, and your backups",
            app.layout.projects().display()
        );
        let mut data = serde_json::to_value(&purged)?;
        data["out_of_reach"] = out_of_reach.clone().into();
        app.print(&data, |_| {
            let mut lines = change_lines(&purged.summary);
            lines.extend(purged.still_in.iter().map(|place| {
                paint(WARNING, format!("The text is also in {place}, which says more and was left."))
            }));
            lines.push(format!("memcore cannot reach {out_of_reach}."));
            lines
        })?;
        warn_of_stranded(&context, &project)
    }
}

pub fn forget(app: &App, context: &Context, project: &Project, target: &Target) -> Result<()> {
    let way_back = "`claude-memory undo` brings it back.".to_owned();
    app.print(&edit::forget(context, project, target)?, |summary| {
        [change_lines(summary), vec![way_back]].concat()
    })?;
    warn_of_stranded(context, project)
}

fn warn_of_stranded(context: &Context, project: &Project) -> Result<()> {
    let stranded = sharing::stranded(context, project)?;
    if stranded > 0 {
        warn(&format!(
            "the team's service still has {} that you took out. Switch service.enabled on and run `claude-memory sync` to withdraw them.",
            text::count(stranded, "entry")
        ));
    }
    Ok(())
}

fn confirm_purge(context: &Context, project: &Project, target: &Target) -> Result<()> {
    let what = match target {
        Target::Entry(id) => {
            format!("\"{}\"", text::short_line(&edit::text_of(context, project, id)?, 200))
        }
        Target::Session(id) => format!("all that came from session {id}"),
        Target::Everything => format!("all memory and history of {}", project.root.display()),
    };
    confirm(&format!("Erase {what} for good?"), "nothing was erased")
}
