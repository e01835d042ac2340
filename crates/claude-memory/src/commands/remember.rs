use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use memcore::memory::{Category, Scope};
use memworker::edit::{self, Note};

use crate::app::App;
use crate::output::change_lines;

const KINDS: [&str; 6] = ["feedback", "fact", "solution", "architecture", "project", "decision"];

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
    #[arg(long, value_parser = PossibleValuesParser::new(KINDS).try_map(|kind| serde_json::from_value::<Category>(kind.into())))]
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
        app.print(&edit::remember(&app.context()?, &app.project()?, note)?, change_lines)
    }
}
