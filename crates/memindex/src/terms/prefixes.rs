//! Removes the article, "and" and the short prepositions, which Arabic and Hebrew attach to the next word.

/// And, the, in, as, to, from, that.
const HEBREW: [char; 7] = ['ו', 'ה', 'ב', 'כ', 'ל', 'מ', 'ש'];
/// And, so, with, as, for.
const ARABIC: [char; 5] = ['و', 'ف', 'ب', 'ك', 'ل'];
const ARTICLES: [&str; 2] = ["ال", "ה"];
/// Most roots have three letters.
const MIN_LETTERS: usize = 3;

/// Removes every leading letter that could be a prefix. Only a dictionary could tell a prefix from a word's
/// own first letter, but this way a word gives the same term with a prefix and without one.
pub(super) fn without_prefixes(mut word: &str) -> &str {
    loop {
        let keeps = |least: usize| move |rest: &&str| rest.chars().nth(least - 1).is_some();
        let after_letter = word.strip_prefix(HEBREW).or(word.strip_prefix(ARABIC)).filter(keeps(MIN_LETTERS));
        let after_article =
            || ARTICLES.iter().find_map(|article| word.strip_prefix(article)).filter(keeps(2));
        match after_letter.or_else(after_article) {
            Some(rest) => word = rest,
            None => return word,
        }
    }
}
