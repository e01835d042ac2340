//! Divides a long conversation into what one call can take.

use memcore::Settings;
use memcore::transcript::Turn;
use memstore::db::Span;

use super::{error_of, show};

/// The room that a turn's tags take.
const FRAMING_BYTES: usize = 24;

/// Divides turns into spans of at most one chunk each, ending before a user's message where it can.
pub fn chunks(turns: &[Turn], settings: &Settings) -> Vec<Span> {
    let limit = settings.learning.chunk_bytes;
    let (mut spans, mut start) = (Vec::new(), 0);
    // `offsets[n]` is the size of all turns before the one at `n`.
    let mut offsets = vec![0];
    let span = |first: &Turn, last: &Turn, slice| Span { first: first.seq, last: last.seq, slice };
    for (at, turn) in turns.iter().enumerate() {
        let shown = show(turn, settings).unwrap_or_default();
        let size = if shown.is_empty() { 0 } else { shown.len() + error_of(turn).len() + FRAMING_BYTES };
        offsets.push(offsets[at] + size);
        while start < at && offsets[at + 1] - offsets[start] > limit {
            let end = (start + 1..=at).rfind(|&next| turns[next].kind.is_user()).unwrap_or(at);
            spans.push(span(&turns[start], &turns[end - 1], None));
            start = end;
        }
        if size > limit {
            spans.extend(slices(&shown, limit).map(|slice| span(turn, turn, Some(slice))));
            start = at + 1;
        }
    }
    spans.extend(turns.get(start).zip(turns.last()).map(|(first, last)| span(first, last, None)));
    spans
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
    use memcore::transcript::Kind::{Prompt, Reply};

    use super::*;

    #[test]
    fn a_span_ends_before_a_prompt_where_it_can_and_a_huge_turn_stands_alone() {
        let mut settings = Settings::default();
        settings.learning.chunk_bytes = 1_000;
        let sizes = [
            (Prompt, 200),
            (Reply, 200),
            (Prompt, 200),
            (Reply, 400),
            (Reply, 400),
            (Reply, 1_500),
            (Prompt, 9),
        ];
        let turns = sizes.into_iter().zip(1..).map(|((kind, size), seq)| crate::tests::turn(seq, kind, size));
        let spans = chunks(&turns.collect::<Vec<_>>(), &settings);
        assert_eq!(
            spans.iter().map(|span| (span.first, span.last, span.slice)).collect::<Vec<_>>(),
            [
                (1, 2, None),
                (3, 4, None),
                (5, 5, None),
                (6, 6, Some((0, 1_000))),
                (6, 6, Some((1_000, 1_500))),
                (7, 7, None)
            ]
        );
        assert_eq!(chunks(&[], &settings), []);
    }

    #[test]
    fn a_long_text_is_sliced_between_words_and_never_inside_a_character() {
        assert_eq!(slices("one two three", 9).collect::<Vec<_>>(), [(0, 7), (7, 13)]);
        assert_eq!(slices("日本語です", 7).collect::<Vec<_>>(), [(0, 2), (2, 4), (4, 5)]);
    }
}
