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
        Self::new(file.bytes(VOCABULARY)?.to_vec(), file.vector(TOKEN_SCORES)?, max_tokens)
    }

    fn new(vocabulary: Vec<u8>, scores: Vec<f32>, max_tokens: usize) -> Result<Self, Cause> {
        let vocabulary = DoubleArray::new(vocabulary)?;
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
        let letters = text.chars().take(MAX_CHARS).filter(is_visible);
        if self.scores.is_empty() {
            bert_form(letters).split_whitespace().for_each(|word| self.word_pieces(word, ids));
        } else {
            let text: String = letters.nfkc().collect();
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
