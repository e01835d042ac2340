use std::io::Write;

use anyhow::Result;
use clap::Args;

use crate::app::App;

#[derive(Args)]
pub struct Export {
    /// Every project, instead of this one
    #[arg(long)]
    all: bool,
}

impl Export {
    pub fn run(self, app: &App) -> Result<()> {
        let export = app.memory()?.export(self.all)?;
        Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(&export)?)?)
    }
}
