//! Cuts an item into the chunks that are embedded. One vector cannot hold all the subjects of a long message.

use memcore::text;

use crate::{Item, Kind};

const CHUNK_CHARS: usize = 700;
/// The rest of a longer item is found by its words only.
const MAX_CHUNKS: usize = 16;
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
    pub fn chunks(&self) -> Vec<String> {
        let whole = self.whole_text();
        let prose = without_code_blocks(&whole);
        let (mut chunks, mut length) = (vec![String::new()], 0);
        for piece in pieces(if prose.trim().is_empty() { &whole } else { &prose }) {
            let chars = piece.chars().count();
            if length > 0 && length + chars > CHUNK_CHARS {
                if chunks.len() == MAX_CHUNKS {
                    break;
                }
                chunks.push(String::new());
                length = 0;
            }
            length += chars;
            chunks.last_mut().into_iter().for_each(|chunk| chunk.push_str(piece));
        }
        chunks
    }
}

/// The models were trained on prose, and code is found by its words.
fn without_code_blocks(text: &str) -> String {
    let mut is_code = false;
    let is_prose = |line: &&str| {
        let is_fence = line.trim_start().starts_with("```")
            && line.trim().trim_start_matches('`').matches('`').count() == 0;
        is_code ^= is_fence;
        !is_code && !is_fence
    };
    text.split_inclusive('\n').filter(is_prose).collect()
}

/// Splits a text into paragraphs, a long paragraph into sentences, and a long sentence anywhere.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let is_long = |text: &str| text.chars().nth(CHUNK_CHARS).is_some();
    let paragraphs = text.split_inclusive("\n\n").filter(|paragraph| !paragraph.trim().is_empty());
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
        Item { text: text.into(), ..Item::default() }.chunks()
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
    fn an_endless_text_is_cut_off() {
        assert_eq!(chunks(&"語".repeat(100_000)), vec!["語".repeat(CHUNK_CHARS); MAX_CHUNKS]);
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
