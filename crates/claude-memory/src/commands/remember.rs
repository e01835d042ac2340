use anyhow::Result;
use clap::Args;
use memapi::Note;

use memcore::memory::{Category, Scope};
use memcore::text;

use crate::app::App;
use crate::cli::one_of;
use crate::output::{WARNING, change_lines, paint};

#[derive(Args, Default)]
pub struct Remember {
    /// What to remember. Put `--` first if it starts with a dash
    #[arg(required = true)]
    pub text: Vec<String>,
    /// For every project
    #[arg(long)]
    pub global: bool,
    /// Protect it from the model and from clean-up
    #[arg(long)]
    pub pin: bool,
    /// Chooses the section [default: fact]
    #[arg(long, value_parser = one_of::<Category>(&Category::ALL.map(Category::name)))]
    pub kind: Option<Category>,
    /// May be repeated
    #[arg(long)]
    pub tag: Vec<String>,
}

impl Remember {
    pub fn run(self, app: &App) -> Result<()> {
        let note = Note {
            text: self.text.join(" "),
            scope: if self.global { Scope::Global } else { Scope::Project },
            category: self.kind.unwrap_or(Category::Fact),
            pinned: self.pin,
            tags: self.tag,
        };
        let memory = app.memory()?;
        app.print(&memory.remember(note)?, |summary| {
            let unloaded = if self.global { 0 } else { memory.unloaded_entries() };
            let warning = format!(
                "MEMORY.md is past the load limits, so Claude does not see {}. Run `claude-memory gc`.",
                text::count(unloaded, "entry")
            );
            change_lines(summary).into_iter().chain((unloaded > 0).then(|| paint(WARNING, warning))).collect()
        })
    }
}
