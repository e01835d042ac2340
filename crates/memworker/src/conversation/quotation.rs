//! Checks that a model quotes what was really said.

use memcore::text;

use crate::evidence;

const MIN_QUOTED_WORDS: usize = 3;

/// A model's evidence. It is found whatever its case and spacing, unless it is too short to show anything.
pub(crate) struct Quotation {
    squeezed: String,
    is_long_enough: bool,
}

impl Quotation {
    pub fn new(quotation: &str) -> Self {
        let quotation = quotation.trim().trim_matches(['"', '“', '”']);
        let words = text::words(&quotation.replace(['\'', '’'], "")).len();
        Self { squeezed: squeeze(quotation), is_long_enough: words >= MIN_QUOTED_WORDS }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.is_long_enough && squeeze(text).contains(&self.squeezed)
    }

    /// A whole message may be as short as "yes".
    pub fn is_all_of(&self, text: &str) -> bool {
        let bare = |text: &str| text.trim_end_matches(['.', '!', '。']).to_owned();
        !self.squeezed.is_empty() && bare(&squeeze(text)) == bare(&self.squeezed)
    }

    /// The sentences that hold it, with `margin` more on each side.
    pub fn sentences_in(&self, text: &str, margin: usize) -> Option<String> {
        let start = squeeze(text).find(&self.squeezed).filter(|_| self.is_long_enough)?;
        let sentences: Vec<&str> =
            evidence::sentences(text).filter(|sentence| !sentence.trim().is_empty()).collect();
        let ends = sentences.iter().scan(0, |end, sentence| {
            *end += squeeze(sentence).len();
            Some(*end)
        });
        let ends: Vec<usize> = ends.collect();
        let first = ends.partition_point(|&end| end <= start);
        let last = ends.partition_point(|&end| end < start + self.squeezed.len());
        Some(sentences[first.saturating_sub(margin)..(last + 1 + margin).min(sentences.len())].concat())
    }
}

/// A model drops Markdown's marks and straightens quotes when it copies.
fn squeeze(text: &str) -> String {
    text.chars()
        .filter(|&mark| !mark.is_whitespace() && !"`*'‘’\"“”".contains(mark))
        .flat_map(char::to_lowercase)
        .collect()
}
