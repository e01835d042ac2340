//! Splits text into words and sentences.

/// Splits a text into lower-case words. In scripts without spaces, each character counts as a word.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::with_capacity(text.len() / 4);
    for_each_word(text, &mut |word| words.push(word.to_owned()));
    words
}

/// Visits the `words` of a text without keeping them.
pub(super) fn for_each_word(text: &str, visit: &mut dyn FnMut(&str)) {
    let mut lower = text.to_lowercase();
    if lower.contains(['\'', '’']) {
        lower = lower.replace("n't", " not").replace("n’t", " not");
    }
    let mut start = 0;
    for (at, character) in lower.char_indices().chain([(lower.len(), ' ')]) {
        let is_word = is_unspaced(character);
        if is_word || !character.is_alphanumeric() {
            if start < at {
                visit(&lower[start..at]);
            }
            start = at + character.len_utf8();
            if is_word {
                visit(&lower[at..start]);
            }
        }
    }
}

/// Tells whether the text has one of these words or phrases, as whole words and in any case.
pub fn has_phrase<'a>(text: &str, phrases: impl IntoIterator<Item = &'a str>) -> bool {
    let spaced = |text: &str| format!(" {} ", words(text).join(" "));
    let text = spaced(text);
    phrases.into_iter().any(|phrase| text.contains(&spaced(phrase)))
}

fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// Splits a text into words as they are written, so that a path or a flag stays whole. The punctuation
/// around them is dropped. CJK characters separate words too, since they have no spaces.
pub fn written_words(text: &str) -> impl Iterator<Item = &str> {
    let separates = |mark: char| {
        mark.is_whitespace()
            || matches!(mark, '`' | '\'' | '"' | '(' | ')' | '[' | ']' | ',' | ';' | '|')
            || mark.len_utf8() > 2
    };
    let trimmed = text
        .split(separates)
        .map(|word| word.trim_end_matches(['.', ':', '!', '?', '*']).trim_start_matches('*'));
    trimmed.filter(|word| word.contains(char::is_alphanumeric))
}

/// Splits a text after each sentence and each line. Joined again, the parts are the whole text.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    text.split_inclusive(move |mark: char| {
        let ends_sentence =
            matches!((previous, mark), ('.' | '!' | '?', ' ') | (_, '\n' | '。' | '！' | '？'));
        previous = mark;
        ends_sentence
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_lower_case_and_a_contraction_gives_its_negation() {
        assert_eq!(words("Don’t use NPM_v2, 用redis"), ["do", "not", "use", "npm", "v2", "用", "redis"]);
    }

    #[test]
    fn a_sentence_ends_at_a_line_end_or_a_mark_but_not_inside_a_name() {
        let found: Vec<&str> = sentences("See main.rs. Is a != b? Yes\n好。再见").collect();
        assert_eq!(found, ["See main.rs. ", "Is a != b? ", "Yes\n", "好。", "再见"]);
    }
}
