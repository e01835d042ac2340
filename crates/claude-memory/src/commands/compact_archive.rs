use anyhow::Result;
use clap::{Args, ValueEnum};
use memcore::memory::Scope;

use crate::app::App;
use crate::output::change_lines;

#[derive(Args)]
pub struct CompactArchive {
    /// Whose archive
    #[arg(value_enum, default_value_t = Which::All)]
    which: Which,
}

#[derive(Clone, Copy, ValueEnum)]
enum Which {
    Project,
    Global,
    All,
}

impl CompactArchive {
    pub fn run(self, app: &App) -> Result<()> {
        let scopes: &[Scope] = match self.which {
            Which::Project => &[Scope::Project],
            Which::Global => &[Scope::Global],
            Which::All => &Scope::ALL,
        };
        app.print(&app.memory()?.compact_archive(scopes)?, change_lines)
    }
}
