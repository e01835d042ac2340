//! Behind `/remember` and `/forget`. The user's text arrives on standard input, where no shell sees it.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use memapi::{EntryView, Target};
use memcore::memory::{Scope, decisions};
use memcore::text;

use super::remember::Remember;
use super::{forget, show};
use crate::app::App;
use crate::output::printable;

const MAX_BYTES: u64 = 1 << 20;
/// The caller puts this after the text, to show that all of it arrived.
const LAST_LINE: &str = "(end of text)";
const MAX_CANDIDATES: usize = 15;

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
    let words = text::words(wanted);
    ensure!(!words.is_empty(), "say what to forget: an entry's id, or some of its words.");
    let (context, project) = (app.context()?, app.project()?);
    let mut entries = Vec::new();
    for scope in Scope::ALL {
        entries.extend(memapi::index_view(&context, &project, scope)?.entries);
    }
    // The id may be one that version 0.1.0 gave. Only a whole one counts, since words can look like its start.
    let known = memapi::why(&context, &project, wanted).ok().filter(|entry| entry.id.len() == wanted.len());
    let wanted = known.as_ref().map_or(wanted, |entry| &entry.id);
    entries.retain(|entry| entry.id == wanted || !decisions::is_pointer(&entry.text));
    ensure!(!entries.is_empty(), "memory has no entries.");
    let is_match = |entry: &&EntryView| {
        entry.id == wanted || text::words(&entry.text).windows(words.len()).any(|run| run == words)
    };
    let mut ids: Vec<String> = entries.iter().filter(is_match).map(|entry| entry.id.clone()).collect();
    ids.sort();
    ids.dedup();
    if let [id] = &ids[..] {
        return forget::forget(app, &context, &project, &Target::Entry(id.clone()));
    }
    let shared =
        |entry: &EntryView| text::words(&entry.text).iter().filter(|word| words.contains(word)).count();
    entries.sort_by_cached_key(|entry| std::cmp::Reverse(shared(entry)));
    let heading = match ids.len() {
        0 => "Nothing was forgotten: no entry has these words. The closest are:".into(),
        count => format!("Nothing was forgotten: {count} entries have these words. The closest are:"),
    };
    entries.truncate(MAX_CANDIDATES);
    app.print(&entries, |entries| [heading].into_iter().chain(entries.iter().map(show::entry_line)).collect())
}
