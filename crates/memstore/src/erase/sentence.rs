//! Splits a text into sentences and words, and keeps the place of each so that it can be erased.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use memcore::text;

pub(super) const MASK: &str = "[erased]";

/// Words that a rewording adds or drops freely, besides the stop words. Negations are compared by `Phrasing`.
const FILLERS: &str = "about all also always am any because been can claude do does each erased every had has have \
    here ill into its just let lets ll me mind must my never no not note noted now ok okay our please redacted \
    remember remembered s said should so sure their then there these they those understood us user ve were will \
    would yes you your";

pub(super) struct Sentence {
    /// From its first word to its last mark.
    pub span: Range<usize>,
    pub words: Vec<String>,
    pub places: Vec<Range<usize>>,
    /// The stems of its content words.
    pub stems: BTreeSet<String>,
    /// For each word, whether it and the one before have no space between them.
    pub is_joined: Vec<bool>,
}

/// Returns the sentences that have a word. A line's end is a sentence's end.
pub(super) fn sentences(text: &str) -> Vec<Sentence> {
    let mut end = 0;
    let sentence = |piece: &str| {
        end += piece.len();
        // A sentence that was erased took its full stop with it.
        let piece = piece.trim_start().trim_start_matches(MASK);
        let start = end - piece.len();
        Sentence::at(text, start..start + piece.trim_end().len())
    };
    text::sentences(text).filter_map(sentence).collect()
}

pub(super) fn words_of(text: &str) -> Vec<String> {
    sentences(text).into_iter().flat_map(|sentence| sentence.words).collect()
}

pub(super) fn stems_of(words: &[String]) -> BTreeSet<String> {
    words.iter().filter_map(|word| base_form(word)).collect()
}

/// Returns a word without its English inflection, or `None` for a word that a rewording may add or drop.
///
/// `text::stem` would join too much for a step that cannot be undone, such as `product` and `production`.
pub(super) fn base_form(word: &str) -> Option<String> {
    static WORDS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| FILLERS.split(' ').collect());
    let mut base = word;
    if word.bytes().all(|letter| letter.is_ascii_lowercase()) {
        let mut bases =
            ["ing", "ed", "es", "s", "e"].into_iter().filter_map(|ending| word.strip_suffix(ending));
        base = bases.find(|base| base.len() > 1).unwrap_or(word);
        // As in "running".
        if matches!(base.as_bytes(), [_, .., one, other] if one == other) {
            base = &base[..base.len() - 1];
        }
    }
    (!text::is_basic_stop_word(word) && !WORDS.contains(word)).then(|| base.to_owned())
}

impl Sentence {
    fn at(text: &str, span: Range<usize>) -> Option<Self> {
        let is_in_word = |character: char| character.is_alphanumeric() || "'’".contains(character);
        let (mut words, mut places, mut is_joined) = (Vec::new(), Vec::<Range<usize>>::new(), Vec::new());
        let mut at = span.start;
        for piece in text[span.clone()].split_inclusive(|character| !is_in_word(character)) {
            let run = piece.trim_end_matches(|character| !is_in_word(character));
            let mut from = at;
            for word in text::words(run) {
                // A word that `words` has changed stands for all that is left of its run.
                let rest = &text[from..at + run.len()];
                let found = rest.get(..word.len()).filter(|start| start.eq_ignore_ascii_case(&word));
                let place = from..from + found.map_or(rest.len(), str::len);
                let gap = places.last().and_then(|last| text.get(last.end..place.start));
                is_joined.push(gap.is_some_and(|gap| !gap.contains(char::is_whitespace)));
                from += found.map_or(0, str::len);
                words.push(word);
                places.push(place);
            }
            at += piece.len();
        }
        let span = places.first()?.start..span.end;
        Some(Self { span, stems: stems_of(&words), words, places, is_joined })
    }

    /// Returns the runs of marked words, or the whole sentence if no content word would be left of it.
    pub fn marked_spans(&self, marks: &[bool]) -> Vec<Range<usize>> {
        if !marks.contains(&true) {
            return Vec::new();
        }
        if self.words.iter().zip(marks).all(|(word, is_marked)| *is_marked || base_form(word).is_none()) {
            return vec![self.span.clone()];
        }
        let mut spans = Vec::<Range<usize>>::new();
        for (at, place) in self.places.iter().enumerate().filter(|(at, _)| marks[*at]) {
            match spans.last_mut() {
                Some(last) if marks[at - 1] || place.start < last.end => last.end = last.end.max(place.end),
                _ => spans.push(place.clone()),
            }
        }
        spans
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marked_spans_lie_on_characters_and_never_overlap_in_any_script() {
        let text = "İstanbul'da don't 'quote' ÀB密码是4471好. नमस्ते 🚀x\r\nǅ ﬁn…";
        for sentence in sentences(text) {
            for pattern in 0..1u32 << sentence.words.len() {
                let marks: Vec<bool> = (0..sentence.words.len()).map(|at| pattern >> at & 1 == 1).collect();
                let spans = sentence.marked_spans(&marks);
                assert!(
                    spans.iter().all(|span| text.get(span.clone()).is_some_and(|part| !part.contains('\n')))
                );
                assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start), "{spans:?}");
            }
        }
    }
}
