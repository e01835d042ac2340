//! Behind `/remember` and `/forget`. The user's text arrives on standard input, where no shell sees it.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use memapi::{Lookup, Target};

use super::remember::Remember;
use super::{forget, show};
use crate::app::App;
use crate::output::printable;

const MAX_BYTES: u64 = 1 << 20;
/// The caller puts this after the text, to show that all of it arrived.
const LAST_LINE: &str = "(end of text)";

#[derive(Args)]
pub struct Slash {
    #[arg(value_enum)]
    command: Which,
    /// Instead of standard input
    text: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Which {
    Remember,
    Forget,
}

impl Slash {
    /// Errors are printed as the result, which is what Claude and the user are shown.
    pub fn run(self, app: &App) -> Result<()> {
        let result = self.text.map_or_else(read_input, Ok).and_then(|text| match self.command {
            Which::Remember => remember(app, text.trim()),
            Which::Forget => forget(app, text.trim()),
        });
        result.or_else(|error| {
            app.print(&error.to_string(), |error| vec![printable(&format!("Not done: {error}"))])
        })
    }
}

fn read_input() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "the text is over 1 MB. Put it in a file, and remember its path."
    );
    let text = String::from_utf8_lossy(&bytes);
    let cut =
        "only part of the text arrived. In a shell block, Claude Code cuts it at three backticks in a row.";
    Ok(text.trim_end().strip_suffix(LAST_LINE).context(cut)?.to_owned())
}

fn remember(app: &App, mut text: &str) -> Result<()> {
    let mut command = Remember::default();
    while let (flag @ ("--global" | "--pin"), rest) =
        text.split_once(char::is_whitespace).unwrap_or((text, ""))
    {
        command.pin |= flag == "--pin";
        command.global |= flag == "--global";
        text = rest.trim_start();
    }
    Remember { text: vec![text.to_owned()], ..command }.run(app)
}

/// Forgets the entry that has this id, or the only one with these words. Otherwise it lists the closest.
fn forget(app: &App, wanted: &str) -> Result<()> {
    let memory = app.memory()?;
    let (matches, closest) = match memory.look_up(wanted)? {
        Lookup::One(id) => return forget::forget(app, &memory, &Target::Entry(id)),
        Lookup::Unclear { matches, closest } => (matches, closest),
    };
    let heading = match matches {
        0 => "Nothing was forgotten: no entry has these words. The closest are:".into(),
        count => format!("Nothing was forgotten: {count} entries have these words. The closest are:"),
    };
    app.print(&closest, |entries| [heading].into_iter().chain(entries.iter().map(show::entry_line)).collect())
}
