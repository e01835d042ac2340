//! Goes from a message that matches a question to the words that answer it: the fix, and not the complaint.

use memcore::transcript::{Author, is_narration};
use memindex::{Hit, Item, Kind, Query, Reader, Result, Role};

use crate::cues::{self, Words};
use crate::intent::{is_plan, is_question};
use crate::statement::Statement;

/// Claude's last reply may be only a remark, with the answer just before it.
const LAST_REPLIES: usize = 3;
/// "Done." and "Noted, thanks." answer nothing.
const LEAST_WORDS: usize = 3;
/// A statement with less of the query than this is only the neighbour of a match.
const LEAST_COVERAGE: f32 = 0.15;
/// A reply takes the place of the message before it if it has this share of what that matched.
const REPLACES_FROM: f32 = 0.8;
/// Most of a longer message is a report that the user pasted, and what Claude made of it matters more.
const MAX_REMARK_BYTES: usize = 500;

pub struct Answer {
    pub item: Item,
    pub statement: Statement,
}

impl Answer {
    /// Takes what an item itself states as the answer, unless that is a complaint or beside the point.
    pub fn stated_by(item: &Item, statement: Statement, query: &Query) -> Option<Self> {
        let is_answer =
            item.kind == Kind::Memory || is_on_subject(&statement, query) && !is_complaint(item, &statement);
        is_answer.then(|| Self { item: item.clone(), statement })
    }

    /// Chooses between `own`, the best that the hit itself states, and what Claude said in the end.
    pub fn of(
        hit: &Hit,
        own: Option<Statement>,
        reader: &Reader,
        query: &Query,
        max_tokens: usize,
    ) -> Result<Option<Self>> {
        let item = &hit.item;
        let own = own.and_then(|own| Self::stated_by(item, own, query));
        let is_from_user = item.role == Some(Role::User);
        if item.kind != Kind::Message
            || !is_from_user && own.as_ref().is_some_and(|own| own.statement.explains)
        {
            return Ok(own);
        }
        let Some(reply) = Self::last_reply(hit, reader, query, max_tokens)? else { return Ok(own) };
        let words = Words::of(if is_from_user && !is_plan(&item.text) { &item.text } else { "" });
        let reports_fault =
            (words.has(cues::COMPLAINS) || words.has(cues::MAY_COMPLAIN)) && !words.has(cues::DECIDES);
        // These answer the message even in words of their own.
        if reports_fault && reply.statement.explains
            || is_from_user && own.is_none() && is_question(&item.text)
        {
            return Ok(Some(reply));
        }
        if !is_on_subject(&reply.statement, query) {
            return Ok(own);
        }
        let Some(mut own) = own else { return Ok(Some(reply)) };
        let is_report = words.count() > 0 && item.text.len() > MAX_REMARK_BYTES;
        let least = own.statement.worth(query) * if is_report { REPLACES_FROM / 2.0 } else { REPLACES_FROM };
        if (is_report || !own.statement.explains) && reply.statement.worth(query) >= least {
            return Ok(Some(reply));
        }
        if is_from_user {
            own.statement.solution.get_or_insert(format!("Claude then reported: {}", reply.statement.text));
        }
        Ok(Some(own))
    }

    fn last_reply(hit: &Hit, reader: &Reader, query: &Query, max_tokens: usize) -> Result<Option<Self>> {
        let stated = |item: Item| {
            let statement =
                Statement::best(query, &item.text, max_tokens, true).filter(|_| !is_narration(&item.text))?;
            (Words::of(&statement.text).count() >= LEAST_WORDS).then_some(Self { item, statement })
        };
        let replies = reader.last_replies(hit, LAST_REPLIES)?.into_iter().rev().filter_map(stated);
        Ok(replies.max_by(|one, other| one.statement.worth(query).total_cmp(&other.statement.worth(query))))
    }
}

fn is_on_subject(statement: &Statement, query: &Query) -> bool {
    query.coverage(statement.terms) >= LEAST_COVERAGE
}

/// Tells whether the user only asks for something or reports a fault. What they paste is such a report, unless it
/// is a plan or an option that Claude offered.
fn is_complaint(item: &Item, statement: &Statement) -> bool {
    let words = Words::of(&statement.text);
    let is_pasted = item.author == Some(Author::Pasted) && item.detail.is_empty();
    item.role == Some(Role::User)
        && !is_plan(&item.text)
        && !words.has(cues::DECIDES)
        && (is_pasted || words.has(cues::COMPLAINS))
}
