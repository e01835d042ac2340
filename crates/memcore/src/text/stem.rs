//! Reduces the forms of a word to one: `deployed` and `deploying` give `deploy`.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};

/// Returns the stem of a lower-case English or Russian word. Any other word is returned as it is.
pub fn stem(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        Stemmer::create(Algorithm::English).stem(word)
    } else if word.starts_with(|letter| ('а'..='я').contains(&letter)) {
        Stemmer::create(Algorithm::Russian).stem(word)
    } else {
        word.into()
    }
}

/// Returns letters with which every word of this stem starts. Looking for them is much faster than
/// stemming a text.
pub fn stem_prefix(stem: &str) -> &str {
    // The stemmer may have written the last two letters itself, as in `retri` for `retry`.
    let written = stem.bytes().skip(1).rev().take(2).take_while(|letter| b"eily".contains(letter)).count();
    &stem[..stem.len() - written]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forms_of_a_word_share_a_stem_and_start_with_its_prefix() {
        for forms in [
            ["use", "using"],
            ["retry", "retries"],
            ["die", "dying"],
            ["sky", "skies"],
            ["possible", "possibility"],
            ["ошибка", "ошибки"],
        ] {
            let [one, other] = forms.map(stem);
            assert_eq!(one, other);
            assert!(forms.iter().all(|form| form.starts_with(stem_prefix(&one))), "{one}");
        }
        assert_eq!(["python3", "größe", ""].map(stem), ["python3", "größe", ""]);
    }
}
