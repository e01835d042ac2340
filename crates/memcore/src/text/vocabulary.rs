//! Lists stop words, negations, the words for yes, and the words that mark a rule.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::split::{has_phrase, words};

const MORE_STOP_WORDS: &str = "about above after again against all also am any because been before being \
    below between both but can cannot could did do does doing done down during each few further had has have \
    having he her here hers herself him himself his how if into its itself just me might more most must my \
    myself no nor not now off once only other our ours ourselves out over own same shall she should so some \
    such than their theirs them themselves then there these they those through too under until up us very \
    were what when where which while who whom whose why will would you your yours yourself yourselves";

/// The words and phrases that say yes, with commas between them.
pub const AGREES: &str = "yes,yeah,yep,yup,y,ok,okay,sure,agreed,agree,exactly,correct,absolutely,definitely,please do,\
do that,do it,do so,go ahead,go for it,sounds good,good idea,lgtm,perfect,ja,genau,gerne,oui,d accord,sí,si,sì,vale,sim,\
pode ser,claro,dale,de acuerdo,einverstanden,vâng,ừ,được,đồng ý,ใช่,ได้,ตกลง,हां,ठीक है,хорошо,добре,\
tak,evet,да,давай,так,نعم,כן,हाँ,好,是,对,對,可以,行,はい,うん,お願い,네,예,응,좋아,좋아요";

const RULE_WORDS: &str = "never always don't don’t dont not no must only stop avoid instead prefer \
    remember rule wrong nie immer nicht jamais toujours nunca siempre sempre não никогда всегда не 절대 항상";
const UNSPACED_RULE_WORDS: [&str; 9] =
    ["不要", "不能", "必须", "永远", "禁止", "别用", "ないで", "必ず", "絶対"];

/// Tells whether a word can be left out without changing what a sentence says, as `the` can.
/// Stored sketches were made without these words, so the list must not change.
#[rustfmt::skip]
pub fn is_basic_stop_word(word: &str) -> bool {
    matches!(word, "a" | "an" | "and" | "are" | "as" | "at" | "be" | "by" | "for" | "from" | "i" | "in" | "is" | "it"
        | "of" | "on" | "or" | "that" | "the" | "this" | "to" | "was" | "we" | "with")
}

/// Tells whether an English word names no subject. It may still change the meaning, as `before` does.
pub fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| MORE_STOP_WORDS.split(' ').collect());
    is_basic_stop_word(word) || WORDS.contains(word)
}

/// Tells whether an English word turns the rest of its clause into a denial or a prohibition.
pub fn negates_clause(word: &str) -> bool {
    matches!(word, "not" | "no" | "never" | "dont" | "avoid" | "stop")
}

#[rustfmt::skip]
pub fn is_negation(word: &str) -> bool {
    negates_clause(word) || matches!(word, "without" | "cannot" | "nicht" | "nie" | "kein" | "keine" | "jamais" | "pas"
        | "nunca" | "não" | "не" | "никогда" | "不" | "别" | "勿" | "没")
}

/// Tells whether a message opens with a yes. Later in a message, "ok" and "right" are about something else.
pub fn agrees(message: &str) -> bool {
    let opening = words(message).into_iter().take(4).collect::<Vec<_>>().join(" ");
    has_phrase(&opening, AGREES.split(','))
        && !has_phrase(&opening, "no,not,never,nein,nicht,non,нет,不".split(','))
}

/// Guesses whether a text states a rule. The guess only decides what is cut first when not everything fits.
pub fn looks_like_rule(text: &str) -> bool {
    static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| RULE_WORDS.split(' ').collect());
    let text = text.to_lowercase();
    let mut words = text.split(|letter: char| !letter.is_alphanumeric() && !"'’".contains(letter));
    words.any(|word| WORDS.contains(&word)) || UNSPACED_RULE_WORDS.iter().any(|word| text.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_told_by_a_whole_word_in_any_listed_language() {
        assert!(["Don’t push.", "Immer pnpm.", "提交前必须测试"].into_iter().all(looks_like_rule));
        assert!(!looks_like_rule("The notes are commonly long."));
    }
}
