//! Reads what followed a message in its session, until the user spoke again.

use tantivy::DocId;

use crate::schema::label;
use crate::{Hit, Item, Kind, Reader, Result};

#[derive(Default)]
pub struct RestOfExchange {
    /// Claude's last replies, the latest first.
    pub replies: Vec<Item>,
    /// Whether Claude ran a command or edited a file before the last of them.
    pub has_work: bool,
    /// What the user said next. It has no score and no terms.
    pub response: Option<Hit>,
}

impl Reader {
    pub fn rest_of_exchange(&self, message: &Hit, max_replies: usize) -> Result<RestOfExchange> {
        let Some(session) = &message.item.session else { return Ok(RestOfExchange::default()) };
        let in_order = |(at, document): (usize, DocId)| (self.segments[at].time(document), at, document);
        let attributes = |&(_, at, turn): &(i64, usize, DocId)| self.segments[at].attributes(turn);
        let read = |&(_, at, turn): &(i64, usize, DocId)| self.guard.check(self.segments[at].item(turn));
        let mut later = Vec::new();
        for (at, segment) in self.segments.iter().enumerate() {
            let turns = self.guard.check(segment.labelled(&label::source(session.as_str())))?.into_iter();
            later.extend(
                turns.filter(|&turn| !segment.reader.is_deleted(turn)).map(|turn| in_order((at, turn))),
            );
        }
        later.retain(|&turn| turn > in_order(message.place));
        later.sort_unstable();
        let messages =
            Vec::from_iter(later.iter().copied().filter(|turn| attributes(turn).kind == Kind::Message));
        let (replies, rest) =
            messages.split_at(messages.iter().take_while(|turn| !attributes(turn).is_from_user).count());
        let is_work = |turn: &(i64, usize, DocId)| {
            attributes(turn).kind == Kind::Command && replies.last().is_some_and(|last| turn.0 <= last.0)
        };
        let as_hit = |turn: &(i64, usize, DocId)| {
            let (own_terms, adjacent_terms) = Default::default();
            read(turn).map(|item| Hit {
                item,
                score: 0.0,
                own_terms,
                adjacent_terms,
                logit: None,
                is_literal_match: false,
                chunk: None,
                place: (turn.1, turn.2),
            })
        };
        Ok(RestOfExchange {
            replies: replies.iter().rev().take(max_replies).map(read).collect::<Result<_>>()?,
            has_work: later.iter().any(is_work),
            response: rest.first().map(as_hit).transpose()?,
        })
    }
}
