//! Words the tools' results for an agent, in few tokens.

use memapi::{Expansion, Hit, Results, Summary};
use memcore::session::escape_frames;
use memcore::{Time, text};

const HIT_CHARS: usize = 3_000;
const NEIGHBOUR_CHARS: usize = 400;
const LINE_CHARS: usize = 200;

pub fn hits(results: &Results, all_projects: bool, now: Time) -> String {
    let line = |hit: &Hit| {
        let project = if all_projects { format!(", {}", hit.project.display()) } else { String::new() };
        format!("- (id {}, {}, {}{project}) {}", hit.id, hit.source(), hit.age(now), hit.snippet)
    };
    let last = match (results.more, results.hits.is_empty()) {
        (true, _) => Some("There are more hits: narrow the query or raise the limit."),
        (false, true) => Some("Nothing found. Matching is by word, so try a synonym."),
        (false, false) => None,
    };
    escape_frames(
        &results.hits.iter().map(line).chain(last.map(str::to_owned)).collect::<Vec<_>>().join("\n"),
    )
}

pub fn expansion(expansion: &Expansion) -> String {
    let turn = |turn: &Hit| {
        let max_chars = if turn.id == expansion.id { HIT_CHARS } else { NEIGHBOUR_CHARS };
        let text = text::shorten_middle(&turn.text, max_chars).replace('\n', "\n  ");
        format!("(id {}, {}, {}) {text}", turn.id, turn.source(), memcore::local_date(turn.timestamp))
    };
    escape_frames(&expansion.turns.iter().map(turn).collect::<Vec<_>>().join("\n"))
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
