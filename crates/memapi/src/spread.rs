//! Chooses a page of hits that no single session fills.

use std::collections::HashMap;

use memcore::SessionId;
use memindex::{Item, Kind};

/// The evidence for a question is often all in one session, so that may take most of a small page.
const SHARE_OF_SMALL_PAGE: usize = 4;

pub(crate) struct Page<T> {
    pub hits: Vec<T>,
    pub more: bool,
    /// Counts the hits that would be on the page if their session had not had its share.
    pub passed_over: usize,
}

impl<T> Page<T> {
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page {
            hits: self.hits.into_iter().map(convert).collect(),
            more: self.more,
            passed_over: self.passed_over,
        }
    }
}

/// Returns the first `limit` hits that `fetch` gives. Those that a session has beyond half of the page give way
/// to later hits from elsewhere, if there are any. `fetch` takes a count, and a session to leave out.
pub(crate) fn page<T, E>(
    limit: usize,
    mut fetch: impl FnMut(usize, Option<&SessionId>) -> Result<Vec<T>, E>,
    item: fn(&T) -> &Item,
) -> Result<Page<T>, E> {
    let share = (limit / 2).max(SHARE_OF_SMALL_PAGE).min(limit.saturating_sub(1)).max(1);
    let mut hits = fetch(limit.saturating_add(1), None)?;
    let more = hits.len() > limit;
    hits.truncate(limit);
    let mut counts = Counts::default();
    let mut surplus: Vec<usize> = (0..hits.len()).filter(|&at| counts.add(item(&hits[at])) > share).collect();

    // The second search may score a little differently, so it only supplies the newcomers.
    let crowding = surplus.first().filter(|_| more).and_then(|&at| item(&hits[at]).session.clone());
    let others = crowding.map(|session| fetch(limit.saturating_mul(2), Some(&session))).transpose()?;
    let unseen =
        others.into_iter().flatten().filter(|hit| hits.iter().all(|shown| item(shown).id != item(hit).id));
    let numbered = unseen.map(|hit| (counts.add(item(&hit)), hit)).enumerate();
    let mut newcomers = Vec::from_iter(numbered.filter(|(_, (number, _))| *number <= share));
    // A session that is not on the page yet goes before one that is.
    newcomers.sort_by_key(|(_, (number, _))| *number > 1);
    newcomers.truncate(surplus.len());
    newcomers.sort_by_key(|(at, _)| *at);
    let passed_over = newcomers.len();
    surplus.drain(surplus.len() - passed_over..).rev().for_each(|at| drop(hits.remove(at)));
    hits.extend(newcomers.into_iter().map(|(_, (_, hit))| hit));
    Ok(Page { hits, more, passed_over })
}

#[derive(Default)]
struct Counts(HashMap<SessionId, usize>);

impl Counts {
    /// Returns how many hits the item's session has with this one. Memory and notes are no session's talk.
    fn add(&mut self, item: &Item) -> usize {
        let session = item.session.clone().filter(|_| matches!(item.kind, Kind::Message | Kind::Command));
        session.map_or(1, |session| *self.0.entry(session).and_modify(|count| *count += 1).or_insert(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each digit is a hit of that session, and `m` is an entry. Returns the page, `more` and `passed_over`.
    fn page_of(hits: &str, limit: usize) -> (String, bool, usize) {
        let hit = |(at, mark): (usize, char)| {
            let session = format!("0000000{mark}-0000-4000-8000-000000000000").parse().ok();
            Item { id: at.to_string(), text: mark.into(), kind: Kind::Message, session, ..Item::default() }
        };
        let fetch = |count, without: Option<&SessionId>| {
            let is_wanted = |item: &Item| without.is_none() || item.session.as_ref() != without;
            Ok::<_, ()>(hits.chars().enumerate().map(hit).filter(is_wanted).take(count).collect())
        };
        let page = page(limit, fetch, |item| item).unwrap();
        (page.hits.into_iter().map(|item| item.text).collect(), page.more, page.passed_over)
    }

    #[test]
    fn a_session_gives_way_to_others_however_far_down_they_are() {
        assert_eq!(page_of("111111111122222234", 10), ("1111122234".into(), true, 5));
        assert_eq!(page_of(&format!("{}2m", "1".repeat(900)), 10), ("111111112m".into(), true, 2));
        assert_eq!(page_of("1112", 2), ("12".into(), true, 1));
    }

    #[test]
    fn no_hit_is_lost_where_there_is_room_for_it() {
        assert_eq!(page_of("11111111", 6), ("111111".into(), true, 0));
        assert_eq!(page_of("1111112", usize::MAX), ("1111112".into(), false, 0));
        assert_eq!(page_of("mmmmm1", 4), ("mmmm".into(), true, 0));
        assert_eq!(page_of("12", 0), (String::new(), true, 0));
    }
}
