//! Finds where a quotation stands in a conversation, and what was said around it.

use itertools::Itertools;
use memcore::transcript::{Author, Kind, Turn, paste};

use super::{Conversation, Passage, Quotation, escape_tags};
use crate::evidence::Evidence;

/// A phrase that is said more often than this is looked at only in its latest places.
const MAX_PLACES: usize = 8;
/// What a "yes" can be taken to agree to, counted back from the end of Claude's message.
const QUESTION_CHARS: usize = 600;

impl Conversation {
    /// Finds the turns that have a quotation. Those that the user typed come first, and then the latest.
    pub(crate) fn find(&self, quotation: &str) -> impl Iterator<Item = (&Turn, Evidence)> + use<'_> {
        let quotation = Quotation::new(quotation);
        let places = (0..self.passages.len()).rev().filter_map(|at| self.source(at, &quotation));
        places.take(MAX_PLACES).sorted_by_key(|(_, evidence)| !evidence.is_typed)
    }

    fn source(&self, at: usize, quotation: &Quotation) -> Option<(&Turn, Evidence)> {
        let Passage { turn, shown, .. } = &self.passages[at];
        let is_users = turn.kind.is_user();
        let find = |text: &str, margin| {
            let whole = || (is_users && quotation.is_all_of(text)).then(|| text.to_owned());
            quotation.sentences_in(text, margin).or_else(whole)
        };
        let in_message = find(shown, 1)?;
        let typed = (turn.author == Author::Typed).then(|| escape_tags(&paste::typed(&turn.text).join("\n")));
        let typed = typed.unwrap_or_default();
        let in_typed = find(&typed, 1);

        let is_user = |passage: &Passage| passage.turn.kind.is_user();
        let start = self.passages[..at].iter().rposition(is_user);
        let end = (at + 1..self.passages.len()).find(|&next| is_user(&self.passages[next]));
        let before = if is_users { &self.passages[start.map_or(0, |start| start + 1)..at] } else { &[] };
        let last_reply = before.iter().rfind(|passage| passage.turn.kind == Kind::Reply);
        // An answer to a question or a refusal means nothing without what it responds to.
        let occasion = if turn.kind == Kind::Prompt || in_typed.is_some() { "" } else { &turn.detail };
        let evidence = Evidence {
            quoted: find(&typed, 0).or_else(|| find(shown, 0))?,
            is_typed: in_typed.is_some(),
            message: if in_typed.is_some() { typed } else { shown.clone() },
            sentences: format!("{occasion}\n{}", in_typed.unwrap_or(in_message)).trim_start().to_owned(),
            answered: format!("{}\n{}", text_of(before), turn.detail),
            question: match turn.kind {
                Kind::Answer => turn.detail.clone(),
                _ => last_reply.map(|reply| last_paragraph(&reply.shown)).unwrap_or_default(),
            },
            exchange: text_of(&self.passages[start.unwrap_or(0)..end.unwrap_or(self.passages.len())]),
        };
        Some((turn, evidence))
    }
}

fn text_of(passages: &[Passage]) -> String {
    passages
        .iter()
        .flat_map(|passage| [&passage.shown, "\n", &passage.turn.detail, "\n", &passage.earlier])
        .collect()
}

/// Returns the last paragraph of some length, since "Shall I?" alone on its line asks about the one before
/// it.
fn last_paragraph(reply: &str) -> String {
    let reply = reply.trim_end();
    let earliest = reply.char_indices().rev().nth(QUESTION_CHARS).map_or(0, |(at, _)| at);
    let starts = reply[earliest..].rmatch_indices("\n\n").map(|(at, _)| earliest + at);
    let says_enough = |&start: &usize| memcore::text::words(&reply[start..]).len() >= 8;
    reply[starts.into_iter().find(says_enough).unwrap_or(earliest)..].to_owned()
}
