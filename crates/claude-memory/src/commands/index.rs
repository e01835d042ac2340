use anyhow::Result;
use clap::Args;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use memcore::text::count;

use crate::app::App;
use crate::output::warn;

#[derive(Args)]
pub struct Index {
    /// Build the search index anew from state.db and the Markdown
    #[arg(long)]
    rebuild: bool,
}

impl Index {
    pub fn run(self, app: &App) -> Result<()> {
        // It draws on standard error, and only if that is a terminal.
        let bar = ProgressBar::new(0)
            .with_style(ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?);
        let indexed = app.memory()?.index(self.rebuild, |progress| {
            bar.set_message(if progress.bytes_read < progress.total_bytes {
                "Reading transcripts"
            } else {
                "Indexing"
            });
            bar.set_length(progress.total_bytes);
            bar.set_position(progress.bytes_read);
        });
        bar.finish_and_clear();
        let indexed = indexed?;
        indexed.warnings.iter().for_each(|warning| warn(warning));
        app.print(&indexed, |indexed| {
            vec![format!(
                "Read {} ({}). The index has {}, from {} and your memory files.",
                count(indexed.transcripts_read, "new or changed transcript"),
                HumanBytes(indexed.bytes_read),
                count(indexed.items as usize, "item"),
                count(indexed.sessions, "session"),
            )]
        })
    }
}
