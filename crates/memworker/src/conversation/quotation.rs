//! Checks that a model quotes what was really said.

use memcore::text;

const MIN_QUOTED_WORDS: usize = 3;

/// The words that a model gives as evidence. They are found in any case and spacing, unless they are too
/// few to show anything.
pub(crate) struct Quotation {
    normalised: String,
    is_long_enough: bool,
}

impl Quotation {
    pub fn new(quotation: &str) -> Self {
        let quotation = quotation.trim().trim_matches(['"', '“', '”']);
        let words = text::words(&quotation.replace(['\'', '’'], "")).len();
        Self { normalised: normalise(quotation), is_long_enough: words >= MIN_QUOTED_WORDS }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.is_long_enough && normalise(text).contains(&self.normalised)
    }

    /// Tells whether the quotation is a whole message, which may be as short as "yes".
    pub fn is_all_of(&self, text: &str) -> bool {
        let bare = |text: &str| text.trim_end_matches(['.', '!', '。']).to_owned();
        !self.normalised.is_empty() && bare(&normalise(text)) == bare(&self.normalised)
    }

    /// Returns the sentences that hold the quotation, with `margin` more on each side.
    pub fn sentences_in(&self, text: &str, margin: usize) -> Option<String> {
        let start = normalise(text).find(&self.normalised).filter(|_| self.is_long_enough)?;
        let sentences: Vec<&str> =
            text::sentences(text).filter(|sentence| !sentence.trim().is_empty()).collect();
        let ends = sentences.iter().scan(0, |end, sentence| {
            *end += normalise(sentence).len();
            Some(*end)
        });
        let ends: Vec<usize> = ends.collect();
        let first = ends.partition_point(|&end| end <= start);
        let last = ends.partition_point(|&end| end < start + self.normalised.len());
        Some(sentences[first.saturating_sub(margin)..(last + 1 + margin).min(sentences.len())].concat())
    }
}

/// Removes case, spaces, quotes and Markdown's marks, all of which a model changes when it copies.
fn normalise(text: &str) -> String {
    text.chars()
        .filter(|&mark| !mark.is_whitespace() && !"`*'‘’\"“”".contains(mark))
        .flat_map(char::to_lowercase)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quotation_is_found_in_any_case_and_markup_with_its_sentences() {
        let (quotation, text) =
            (Quotation::new("“always use pnpm”"), "One. Two! We ALWAYS use\t`pnpm`.\n\nThree. Four.");
        assert_eq!(quotation.sentences_in(text, 0).unwrap(), "We ALWAYS use\t`pnpm`.\n");
        assert_eq!(quotation.sentences_in(text, 1).unwrap(), "Two! We ALWAYS use\t`pnpm`.\nThree. ");
    }

    #[test]
    fn a_short_quotation_counts_only_as_a_whole_message() {
        let quotation = Quotation::new("don't push");
        assert!(!quotation.is_in("Please don't push.") && quotation.is_all_of("Don’t push!"));
        assert!(!Quotation::new(" ").is_all_of(""));
    }
}
