use anyhow::Result;
use clap::{Args, Subcommand};
use memcore::memory::Scope;
use memcore::supplements::Skill;
use memcore::text::count;
use serde_json::json;

use crate::app::App;
use crate::output::{FAINT, STRONG, paint, printable};

#[derive(Args)]
pub struct Skills {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the candidates, memsearch's too
    List,
    /// Print a candidate as it would be installed
    Show(Name),
    /// Copy a candidate to the project's .claude/skills
    Install {
        #[command(flatten)]
        candidate: Name,
        /// To your own skills folder, for every project
        #[arg(long)]
        global: bool,
    },
    /// Keep a candidate from being offered or proposed again
    Dismiss(Name),
}

#[derive(Args)]
struct Name {
    /// As `skills list` shows it
    name: String,
}

impl Skills {
    pub fn run(self, app: &App) -> Result<()> {
        let memory = app.memory()?;
        match self.action.unwrap_or(Action::List) {
            Action::List => {
                let skills = memory.skills()?;
                app.print(&json!({"skills": skills}), |_| list(&skills))
            }
            Action::Show(Name { name }) => app.print(&memory.find_skill(&name)?, |skill| {
                vec![
                    paint(FAINT, format!("{}\n", skill.path.display())),
                    printable(skill.to_installed_file().trim_end()),
                ]
            }),
            Action::Install { candidate, global } => {
                let scope = if global { Scope::Global } else { Scope::Project };
                let path = memory.install_skill(&candidate.name, scope)?;
                app.print(&json!({"installed": path.to_string_lossy()}), |_| {
                    vec![printable(&format!(
                        "Installed {}. To uninstall it, delete its folder.",
                        path.display()
                    ))]
                })
            }
            Action::Dismiss(Name { name }) => {
                let change = memory.dismiss_skill(&name)?;
                app.print(&json!({"dismissed": name}), |_| {
                    let done = |change| format!("Dismissed. `claude-memory undo {change}` brings it back.");
                    vec![change.map_or("It was dismissed already.".into(), done)]
                })
            }
        }
    }
}

fn list(skills: &[Skill]) -> Vec<String> {
    if skills.is_empty() {
        return vec!["There are no skill candidates. With skills.enabled on, they come from what recurs in several sessions.".into()];
    }
    let rows = |skill: &Skill| {
        let seen = if skill.from_repository {
            memcore::journals::REPOSITORY.into()
        } else if skill.sessions.is_empty() {
            "from memsearch".into()
        } else {
            format!("seen in {}", count(skill.sessions.len(), "session"))
        };
        [
            format!(
                "{}  {}",
                paint(STRONG, &skill.name),
                paint(FAINT, format!("{}, {seen}", skill.status.name()))
            ),
            printable(&format!("  {}", skill.description)),
        ]
    };
    skills.iter().flat_map(rows).collect()
}
