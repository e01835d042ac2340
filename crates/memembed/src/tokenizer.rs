//! Splits a text into the tokens of a model's vocabulary, by WordPiece or by SentencePiece's unigram method.
//!
//! The `tokenizers` crate builds its tables on every start, which takes as long as all the rest of a search, and
//! most of a second for the multilingual model. Here `convert` builds the trie once.

use unicode_categories::UnicodeCategories;
use unicode_normalization::UnicodeNormalization;
use yada::DoubleArray;

use crate::model_file::{Cause, ModelFile, TOKEN_SCORES, VOCABULARY};

/// WordPiece takes a longer word as unknown.
const MAX_WORD_CHARS: usize = 100;
/// Bounds the work on a long text. So many characters of usual text have more tokens than a model reads.
const MAX_CHARS: usize = 4_000;
/// Lower than the log probability of any token.
const UNKNOWN_SCORE: f32 = -100.0;

pub(crate) struct Tokenizer {
    vocabulary: DoubleArray<Vec<u8>>,
    /// Empty for WordPiece.
    scores: Vec<f32>,
    start: u32,
    end: u32,
    unknown: u32,
    max_tokens: usize,
}

pub(crate) struct Tokens {
    pub ids: Vec<u32>,
    /// How many of them belong to the first text of a pair.
    pub first_part: usize,
}

impl Tokenizer {
    pub fn load(file: &ModelFile, max_tokens: usize) -> Result<Self, Cause> {
        let (vocabulary, scores) =
            (DoubleArray::new(file.bytes(VOCABULARY)?.to_vec())?, file.vector(TOKEN_SCORES)?);
        let names = if scores.is_empty() { ["[CLS]", "[SEP]", "[UNK]"] } else { ["<s>", "</s>", "<unk>"] };
        let [Some(start), Some(end), Some(unknown)] = names.map(|name| vocabulary.exact_match_search(name))
        else {
            return Err("its vocabulary lacks a special token".into());
        };
        Ok(Self { vocabulary, scores, start, end, unknown, max_tokens })
    }

    pub fn single(&self, text: &str) -> Tokens {
        let mut ids = vec![self.start];
        self.append(text, &mut ids, self.max_tokens);
        Tokens { first_part: ids.len(), ids }
    }

    /// Gives the first text at most a quarter of the room.
    pub fn pair(&self, first: &str, second: &str) -> Tokens {
        let mut ids = vec![self.start];
        self.append(first, &mut ids, self.max_tokens / 4);
        let first_part = ids.len();
        self.append(second, &mut ids, self.max_tokens);
        Tokens { ids, first_part }
    }

    /// Appends a text's tokens and the one that ends it, up to `max_tokens` in all.
    fn append(&self, text: &str, ids: &mut Vec<u32>, max_tokens: usize) {
        let is_visible =
            |&letter: &char| letter.is_whitespace() || !letter.is_other() && letter != '\u{fffd}';
        let letters = text.chars().take(MAX_CHARS);
        if self.scores.is_empty() {
            bert_form(letters.filter(is_visible))
                .split_whitespace()
                .for_each(|word| self.word_pieces(word, ids));
        } else {
            let text: String =
                letters.map(|letter| if is_visible(&letter) { letter } else { ' ' }).nfkc().collect();
            text.split_whitespace().for_each(|word| self.likeliest_pieces(&format!("▁{word}"), ids));
        }
        ids.truncate(max_tokens - 1);
        ids.push(self.end);
    }

    /// Takes the longest piece each time. Those inside a word are marked `##`.
    fn word_pieces(&self, word: &str, ids: &mut Vec<u32>) {
        let (known, mut rest, mut mark) = (ids.len(), word.to_owned(), "");
        let is_too_long = word.chars().nth(MAX_WORD_CHARS).is_some();
        while rest.len() > mark.len() {
            let longest = self.vocabulary.common_prefix_search(&rest).last();
            let Some((id, length)) = longest.filter(|&(_, length)| length > mark.len() && !is_too_long)
            else {
                ids.truncate(known);
                return ids.push(self.unknown);
            };
            ids.push(id);
            mark = "##";
            rest.replace_range(..length, mark);
        }
    }

