//! Runs `/remember`, `/forget` and `/recall`. The user's text arrives on standard input, where no shell sees it.

use std::io::Read;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, FromArgMatches};
use memapi::{Lookup, Recalled, Target};

use super::{expand, forget, remember, search, sessions, show};
use crate::app::App;
use crate::cli::{Remember, SlashCommand};
use crate::output::{printable, runnable};

const MAX_LISTED: usize = 15;
const MAX_BYTES: u64 = 1 << 20;
/// The caller puts this after the text, to show that all of it arrived.
const LAST_LINE: &str = "(end of text)";

/// Prints an error as the result, since only that is shown to Claude and the user.
pub fn run(app: &App, command: SlashCommand, text: Option<String>) -> Result<()> {
    let result = text.map_or_else(read_input, Ok).and_then(|text| match command {
        SlashCommand::Remember => remember::run(app, with_options(text.trim())?),
        SlashCommand::Forget => forget(app, text.trim()),
        SlashCommand::Recall => recall(app, text.trim()),
    });
    result.or_else(|error| app.print(error.to_string(), [printable(runnable(format!("Not done: {error}")))]))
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

/// Reads the options that come before the text. The text itself may have any quotes.
fn with_options(mut text: &str) -> Result<Remember> {
    let mut words = vec!["remember"];
    loop {
        let (option, rest) = first_word(text);
        text = if ["--global", "--pin", "--block"].contains(&option) {
            words.push(option);
            rest
        } else if option.starts_with("--before") || option.starts_with("--unless-") {
            let (value, rest) = first_word(rest);
            words.extend([option, value]);
            rest
        } else {
            break;
        };
    }
    let command = Remember::augment_args(clap::Command::new("remember"));
    let matches = command.try_get_matches_from([words, vec!["--", text]].concat()).map_err(|error| {
        anyhow!("{}. Write it as in: /remember --before 'npm install' Use pnpm.", error.kind())
    })?;
    Ok(Remember::from_arg_matches(&matches)?)
}

/// Splits off the first word, or the first words if they are in quotes.
fn first_word(text: &str) -> (&str, &str) {
    let quotes = [('\'', '\''), ('"', '"'), ('`', '`'), ('‘', '’'), ('“', '”')];
    let quoted = quotes.into_iter().find_map(|(open, close)| text.strip_prefix(open)?.split_once(close));
    let (word, rest) = quoted.or_else(|| text.split_once(char::is_whitespace)).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Forgets the entry that has this id, or the only one with these words. Otherwise it lists those that match.
fn forget(app: &App, wanted: &str) -> Result<()> {
    let memory = app.memory()?;
    let (cause, entries) = match memory.look_up(wanted)? {
        Lookup::One(id) => return forget::forget(app, &memory, &Target::Entry(id)),
        Lookup::Several(entries) => (format!("{} entries have these words", entries.len()), entries),
        Lookup::Similar(entries) if entries.is_empty() => ("no entry has these words".into(), entries),
        Lookup::Similar(entries) => ("no entry has exactly these words".into(), entries),
    };
    let (listed, rest) = entries.split_at(entries.len().min(MAX_LISTED));
    let next_step =
        if listed.is_empty() { "Try other words." } else { "To forget one of these, type /forget ID:" };
    let mut lines = vec![format!("Nothing was forgotten: {cause}. {next_step}")];
    lines.extend(listed.iter().map(show::entry_line));
    lines.extend((!rest.is_empty()).then(|| format!("  … and {} more. Give more words.", rest.len())));
    app.print(listed, lines)
}

fn recall(app: &App, text: &str) -> Result<()> {
    let (option, rest) = first_word(text);
    let (all, text) = if option == "--all" { (true, rest) } else { (false, text) };
    let noting = |lines, warnings: &[String]| {
        [lines, warnings.iter().map(runnable).map(printable).collect::<Vec<_>>()].concat()
    };
    match app.memory()?.recall(text, all)? {
        Recalled::Sessions(found) => app.print(&found, noting(sessions::lines(&found, all), &found.warnings)),
        Recalled::Expansion(expansion) => app.print(&expansion, expand::lines(&expansion)),
        Recalled::Hits(found) => {
            app.print(&found, noting(search::lines(&found, all, app.environment.now()), &found.warnings))
        }
    }
}
