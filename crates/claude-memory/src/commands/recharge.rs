use anyhow::Result;
use clap::Args;
use memapi::{Recharged, SessionName};

use crate::app::App;
use crate::output::printable;

#[derive(Args)]
pub struct Recharge {
    /// The session's id [default: the one that this runs in, or the project's newest]
    session: Option<SessionName>,
}

impl Recharge {
    pub fn run(self, app: &App) -> Result<()> {
        let memory = app.memory()?;
        app.print(&memory.recharge(memory.session(self.session)?)?, lines)
    }
}

fn lines(Recharged { text, problems, .. }: &Recharged) -> Vec<String> {
    let memory = if text.is_empty() { "This session has nothing to remember yet." } else { text.trim_end() };
    let reasons = problems.iter().map(|problem| format!("The session's notes were not refreshed: {problem}"));
    [memory.to_owned()].into_iter().chain(reasons).map(|line| printable(&line)).collect()
}
