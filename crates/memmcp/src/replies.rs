//! Words the tools' results for an agent, in few tokens.

use memapi::{Error, Expansion, Hit, Remembered, Results, SessionView, Sessions, Summary};
use memcore::session::escape_frames;
use memcore::{Time, text};

pub const MAX_REPLY_CHARS: usize = 8_000;
/// Leaves room for the line that says that a list was cut.
const LIST_CHARS: usize = MAX_REPLY_CHARS - 200;
const HIT_CHARS: usize = 3_000;
const NEIGHBOUR_CHARS: usize = 400;
const LINE_CHARS: usize = 200;
const ENDING_CHARS: usize = 1_200;
const FILES_IN_LIST: usize = 3;
const FILES_OF_SESSION: usize = 15;

pub fn hits(results: &Results, all_projects: bool, now: Time) -> String {
    let line = |hit: &Hit| {
        let project = if all_projects { format!(", {}", hit.project.display()) } else { String::new() };
        let session = hit.session().map(|session| format!("\n  in {session}")).unwrap_or_default();
        format!("- (id {}, {}, {}{project}) {}{session}", hit.id, hit.source(), hit.age(now), hit.snippet)
    };
    let found = match (&results.suggestion, results.hits.is_empty() && !results.more) {
        (Some(suggestion), true) => escape_frames(&format!("Nothing found. Did you mean: {suggestion}")),
        (None, true) => "Nothing found. Try other words.".into(),
        (_, false) => list(
            results.hits.iter().map(line),
            results.more,
            "There are more hits: narrow the query or raise the limit.",
        ),
    };
    let spelling = results.suggestion.iter().filter(|_| !results.hits.is_empty());
    let spelling = spelling.map(|suggestion| format!("no hit has these words. Did you mean: {suggestion}"));
    with_notes(found, &Vec::from_iter(spelling.chain(results.warnings.iter().cloned())))
}

fn with_notes(reply: String, notes: &[String]) -> String {
    notes.iter().fold(reply, |reply, note| format!("{reply}\nNote: {}", escape_frames(&for_agent(note))))
}

pub fn sessions(found: &Sessions, all_projects: bool) -> String {
    let line = |session: &SessionView| {
        let project =
            if all_projects { format!("\n  In {}", session.project.display()) } else { String::new() };
        format!("- {}{project}", describe(session, FILES_IN_LIST))
    };
    if found.sessions.is_empty() && !found.more {
        return "No sessions found.".into();
    }
    list(
        found.sessions.iter().map(line),
        found.more,
        "There are older sessions: raise the limit, or set until.",
    )
}

fn describe(session: &SessionView, files: usize) -> String {
    let edited = session.first_files(files).map(|files| format!("\n  Edited {files}")).unwrap_or_default();
    let resume = session.resume.as_ref().map(|command| format!("\n  Resume: {command}")).unwrap_or_default();
    format!("(id {}, {}) {}{edited}{resume}", session.id.short(), session.when_and_where(), session.title)
}

/// Joins the first items that fit in a reply. Adds `if_cut` if that is not all, or there are `more`.
fn list(items: impl ExactSizeIterator<Item = String>, more: bool, if_cut: &str) -> String {
    let (count, mut chars) = (items.len(), 0);
    let fits = |item: &String| {
        chars += item.chars().count() + 1;
        chars <= LIST_CHARS
    };
    let mut lines: Vec<String> = items.map(|item| escape_frames(&item)).take_while(fits).collect();
    if more || lines.len() < count {
        lines.push(if_cut.into());
    }
    lines.join("\n")
}

pub fn expansion(expansion: &Expansion) -> String {
    let session = expansion.whole_session();
    let mut lines = Vec::from_iter(session.map(|session| describe(session, FILES_OF_SESSION)));
    for (at, turn) in expansion.turns.iter().enumerate() {
        if expansion.has_gap_before(at) {
            lines.push(format!("({} left out)", text::count(expansion.omitted, "request")));
        }
        let max_chars = match turn.author {
            _ if turn.id == expansion.id => HIT_CHARS,
            None if session.is_some() => ENDING_CHARS,
            _ => NEIGHBOUR_CHARS,
        };
        let text = text::shorten_middle(&turn.text, max_chars).replace('\n', "\n  ");
        lines.push(format!(
            "(id {}, {}, {}) {text}",
            turn.id,
            turn.source(),
            memcore::local_date(turn.timestamp)
        ));
    }
    escape_frames(&lines.join("\n"))
}

pub fn error(error: Error) -> String {
    match error {
        Error::InvalidTime { option, .. } => {
            format!("{option} must be a date such as 2026-03-04, or yesterday, last-week or last-3-months.")
        }
        other => for_agent(&other.to_string()),
    }
}

/// Rewords a message that names one of our commands, since an agent may have only the tools.
fn for_agent(message: &str) -> String {
    let finds_ids = |command: &str| ["show`", "search`"].iter().any(|name| command.starts_with(name));
    match message.split_once("`claude-memory ") {
        Some((cause, command)) if finds_ids(command) => format!("{cause}The `search` tool lists ids."),
        Some(_) => format!("{message} Only the user can run that, in a terminal."),
        None => message.to_owned(),
    }
}

pub fn remembered(Remembered { summary, similar, warnings }: &Remembered) -> String {
    let similar = similar.iter().map(|entry| {
        escape_frames(&format!(
            "\nsimilar, and kept (id {}) {}",
            entry.id,
            text::shorten(&entry.text, LINE_CHARS)
        ))
    });
    with_notes(change(summary) + &String::from_iter(similar), warnings)
}

pub fn change(summary: &Summary) -> String {
    if summary.lines.is_empty() {
        return "Nothing needed changing.".into();
    }
    let lines = summary.lines.iter().map(|line| {
        format!("{} (id {}) {}", line.verb.name(), line.id, text::shorten(&line.text, LINE_CHARS))
    });
    escape_frames(&lines.collect::<Vec<_>>().join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_is_sent_to_a_tool_or_to_the_user_and_never_to_a_terminal() {
        let unknown = Error::Refused("no such id. `claude-memory show` lists the ids.".into());
        assert_eq!(error(unknown), "no such id. The `search` tool lists ids.");
        let notes = ["it is damaged. Run `claude-memory index`.".into(), "it is late.".into()];
        assert_eq!(
            with_notes("Hits".into(), &notes),
            "Hits\nNote: it is damaged. Run `claude-memory index`. Only the user can run that, in a terminal.\nNote: it is late."
        );
    }
}
