//! Goes from a message that matches a question to the words that answer it: the fix, and not the complaint.

use memcore::transcript::{Author, is_narration};
use memindex::{Hit, Item, Kind, Query, Reader, Result, Role};

use crate::cues;
use crate::intent::{is_plan, is_question};
use crate::statement::Statement;
use crate::words::Words;

/// Claude's last reply may be only a remark, with the answer just before it.
const LAST_REPLIES: usize = 3;
const MAX_REFUSALS: usize = 3;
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

    fn is_worth(&self, share: f32, other: &Self, query: &Query) -> bool {
        self.statement.worth(query) >= share * other.statement.worth(query)
    }
}

pub struct Answerer<'a> {
    pub reader: &'a Reader,
    pub query: &'a Query,
    pub max_tokens: usize,
    /// Whether the prompt asks what happened, and not how things are now.
    pub asks_for_history: bool,
}

impl Answerer<'_> {
    /// Chooses between `own`, the best that the hit itself states, and what Claude said in the end.
    pub fn answer(&self, hit: &Hit, own: Option<Statement>) -> Result<Option<Answer>> {
        let (item, query) = (&hit.item, self.query);
        let own = own.and_then(|own| Answer::stated_by(item, own, query));
        if item.kind != Kind::Message {
            return Ok(own);
        }
        let mut rest = self.reader.rest_of_exchange(hit, LAST_REPLIES)?;
        // What the user turned down is no answer, but Claude's next try may be.
        let mut refusals = 0;
        while let Some(refusal) =
            rest.response.take().filter(|next| Words::of(&next.item.text).starts_with(cues::REFUSES))
        {
            refusals += 1;
            rest = if refusals > MAX_REFUSALS {
                Default::default()
            } else {
                self.reader.rest_of_exchange(&refusal, LAST_REPLIES)?
            };
        }
        let is_refused = refusals > 0;
        let reply = self.last_reply(rest.replies).filter(|reply| !is_refused || reply.statement.explains);
        Ok(match (item.role, reply) {
            (Some(Role::User), Some(reply)) => self.to_user(item, own, reply, rest.has_work),
            (Some(Role::User), None) => own,
            (_, reply) if is_refused => reply,
            (_, reply) => {
                let is_better = |reply: &Answer| {
                    let is_weaker =
                        |own: &Answer| !own.statement.explains && reply.is_worth(REPLACES_FROM, own, query);
                    is_on_subject(&reply.statement, query) && own.as_ref().is_none_or(is_weaker)
                };
                reply.filter(is_better).or(own)
            }
        })
    }

    /// Chooses between the user's message and Claude's answer to it.
    fn to_user(&self, message: &Item, own: Option<Answer>, reply: Answer, has_work: bool) -> Option<Answer> {
        let query = self.query;
        let (words, is_plan) = (Words::of(&message.text), is_plan(&message.text));
        // Anything but a decision that Claude then worked on was a request or a report of a fault.
        let is_request = !is_plan
            && !words.has(cues::DECIDES)
            && (has_work || words.has(cues::COMPLAINS) || words.has(cues::MAY_COMPLAIN));
        let is_related = is_on_subject(&reply.statement, query);
        let Some(mut own) = own else {
            let answers = is_related
                || is_question(&message.text)
                || is_request && (has_work || reply.statement.explains);
            return answers.then_some(reply);
        };
        let is_report = !is_plan && message.text.len() > MAX_REMARK_BYTES;
        let replaces = match is_request || is_report {
            true => {
                is_request && (reply.statement.explains || has_work && self.asks_for_history)
                    || is_related && reply.is_worth(REPLACES_FROM / 2.0, &own, query)
            }
            false => is_related && !own.statement.explains && reply.is_worth(REPLACES_FROM, &own, query),
        };
        if replaces {
            return Some(reply);
        }
        if is_related || has_work {
            own.statement.solution.get_or_insert(format!("Claude then reported: {}", reply.statement.text));
        }
        Some(own)
    }

    /// An earlier reply counts only if it explains something. Otherwise it is narration, in whatever language.
    fn last_reply(&self, replies: Vec<Item>) -> Option<Answer> {
        let query = self.query;
        let stated = |(at, item): (usize, Item)| {
            let statement = Statement::best(query, &item.text, self.max_tokens, true)?;
            let says_something =
                Words::of(&statement.text).count() >= LEAST_WORDS && (at == 0 || statement.explains);
            says_something.then_some(Answer { item, statement })
        };
        let replies = Vec::from_iter(replies.into_iter().filter(|reply| !is_narration(&reply.text)));
        let answers = replies.into_iter().enumerate().rev().filter_map(stated);
        answers.max_by(|one, other| one.statement.worth(query).total_cmp(&other.statement.worth(query)))
    }
}

fn is_on_subject(statement: &Statement, query: &Query) -> bool {
    statement.is_confirmed || query.coverage(statement.terms) >= LEAST_COVERAGE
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
