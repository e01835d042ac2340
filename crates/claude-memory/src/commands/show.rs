use anyhow::Result;
use clap::{Args, ValueEnum};
use memapi::{EntryView, FileView};
use memcore::memory::Scope;
use memcore::text;

use crate::app::App;
use crate::output::{FAINT, STRONG, WARNING, paint, printable};

#[derive(Args)]
pub struct Show {
    /// `all` is the project's and the global memory
    #[arg(value_enum, default_value_t = Which::All)]
    which: Which,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Which {
    Project,
    Global,
    Archive,
    All,
}

impl Show {
    pub fn run(self, app: &App) -> Result<()> {
        let scopes: &[Scope] = match self.which {
            Which::Project => &[Scope::Project],
            Which::Global => &[Scope::Global],
            Which::Archive | Which::All => &Scope::ALL,
        };
        let is_archive = self.which == Which::Archive;
        let mut shown = app.memory()?.show(scopes, is_archive)?;
        let listings: Vec<String> =
            shown.files.iter().map(|file| listing(file, is_archive).join("\n")).collect();
        app.print(&shown, |_| vec![listings.join("\n\n")])?;
        shown.errors.pop().map_or(Ok(()), |error| Err(error.into()))
    }
}

fn listing(file: &FileView, is_archive: bool) -> Vec<String> {
    let owner = if file.scope == Scope::Project { "Project" } else { "Global" };
    let title = paint(STRONG, format!("{owner} {}", if is_archive { "archive" } else { "memory" }));
    let count = text::count(file.entries.len(), "entry");
    let mut lines = vec![format!("{title} ({count}) {}", paint(FAINT, file.path.display()))];
    let mut previous: Option<&EntryView> = None;
    for entry in &file.entries {
        if !is_archive && !entry.loaded && previous.is_none_or(|previous| previous.loaded) {
            lines.push(paint(
                WARNING,
                "\nPast the load limits: Claude does not see what follows. Run `claude-memory gc`.",
            ));
        }
        let starts_section = previous.is_none_or(|previous| previous.section != entry.section);
        if starts_section && let Some(section) = &entry.section {
            lines.push(format!("\n{}", paint(STRONG, section)));
        }
        lines.push(entry_line(entry));
        previous = Some(entry);
    }
    lines
}

pub fn entry_line(entry: &EntryView) -> String {
    let text = printable(&entry.text).replace('\n', "\n           ");
    let stale = match entry.stale_paths.as_slice() {
        [] => String::new(),
        paths => format!(" {}", paint(WARNING, format!("[stale: {} left the repository]", paths.join(", ")))),
    };
    format!("  {}  {text}{stale}", paint(FAINT, &entry.id))
}
