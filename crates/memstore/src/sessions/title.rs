//! Chooses a session's title: the client's own, else a plan's heading, else the first request.

use memcore::transcript::{Author, Kind, Turn, paste};
use memcore::{SessionId, text};

use crate::{Context, Result};

const TITLE_CHARS: usize = 80;
/// A request is looked for among this many of the first messages.
const OPENING_MESSAGES: usize = 8;
/// Only this much of each end of a request is read.
const REQUEST_END_BYTES: usize = 4_000;
/// These headings could stand over any plan.
const PLAN_LABELS: [&str; 6] = ["plan", "implementation plan", "context", "summary", "overview", "goal"];
/// A message with no other words but stop words does not say what a session is about.
const FILLERS: &str = "ahead back carry claude continue going good go hello hey hi keep left let morning next ok okay \
    pick please private proceed redacted resume retry s sure thank thanks try yeah yep yes";

/// Returns one short, redacted line. `None` if nothing that was said in the session is stored.
pub fn title(context: &Context, session: &SessionId) -> Result<Option<String>> {
    let mut opening = context.store.first_requests(session, OPENING_MESSAGES)?;
    // A skill that comes first was the user's slash command. A later one may be Claude's choice.
    let first = opening.first().map(|turn| turn.seq);
    opening.retain(|turn| turn.kind == Kind::Prompt || Some(turn.seq) == first);
    if opening.is_empty() {
        opening.extend(context.store.first_and_last_message(session)?.map(|(_, [first, _])| first));
    }
    Ok(choose(&context.store.titles(session)?, &opening))
}

fn choose(titles: &[Turn], opening: &[Turn]) -> Option<String> {
    // See `Kind::Title` for what each author stands for.
    let by = |author| titles.iter().filter(move |title| title.author == author);
    let named =
        || by(Author::Typed).next_back().or(by(Author::Machine).next_back()).map(|title| title.text.clone());
    let planned = || {
        let approved = opening.iter().filter_map(|turn| Some((turn.seq, approved_plan(turn)?)));
        let plans = approved.chain(by(Author::Pasted).map(|plan| (plan.seq, plan.text.as_str())));
        plans
            .filter_map(|(seq, plan)| Some((seq, plan_heading(plan)?)))
            .min_by_key(|(seq, _)| *seq)
            .map(|(_, heading)| heading)
    };
    let asked = || opening.iter().map(words_of).find(|words| has_subject(words));
    let title = named().or_else(planned).or_else(asked).or_else(|| opening.first().map(words_of))?;
    Some(shorten(&title)).filter(|title| !title.is_empty())
}

fn approved_plan(turn: &Turn) -> Option<&str> {
    paste::pieces(&turn.text).into_iter().find_map(
        |(paste::Piece::Typed(text) | paste::Piece::Pasted(text))| {
            text.trim_start().strip_prefix(paste::APPROVED_PLAN)
        },
    )
}

/// Returns the first line of a plan that is more than a label, without its marks.
pub(crate) fn plan_heading(plan: &str) -> Option<String> {
    let is_label =
        |words: &str| PLAN_LABELS.contains(&words.trim_matches([' ', '*', ':']).to_lowercase().as_str());
    let lines = plan.lines().map(|line| line.trim().trim_start_matches('#').trim_matches([' ', '*']));
    let line = lines.filter(|line| !is_label(line)).find(|line| line.contains(char::is_alphanumeric))?;
    let labelled = line.split_once(':').filter(|(label, _)| is_label(label));
    Some(labelled.map_or(line, |(_, rest)| rest.trim_start_matches([' ', '*'])).to_owned())
}

/// Returns what the user typed. A paste counts only if the words around it say nothing.
fn words_of(turn: &Turn) -> String {
    if turn.kind == Kind::Skill {
        return format!("/{}", turn.text);
    }
    let typed = paste::map_pasted(&turn.text, |_| String::new());
    let words = if has_subject(&typed) { typed } else { paste::map_pasted(&turn.text, str::to_owned) };
    text::head_and_tail(words.trim_start_matches(['#', '>', ' ']), REQUEST_END_BYTES).into_owned()
}

