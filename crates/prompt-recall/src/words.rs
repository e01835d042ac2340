//! Finds the phrases of `cues` in a text.

use memcore::text;
use memindex::fold;

/// A text, prepared for finding phrases in it.
pub struct Words {
    folded: String,
    words: Vec<String>,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let folded = fold(text);
        Self { words: text::words(&folded), folded }
    }

    pub fn has(&self, phrases: &str) -> bool {
        let may_have_other_script = !self.folded.is_ascii();
        phrases.split('|').any(|phrase| match phrase.is_ascii() {
            true => self.has_ascii(phrase),
            false => may_have_other_script && self.folded.contains(&fold(phrase)),
        })
    }

    fn has_ascii(&self, phrase: &str) -> bool {
        let first = phrase.bytes().next().filter(|&letter| letter != b'*');
        // One letter rules out most places.
        let may_start = |word: &String| first.is_none() || word.as_bytes().first() == first.as_ref();
        self.words.iter().enumerate().any(|(at, word)| may_start(word) && self.has_at(at, phrase))
    }

    pub fn count(&self) -> usize {
        self.words.len()
    }

    pub fn is(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| phrase.split(' ').eq(&self.words))
    }

    pub fn starts_with(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.has_at(0, phrase))
    }

    fn has_at(&self, at: usize, phrase: &str) -> bool {
        let matches = |wanted: &str, word: &str| match (wanted.strip_prefix('*'), wanted.strip_suffix('*')) {
            // `need` is no past tense.
            (Some(end), _) => word.ends_with(end) && !word.ends_with("eed"),
            (_, Some(start)) => word.starts_with(start),
            _ => word == wanted,
        };
        (at..)
            .zip(phrase.split(' '))
            .all(|(at, wanted)| self.words.get(at).is_some_and(|word| matches(wanted, word)))
    }
}
