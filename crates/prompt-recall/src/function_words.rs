//! Takes out of a prompt the words that make it a question in other languages than English.
//!
//! The index knows only English stop words. An answer does not repeat the rest, so they would count as rare words
//! that no hit covers.

use std::collections::HashSet;

use memindex::fold;

/// Each line is one language. The words have no accents, and the Cyrillic ones are as `fold` leaves them.
const FUNCTION_WORDS: &str = "\
warum wieso wie wo wann welche welchen welcher welches haben hatten hat hatte wir ich du der die das den dem des ein \
eine einen ist sind war wurde und mit fur von zu im bei beim auf nicht noch nochmal letzte letzten letztes mal woche \
gestern neulich damals weisst erinnerst dich \
pourquoi comment quand quel quelle quoi avons avait avions nous est etait ce que qui le la les un une de du des et \
pour avec sur dans derniere fois semaine hier deja \
por como cuando donde cual el los las del en con para era fue se lo ultima vez semana pasada ayer recuerdas \
porque quando onde qual os da dos na em com foi nos passada ontem lembra \
perche come dove quale cosa abbiamo avevamo il gli di della per che volta settimana scorsa ieri ricordi \
waarom hoe waar wanneer welke wat hebben hadden het een van voor vorige keer gisteren \
dlaczego jak gdzie kiedy ktory czy sie ostatnim razem wczoraj \
почему зачем как где когда какои какая какие что мы ты это в на с для и из по не был была было прошлыи прошлои раз \
неделе вчера помнишь напомни";
/// One such word may as well be English, or a name.
const LEAST_WORDS: usize = 2;
const LEAST_SHARE: f32 = 0.25;

pub fn without_function_words(prompt: &str) -> String {
    let known: HashSet<&str> = FUNCTION_WORDS.split(' ').collect();
    let is_function_word = |word: &&str| {
        let word = fold(word.trim_matches(|mark: char| !mark.is_alphanumeric()));
        word.split('-').all(|part| known.contains(part))
    };
    let (dropped, kept): (Vec<&str>, Vec<&str>) = prompt.split_whitespace().partition(is_function_word);
    let share = dropped.len() as f32 / (dropped.len() + kept.len()) as f32;
    if dropped.len() >= LEAST_WORDS && share >= LEAST_SHARE { kept.join(" ") } else { prompt.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::without_function_words as without;

    #[test]
    fn only_a_prompt_in_such_a_language_loses_them() {
        assert_eq!(without("Warum haben wir für die Rechnung Redis gewählt?"), "Rechnung Redis gewählt?");
        assert_eq!(without("Pourquoi avons-nous choisi Redis ?"), "choisi Redis ?");
        assert_eq!(without("Какой порт мы выбрали в прошлый раз?"), "порт выбрали");
        let english = "Why does the worker die at a comment in the file that we export?";
        assert_eq!(without(english), english);
    }
}
