//! Cuts an item into the chunks that are embedded. One vector cannot hold all the subjects of a long message.

use memcore::text;

use crate::{Item, Kind};

const CHUNK_CHARS: usize = 700;
/// "Yes, go ahead" is close to every short query, and answers none.
const MIN_MESSAGE_BYTES: usize = 24;

impl Item {
    /// Identifies the text that is embedded, so that its vectors can follow it. It is 0 if none is.
    pub(crate) fn embedding_key(&self) -> u64 {
        let is_embedded = match self.kind {
            Kind::Command | Kind::Overview => false,
            Kind::Message => self.text.len() + self.detail.len() >= MIN_MESSAGE_BYTES,
            Kind::Memory | Kind::Journal | Kind::Session | Kind::Archive => true,
        };
        if is_embedded {
            u64::from_str_radix(&text::fingerprint(self.whole_text()), 16).unwrap_or(0)
        } else {
            0
        }
    }

    /// Returns the item's paragraphs, joined or cut to about `CHUNK_CHARS`. There is at least one.
    pub(crate) fn chunks(&self) -> Vec<Chunk> {
        let whole = self.whole_text();
        let (mut chunks, mut current, mut length) = (Vec::new(), Chunk::default(), 0);
        for (mut start, prose) in between_code_blocks(&whole) {
            for piece in pieces(prose) {
                let chars = piece.chars().count();
                let fits = length + chars <= CHUNK_CHARS;
                if !fits && !piece.trim().is_empty() {
                    chunks.push(std::mem::replace(&mut current, Chunk { start, prose: piece.into() }));
                    length = chars;
                } else if fits && (length > 0 || !piece.trim().is_empty()) {
                    current.prose += piece;
                    length += chars;
                }
                start += piece.len();
            }
        }
        chunks.push(current);
        chunks
    }
}

#[derive(Default)]
pub(crate) struct Chunk {
    /// Where it starts in the item's whole text. It reaches to the next chunk, so it has the code that follows it.
    pub start: usize,
    /// Its text without the code blocks. The models were trained on prose, and code is found by its words.
    pub prose: String,
}

/// Returns the parts of a text that are outside its fences, each with where it starts. A text of code alone is kept.
fn between_code_blocks(text: &str) -> Vec<(usize, &str)> {
    let (mut parts, mut prose_start, mut at) = (Vec::new(), Some(0), 0);
    for line in text.split_inclusive('\n') {
        let is_fence = line
            .trim_start()
            .strip_prefix("```")
            .is_some_and(|rest| !rest.trim_start_matches('`').contains('`'));
        match prose_start {
            Some(start) if is_fence => {
                parts.push((start, &text[start..at]));
                prose_start = None;
            }
            None if is_fence => prose_start = Some(at + line.len()),
            _ => {}
        }
        at += line.len();
    }
    parts.extend(prose_start.map(|start| (start, &text[start..])));
    if parts.iter().all(|(_, part)| part.trim().is_empty()) { vec![(0, text)] } else { parts }
}

/// Splits a text into paragraphs, a long paragraph into sentences, and a long sentence anywhere. Joined again,
/// the pieces are the whole text.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let is_long = |text: &str| text.chars().nth(CHUNK_CHARS).is_some();
    let paragraphs = text.split_inclusive("\n\n");
    let parts = paragraphs.flat_map(move |paragraph| {
        if is_long(paragraph) { text::sentences(paragraph).collect() } else { vec![paragraph] }
    });
    parts.flat_map(|part| {
        let mut chars = 0;
        part.split_inclusive(move |_| {
            chars += 1;
            chars % CHUNK_CHARS == 0
        })
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn chunks(text: &str) -> Vec<String> {
        Item { text: text.into(), ..Item::default() }.chunks().into_iter().map(|chunk| chunk.prose).collect()
    }

    #[test]
    fn paragraphs_stay_whole_where_they_fit() {
        let [short, long] = [10, 30].map(|sentences| "Twenty letters here. ".repeat(sentences) + "\n\n");
        assert_eq!(chunks(&[&*short, &short, &long, &short].concat()), [short.repeat(2), long, short]);
    }

    #[test]
    fn code_blocks_are_left_out_unless_there_is_nothing_else() {
        assert_eq!(chunks("Run:\r\n  ```sh\r\nmake\r\n  ```\r\nDone."), ["Run:\r\nDone."]);
        assert_eq!(chunks("```make``` builds it.\nThen test."), ["```make``` builds it.\nThen test."]);
        assert_eq!(chunks("```\nmake\n```"), ["```\nmake\n```"]);
    }

    #[test]
    fn a_chunk_starts_after_the_code_of_the_one_before() {
        let first = format!("{}\n```\nmake\n```\n", "語".repeat(CHUNK_CHARS + 1));
        let item = Item { text: first.clone() + &"a".repeat(CHUNK_CHARS), ..Item::default() };
        assert_eq!(
            Vec::from_iter(item.chunks().iter().map(|chunk| chunk.start)),
            [0, 3 * CHUNK_CHARS, first.len()]
        );
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn chunks_are_short_and_keep_all_prose(text in "([a-z é]{0,300}(\\. |\n|\n\n)?){0,12}") {
            let chunks = chunks(&text);
            prop_assert!(!chunks.is_empty() && chunks.iter().all(|chunk| chunk.chars().count() <= CHUNK_CHARS));
            let visible = |text: &str| text.replace(char::is_whitespace, "");
            prop_assert_eq!(visible(&chunks.concat()), visible(&text));
        }
    }
}