fn has_subject(request: &str) -> bool {
    text::words(&text::head_and_tail(request, REQUEST_END_BYTES)).iter().any(|word| {
        !text::is_stop_word(word)
            && !FILLERS.split(' ').any(|filler| filler == word)
            && word.parse::<u8>().is_err()
    })
}

/// Makes one line, and cuts it after a whole word if that loses little.
fn shorten(title: &str) -> String {
    let line = text::one_line(title);
    let short = text::shorten(&line, TITLE_CHARS);
    match short.rsplit_once(' ').filter(|(kept, _)| short != line && kept.len() > short.len() * 3 / 4) {
        Some((kept, _)) => format!("{kept}…"),
        None => short,
    }
}

#[cfg(test)]
mod tests {
    use paste::APPROVED_PLAN;

    use super::*;

    fn turn(seq: u64, kind: Kind, author: Author, text: &str) -> Turn {
        let (uuid, detail) = (String::new(), String::new());
        Turn { seq, line: seq, uuid, part: 0, timestamp: None, kind, author, text: text.into(), detail }
    }

    fn of_requests(requests: &[&str]) -> String {
        let prompt = |(seq, text): (u64, &&str)| turn(seq, Kind::Prompt, Author::Typed, text);
        choose(&[], &Vec::from_iter((1..).zip(requests).map(prompt))).unwrap()
    }

    #[test]
    fn the_users_name_comes_before_the_clients_and_that_before_a_plan() {
        let request = [turn(1, Kind::Prompt, Author::Typed, "the cart is slow")];
        let titles = [
            turn(1, Kind::Title, Author::Typed, "old name"),
            turn(2, Kind::Title, Author::Typed, "cart work"),
            turn(3, Kind::Title, Author::Machine, "Speed up the cart"),
            turn(4, Kind::Title, Author::Pasted, "# Cache prices\n\nFirst…"),
            turn(5, Kind::Title, Author::Pasted, "# Another plan"),
        ];
        let chosen = [0, 2, 3, 5].map(|from| choose(&titles[from..], &request).unwrap());
        assert_eq!(chosen, ["cart work", "Speed up the cart", "Cache prices", "the cart is slow"]);
        assert_eq!(choose(&[], &[]), None);
    }

    #[test]
    fn a_plan_is_named_by_its_first_line_that_is_no_label() {
        for plan in [
            "# Plan: Cache prices\n\n## Context",
            "# Implementation Plan : Cache prices",
            "# Plan\n\n## Context\n\nCache prices",
            "---\n**Goal:** Cache prices",
        ] {
            assert_eq!(of_requests(&[&paste::wrap(&format!("{APPROVED_PLAN}\n\n{plan}"))]), "Cache prices");
        }
        assert_eq!(of_requests(&["Implement the following plan: # Fix: slow cart"]), "Fix: slow cart");
    }

    #[test]
    fn a_request_with_no_subject_gives_way_to_the_next() {
        assert_eq!(of_requests(&["continue", "Yes, let's do it!", "2", "fix the\ncart"]), "fix the cart");
        assert_eq!(of_requests(&["hi", "修复购物车"]), "修复购物车");
        assert_eq!(of_requests(&["go on", "thanks"]), "go on");
    }

    #[test]
    fn a_paste_counts_only_if_the_typed_words_say_nothing() {
        let log = paste::wrap("error: no such table");
        assert_eq!(of_requests(&[&format!("{log} fix the migration")]), "fix the migration");
        assert_eq!(of_requests(&[&format!("why? {log}")]), "why? error: no such table");
    }

    #[test]
    fn a_long_title_is_cut_after_a_word() {
        assert_eq!(of_requests(&[&"checkout ".repeat(20)]), format!("{}checkout…", "checkout ".repeat(7)));
        assert_eq!(of_requests(&[&"车".repeat(200)]).chars().count(), TITLE_CHARS);
    }
}
