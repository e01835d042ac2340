//! Divides a long conversation into what one call can take.

use memcore::Settings;
use memcore::transcript::Turn;
use memstore::db::Span;

use super::show;

/// The room that a turn's tags take.
const FRAMING_BYTES: usize = 24;

struct Measured {
    seq: u64,
    is_user: bool,
    size: usize,
}

/// Divides turns into spans of at most one chunk each, ending before a user's message where it can.
pub fn chunks(turns: &[Turn], settings: &Settings) -> Vec<Span> {
    let limit = settings.learning.chunk_bytes;
    let mut spans = Vec::new();
    let mut open = Vec::<Measured>::new();
    let mut bytes = 0;
    for turn in turns {
        let shown = show(turn, settings).unwrap_or_default();
        let size = if shown.is_empty() { 0 } else { shown.len() + FRAMING_BYTES };
        let is_user = turn.kind.is_user();
        while bytes + size > limit && !open.is_empty() {
            let exchange = open.iter().rposition(|earlier| earlier.is_user).filter(|&at| at > 0 && !is_user);
            let rest = open.split_off(exchange.unwrap_or(open.len()));
            spans.extend(span_of(&open));
            bytes = rest.iter().map(|earlier| earlier.size).sum();
            open = rest;
        }
        if size > limit {
            let part = |slice| Span { first: turn.seq, last: turn.seq, slice: Some(slice) };
            spans.extend(slices(&shown, limit).map(part));
        } else {
            open.push(Measured { seq: turn.seq, is_user, size });
            bytes += size;
        }
    }
    spans.extend(span_of(&open));
    spans
}

fn span_of(turns: &[Measured]) -> Option<Span> {
    Some(Span { first: turns.first()?.seq, last: turns.last()?.seq, slice: None })
}

/// Divides one long text into ranges of characters, each of at most `limit` bytes and ending between words
/// where it can.
fn slices(text: &str, limit: usize) -> impl Iterator<Item = (usize, usize)> {
    let (mut rest, mut start) = (text, 0);
    std::iter::from_fn(move || {
        let most = (0..=limit.min(rest.len())).rfind(|&at| rest.is_char_boundary(at)).filter(|&at| at > 0)?;
        let between_words = rest[..most].rfind([' ', '\n']).filter(|&at| at > most / 2 && most < rest.len());
        let (slice, after) = rest.split_at(between_words.unwrap_or(most));
        let range = (start, start + slice.chars().count());
        rest = after;
        start = range.1;
        Some(range)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_sliced_between_words_and_never_inside_a_character() {
        assert_eq!(slices("one two three", 9).collect::<Vec<_>>(), [(0, 7), (7, 13)]);
        assert_eq!(slices("日本語です", 7).collect::<Vec<_>>(), [(0, 2), (2, 4), (4, 5)]);
    }
}
