//! Finds every place where one of a list of keywords stands, in any case.
//!
//! The `aho-corasick` crate does this too, and adds over 100 KB to each hook, which takes `session-start` past 2 MB.

use std::ops::Range;

const BUCKETS: usize = 32 * 32;

/// A set of keywords, grouped by their first two bytes. No keyword may be shorter than that.
pub(super) struct Keywords<T>(Vec<Vec<(&'static str, T)>>);

impl<T: Copy> Keywords<T> {
    pub fn new(keywords: impl Iterator<Item = (&'static str, T)>) -> Self {
        let mut buckets = vec![Vec::new(); BUCKETS];
        for (keyword, value) in keywords {
            buckets[bucket(keyword.as_bytes())].push((keyword, value));
        }
        Self(buckets)
    }

    /// Visits each match, in the order of their starts. Matches may overlap.
    pub fn for_each_place(&self, text: &str, mut visit: impl FnMut(Range<usize>, T)) {
        let bytes = text.as_bytes();
        for start in 0..bytes.len().saturating_sub(1) {
            let rest = &bytes[start..];
            for &(keyword, value) in &self.0[bucket(rest)] {
                if rest.get(..keyword.len()).is_some_and(|word| word.eq_ignore_ascii_case(keyword.as_bytes()))
                {
                    visit(start..start + keyword.len(), value);
                }
            }
        }
    }
}

/// Hashes the first two bytes by their low five bits, which are the same in upper and lower case.
#[inline(always)]
fn bucket(word: &[u8]) -> usize {
    usize::from(word[0] & 31) * 32 + usize::from(word[1] & 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_keywords_are_all_found_in_any_case() {
        let mut found = Vec::new();
        let keywords = Keywords::new([("pass", 'a'), ("password", 'b'), ("rd", 'c')].into_iter());
        keywords.for_each_place("é PassWORD", |place, value| found.push((place, value)));
        assert_eq!(found, [(3..7, 'a'), (3..11, 'b'), (9..11, 'c')]);
    }
}
