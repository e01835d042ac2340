//! Tells a rule from a remark by its words, in several languages.

const RULE_WORDS: [&str; 30] = [
    "never",
    "always",
    "don't",
    "don’t",
    "dont",
    "not",
    "no",
    "must",
    "only",
    "stop",
    "avoid",
    "instead",
    "prefer",
    "remember",
    "rule",
    "wrong",
    "nie",
    "immer",
    "nicht",
    "jamais",
    "toujours",
    "nunca",
    "siempre",
    "sempre",
    "não",
    "никогда",
    "всегда",
    "не",
    "절대",
    "항상",
];
const UNSPACED_RULE_WORDS: [&str; 9] =
    ["不要", "不能", "必须", "永远", "禁止", "别用", "ないで", "必ず", "絶対"];

/// A guess that only decides what is cut first when not everything fits.
pub fn reads_as_rule(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut words = text.split(|letter: char| !letter.is_alphanumeric() && !"'’".contains(letter));
    words.any(|word| RULE_WORDS.contains(&word)) || UNSPACED_RULE_WORDS.iter().any(|word| text.contains(word))
}
