//! Holds the wording and the colours that several commands share.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use memapi::{Line, Summary};
use memcore::memory::Scope;
use memcore::{Time, text};

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();
pub const MATCH: Style = AnsiColor::Cyan.on_default().bold();

const LINE_CHARS: usize = 160;
const LINES_PER_CHANGE: usize = 10;

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// Returns one of our messages with its commands as this user can type them. It is not for stored text.
pub fn runnable(message: impl Display) -> String {
    memcore::runnable(&message.to_string(), &std::env::vars_os().collect())
}

/// Returns a line that says what the user can do next.
pub fn hint(message: impl Display) -> String {
    paint(FAINT, runnable(message))
}

/// Returns a warning that is part of a command's result.
pub fn caution(message: impl Display) -> String {
    paint(WARNING, runnable(message))
}

/// Returns stored text without the characters that a terminal would obey or hide.
pub fn printable(text: impl Display) -> String {
    memcore::visible(&text.to_string()).replace('\r', "")
}

/// Returns a line of a two-column table. `value` must be printable.
pub fn row(name: &str, value: impl Display) -> String {
    format!("{} {value}", paint(STRONG, format!("{name:<12}")))
}

/// Prints a warning on standard error, where it cannot spoil JSON.
pub fn warn(message: impl Display) {
    let _ = writeln!(anstream::stderr(), "{}", caution(format!("claude-memory: {message}")));
}

/// Asks for one line. Returns `None` at the end of the input.
pub fn read_answer(question: &str) -> io::Result<Option<String>> {
    write!(io::stderr(), "{question} ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !answer.ends_with('\n') {
        writeln!(io::stderr())?;
    }
    Ok((!answer.is_empty()).then(|| answer.trim().to_owned()))
}

/// Tells whether the user answers yes.
pub fn ask(question: &str) -> io::Result<bool> {
    let answer = read_answer(&format!("{question} [y/N]"))?;
    Ok(matches!(answer.unwrap_or_default().to_lowercase().as_str(), "y" | "yes"))
}

/// Fails unless the user answers yes.
pub fn confirm(question: &str, otherwise: &str) -> anyhow::Result<()> {
    anyhow::ensure!(ask(question)?, "{otherwise}. Answer y, or add --yes.");
    Ok(())
}

pub fn local_time(time: Time) -> String {
    time.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M").to_string()
}

pub fn change_line(line: &Line) -> String {
    entry_row(&line.verb.name(), &line.id, &line.text, line.scope)
}

pub fn entry_row(label: &str, id: &str, text: &str, scope: Scope) -> String {
    let scope = if scope == Scope::Global { " (global)" } else { "" };
    let id = if id.is_empty() { String::new() } else { format!("{}  ", paint(FAINT, id)) };
    format!("{label:<9} {id}{}{scope}", text::short_line(text, LINE_CHARS)).trim_end().to_owned()
}

pub fn change_lines(summary: &Summary) -> Vec<String> {
    let lines: Vec<String> = summary.lines.iter().map(change_line).collect();
    if lines.is_empty() { vec!["Nothing needed changing.".into()] } else { lines }
}

/// Lists the first lines of a change, indented, with a tally in place of the rest.
pub fn first_change_lines(summary: &Summary) -> Vec<String> {
    let first = summary.lines.iter().take(LINES_PER_CHANGE).map(|line| format!("  {}", change_line(line)));
    let rest = (summary.lines.len() > LINES_PER_CHANGE)
        .then(|| paint(FAINT, format!("  … in all {}; --json lists them", summary.tally())));
    first.chain(rest).collect()
}
