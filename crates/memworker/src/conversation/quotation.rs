//! Checks that a model quotes what was really said.

use memcore::text;

const MIN_QUOTED_WORDS: usize = 3;

/// A model's evidence. It is found whatever its case and spacing, unless it is too short to show anything.
pub(crate) struct Quotation(Option<String>);

impl Quotation {
    pub fn new(quotation: &str) -> Self {
        let quotation = quotation.trim().trim_matches(['"', '“', '”']);
        let words = text::words(&quotation.replace(['\'', '’'], "")).len();
        Self((words >= MIN_QUOTED_WORDS).then(|| squeeze(quotation)))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|wanted| squeeze(text).contains(wanted))
    }
}

fn squeeze(text: &str) -> String {
    text.chars().filter(|character| !character.is_whitespace()).flat_map(char::to_lowercase).collect()
}
