//! Divides a long conversation into what one call can take.

use memcore::Settings;
use memcore::transcript::Turn;

use super::show;
use crate::store::Span;

/// Allows for each turn's tags.
const FRAMING_BYTES: usize = 24;

/// Divides turns into spans of at most one chunk each, ending before a user's message where it can.
pub(crate) fn chunks(turns: &[Turn], settings: &Settings) -> Vec<Span> {
    let limit = settings.learning.chunk_bytes;
    let whole = |turns: &[(u64, bool, usize)]| {
        Some(Span { first: turns.first()?.0, last: turns.last()?.0, slice: None })
    };
    let mut spans = Vec::new();
    let mut open = Vec::<(u64, bool, usize)>::new();
    let mut bytes = 0;
    for turn in turns {
        let shown = show(turn, settings).unwrap_or_default();
        let size = if shown.is_empty() { 0 } else { shown.len() + FRAMING_BYTES };
        while bytes + size > limit && !open.is_empty() {
            let exchange = open
                .iter()
                .rposition(|&(_, is_user, _)| is_user)
                .filter(|&at| at > 0 && !turn.kind.is_user());
            let rest = open.split_off(exchange.unwrap_or(open.len()));
            spans.extend(whole(&open));
            bytes = rest.iter().map(|(_, _, size)| size).sum();
            open = rest;
        }
        if size > limit {
            spans.extend(slices(&shown, limit).map(|slice| Span {
                first: turn.seq,
                last: turn.seq,
                slice: Some(slice),
            }));
        } else {
            open.push((turn.seq, turn.kind.is_user(), size));
            bytes += size;
        }
    }
    spans.extend(whole(&open));
    spans
}

/// Ranges of characters, each of at most `limit` bytes and ending between words where it can.
fn slices(text: &str, limit: usize) -> impl Iterator<Item = (usize, usize)> {
    let (mut rest, mut start) = (text, 0);
    std::iter::from_fn(move || {
        let most = (0..=limit.min(rest.len())).rfind(|&at| rest.is_char_boundary(at)).filter(|&at| at > 0)?;
        let between_words = rest[..most].rfind([' ', '\n']).filter(|&at| at > most / 2 && most < rest.len());
        let (slice, after) = rest.split_at(between_words.unwrap_or(most));
        let range = (start, start + slice.chars().count());
        (rest, start) = (after, range.1);
        Some(range)
    })
}
