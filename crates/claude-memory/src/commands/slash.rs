//! Runs `/remember` and `/forget`. The user's text arrives on standard input, where no shell sees it.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use memapi::{Lookup, Target};

use super::{forget, remember, show};
use crate::app::App;
use crate::cli::{Remember, SlashCommand};
use crate::output::printable;

const MAX_BYTES: u64 = 1 << 20;
/// The caller puts this after the text, to show that all of it arrived.
const LAST_LINE: &str = "(end of text)";

/// Prints an error as the result, since only that is shown to Claude and the user.
pub fn run(app: &App, command: SlashCommand, text: Option<String>) -> Result<()> {
    let result = text.map_or_else(read_input, Ok).and_then(|text| match command {
        SlashCommand::Remember => remember::run(app, with_flags(text.trim())),
        SlashCommand::Forget => forget(app, text.trim()),
    });
    result.or_else(|error| app.print(error.to_string(), [printable(format!("Not done: {error}"))]))
}

fn read_input() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    let fits = bytes.len() as u64 <= MAX_BYTES;
    ensure!(fits, "the text is over 1 MB. Put it in a file, and remember its path.");
    let text = String::from_utf8_lossy(&bytes);
    let cut =
        "only part of the text arrived. In a shell block, Claude Code cuts it at three backticks in a row.";
    Ok(text.trim_end().strip_suffix(LAST_LINE).context(cut)?.to_owned())
}

/// Reads the flags that come before the text.
fn with_flags(mut text: &str) -> Remember {
    let mut command = Remember::default();
    while let (flag @ ("--global" | "--pin"), rest) =
        text.split_once(char::is_whitespace).unwrap_or((text, ""))
    {
        command.pin |= flag == "--pin";
        command.global |= flag == "--global";
        text = rest.trim_start();
    }
    Remember { text: vec![text.to_owned()], ..command }
}

/// Forgets the entry that has this id, or the only one with these words. Otherwise it lists the closest.
fn forget(app: &App, wanted: &str) -> Result<()> {
    let memory = app.memory()?;
    let (matches, closest) = match memory.look_up(wanted)? {
        Lookup::One(id) => return forget::forget(app, &memory, &Target::Entry(id)),
        Lookup::Unclear { matches, closest } => (matches, closest),
    };
    let cause = if matches == 0 { "no entry has".into() } else { format!("{matches} entries have") };
    let heading = format!("Nothing was forgotten: {cause} these words. The closest are:");
    app.print(&closest, [heading].into_iter().chain(closest.iter().map(show::entry_line)))
}