    /// Finds the pieces whose log probabilities have the greatest sum.
    fn likeliest_pieces(&self, word: &str, ids: &mut Vec<u32>) {
        // For each position: the best sum from there to the end, with its first piece and where that ends.
        let mut best = vec![(0.0, self.unknown, word.len()); word.len() + 1];
        for (at, letter) in word.char_indices().rev() {
            let rest = &word[at..];
            let pieces = self.vocabulary.common_prefix_search(&rest).filter(|&(id, _)| id > self.unknown);
            let scored = pieces.map(|(id, length)| (self.scores[id as usize], id, at + length));
            let unknown = (UNKNOWN_SCORE, self.unknown, at + letter.len_utf8());
            let sums = scored.chain([unknown]).map(|(score, id, end)| (score + best[end].0, id, end));
            best[at] = sums.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or(unknown);
        }
        let mut at = 0;
        while at < word.len() {
            let (_, id, end) = best[at];
            if id != self.unknown || ids.last() != Some(&id) {
                ids.push(id);
            }
            at = end;
        }
    }
}

/// Drops case and accents, and makes a word of each punctuation mark and each Chinese character.
fn bert_form(letters: impl Iterator<Item = char>) -> String {
    let mut form = String::new();
    for letter in letters.nfd().filter(|letter| !letter.is_mark_nonspacing()).flat_map(char::to_lowercase) {
        let is_chinese = matches!(letter, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}');
        if letter.is_ascii_punctuation() || letter.is_punctuation() || is_chinese {
            form.extend([' ', letter, ' ']);
        } else {
            form.push(letter);
        }
    }
    form
}

#[cfg(test)]
mod tests {
    use memcore::settings::EmbeddingModel;

    use super::*;
    use crate::Model;

    const TEXTS: [&str; 4] = [
        "Größe: naïve café, İstanbul!",
        "parseConfig(max_retries) [SEP] don't",
        "为什么换了数据库？ Почему Redis?",
        "a\u{200b}b\u{a0}c ✅ ﬁle",
    ];

    fn tokenizer(choice: EmbeddingModel, max_tokens: usize) -> Tokenizer {
        let model = Model::embedder(choice);
        let file = ModelFile::open(model, &model.path_in(&testkit::converted_models(choice))).unwrap();
        Tokenizer::load(&file, max_tokens).unwrap()
    }

    /// The expected ids in these tests are those that Hugging Face's `tokenizers` gives.
    fn ids(tokenizer: &Tokenizer, text: &str) -> String {
        Vec::from_iter(tokenizer.single(text).ids.iter().map(u32::to_string)).join(" ")
    }

    #[test]
    fn word_pieces_are_the_published_tokenizers() {
        let tokenizer = tokenizer(EmbeddingModel::English, 256);
        let expected = [
            "101 24665 2080 17499 1024 15743 7668 1010 9960 999 102",
            "101 11968 3366 8663 8873 2290 1006 4098 1035 2128 21011 1007 1031 19802 1033 2123 1005 1056 102",
            "101 100 100 100 100 100 100 100 100 1994 1194 14150 29752 15290 29745 29748 2417 2483 1029 102",
            "101 11113 1039 100 1984 2571 102",
        ];
        assert_eq!(TEXTS.map(|text| ids(&tokenizer, text)), expected);
        assert_eq!(ids(&tokenizer, &("x".repeat(101) + " y")), "101 100 1061 102");
        assert_eq!(ids(&tokenizer, ""), "101 102");
    }

    #[test]
    #[ignore = "downloads the multilingual model, which is 480 MB"]
    fn unigram_pieces_are_the_published_tokenizers() {
        let tokenizer = tokenizer(EmbeddingModel::Multilingual, 256);
        let expected = [
            "0 66461 12 24 9392 272 26216 4 10621 38 2",
            "0 366 184 11935 83671 132 24084 454 2264 10484 16 378 294 21290 268 2301 25 18 2",
            "0 6 23543 19543 274 143054 32 65095 6096 164 32 2",
            "0 10 876 501 6 142325 11435 2",
        ];
        assert_eq!(TEXTS.map(|text| ids(&tokenizer, text)), expected);
        assert_eq!(tokenizer.single("a </s> b").ids.iter().filter(|&&id| id == tokenizer.end).count(), 1);
    }

    #[test]
    fn a_long_question_leaves_room_for_the_passage() {
        let Tokens { ids, first_part } =
            tokenizer(EmbeddingModel::English, 16).pair(&"a ".repeat(99), &"b ".repeat(99));
        assert_eq!(
            (&ids[..5], first_part, &ids[14..]),
            (&[101, 1037, 1037, 102, 1038][..], 4, &[1038, 102][..])
        );
    }
}
