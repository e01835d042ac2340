//! Runs `skills`.

use anyhow::Result;
use memcore::extra_notes::Skill;
use memcore::memory::Scope;
use memcore::text::count;
use serde_json::json;

use crate::app::App;
use crate::cli::{SkillName, SkillsAction};
use crate::output::{FAINT, STRONG, paint, printable, runnable};

const NONE: &str = "There are no skill candidates. With skills.enabled on, memcore proposes one when you repeat a procedure in several sessions.";

pub fn run(app: &App, action: SkillsAction) -> Result<()> {
    let memory = app.memory()?;
    match action {
        SkillsAction::List => {
            let skills = memory.skills()?;
            let lines = skills.iter().map(describe).chain(skills.is_empty().then(|| NONE.into()));
            app.print(json!({"skills": skills}), lines)
        }
        SkillsAction::Show(SkillName { name }) => {
            let skill = memory.find_skill(&name)?;
            let path = paint(FAINT, format!("{}\n", skill.path.display()));
            app.print(&skill, [path, printable(skill.to_installed_file().trim_end())])
        }
        SkillsAction::Install { candidate, global } => {
            let scope = if global { Scope::Global } else { Scope::Project };
            let path = memory.install_skill(&candidate.name, scope)?.display().to_string();
            let line = printable(format!("Installed {path}. To uninstall it, delete its folder."));
            app.print(json!({"installed": path}), [line])
        }
        SkillsAction::Dismiss(SkillName { name }) => {
            let done = |change| runnable(format!("Dismissed. `claude-memory undo {change}` brings it back."));
            let line = memory.dismiss_skill(&name)?.map_or("It was dismissed already.".into(), done);
            app.print(json!({"dismissed": name}), [line])
        }
    }
}

fn describe(skill: &Skill) -> String {
    let seen = match skill.sessions.len() {
        _ if skill.from_repository => memcore::journals::REPOSITORY.into(),
        0 => "from memsearch".into(),
        sessions => format!("seen in {}", count(sessions, "session")),
    };
    let status = paint(FAINT, format!("{}, {seen}", skill.status.name()));
    format!("{}  {status}\n  {}", paint(STRONG, &skill.name), printable(&skill.description))
}
