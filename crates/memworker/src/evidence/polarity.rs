//! Notices an entry that says the opposite of its source in the source's own words.
//!
//! A complaint becomes a rule by being turned round ("you pushed again", so "Do not push"). So only a
//! plain order can be contradicted.

use memcore::text;

use super::cues;
use super::terms::{Terms, clauses};

/// With one of these, an entry can forbid something without a negation.
const LIMITS: &str = "only,unless,before,after,without,instead,rather,over,ask,first,forbidden,banned,\
nur,vor,ohne,statt,avant,sans,éviter,solo,antes,sin,sem,evitar,только,перед,без,вместо,лише,избегать,只,前,\
先,才,避免";
/// In other languages a negation has no fixed place, so only a plain prohibition is followed.
const OTHER_PROHIBITIONS: &str = "nie,niemals,jamais,nunca,никогда,ніколи,不要,禁止";
/// More negations than `text::is_negation` knows. Stored sketches depend on that list, so it cannot grow.
const OTHER_NEGATIONS: &str = "keinen,ne,нет,нельзя,запрещено,لا,لم,नहीं,मत,ไม่,อย่า,ห้าม,không,đừng,\
ない,ません,않는다,마,말고,금지";
const OTHER_FORGETS: &str = "vergiss,vergessen,oublie,olvides,esqueça,забывай,забувай,忘";
const MIN_REPEATED_SHARE: f32 = 0.7;

/// Holds each clause of a text in two parts: the words before its negation, and the words from it on.
#[derive(Default)]
struct Statement {
    affirmed: Vec<String>,
    denied: Vec<String>,
}

impl Statement {
    /// Splits each clause at its first negation, which reaches to the end of the clause.
    fn of(text: &str) -> Self {
        let mut statement = Self::default();
        for clause in clauses(text) {
            let words = text::words(&clause.replace("instead of", "not"));
            let at = words
                .iter()
                .position(|word| text::CLAUSE_NEGATIONS.contains(&word.as_str()))
                .unwrap_or(words.len());
            statement.affirmed.push(words[..at].join(" "));
            statement.denied.push(words[at..].join(" "));
        }
        statement
    }
}

/// Tells whether an entry orders what its source forbids, or forbids what it demands.
pub(super) fn contradicts(entry: &str, source: &str) -> bool {
    if cues::is_other_language(entry) || cues::is_other_language(source) {
        return lifts_prohibition(entry, source);
    }
    let (said, written) = (Statement::of(source), Statement::of(entry));
    let terms = |parts: &[String], wanted: &dyn Fn(&str) -> bool| {
        Terms::of(&parts.iter().filter(|part| wanted(part)).cloned().collect::<Vec<_>>().join(" "))
    };
    let (affirmed, denied) = (terms(&said.affirmed, &|_| true), terms(&said.denied, &|_| true));
    let forbidden = terms(&said.denied, &|part| !cues::has_any(part, "forget,forgot,skip,did,why"));
    let demanded =
        terms(&said.affirmed, &|part| cues::has_any(part, "always") && !cues::has_any(part, "you"));
    let (forbidden, demanded) = (forbidden.missing_from(&affirmed), demanded.missing_from(&denied));

    let is_complaint = cues::asks(source) || cues::has_any(source, "you,forgot");
    let is_order = !is_complaint || cues::has_any(source, "never");
    let orders_forbidden =
        |(order, denial): (&String, &String)| denial.is_empty() && Terms::of(order).is_within(&forbidden);
    is_order
        && !cues::has_any(entry, LIMITS)
        && written.affirmed.iter().zip(&written.denied).any(orders_forbidden)
        || !is_complaint && written.denied.iter().any(|denial| Terms::of(denial).is_within(&demanded))
}

/// Tells whether an entry repeats a prohibition without its negation. It is for languages other than
/// English.
fn lifts_prohibition(entry: &str, source: &str) -> bool {
    let (denied, others): (Vec<&str>, Vec<&str>) =
        clauses(source).partition(|clause| cues::has_any(clause, OTHER_PROHIBITIONS));
    let (written, forbidden) = (Terms::of(entry), Terms::of(&denied.join("\n")));
    !restricts(entry)
        && !cues::has_any(source, LIMITS)
        && !cues::has_any(source, OTHER_FORGETS)
        && written.share_in(&forbidden) >= MIN_REPEATED_SHARE
        && !written.missing_from(&forbidden).shares_word_with(&Terms::of(&others.join("\n")))
}

/// Tells whether the words end a rule, as opposed to restating it or complaining that it was broken.
pub(super) fn revokes(words: &str, rule: &str) -> bool {
    let (said, terms) = (Statement::of(words), Terms::of(rule));
    let is_denied = Terms::of(&said.denied.join("\n")).share_in(&terms) > 0.0;
    let discards = !cues::discards(rule) && said.affirmed.iter().any(|part| cues::discards(part));
    let is_complaint = cues::has_any(words, "why,did,forget,forgot,skip,never,again,without");
    let is_ended = match (forbids(rule), is_denied) {
        // "Don't push any more" agrees with "Never push".
        (true, true) => cues::says_ended(words) && cues::permits(words),
        (false, true) => cues::says_ended(words) || !is_complaint,
        (_, false) => cues::says_ended(words) || restricts(rule) && cues::permits(words),
    };
    is_ended || discards
}

/// Tells whether the text has a negation.
pub(super) fn forbids(text: &str) -> bool {
    Statement::of(text).denied.iter().any(|denial| !denial.is_empty())
        || cues::is_other_language(text)
            && (text::words(text).iter().any(|word| text::is_negation(word))
                || cues::has_any(text, OTHER_NEGATIONS)
                || cues::has_any(text, OTHER_PROHIBITIONS))
}

/// Tells whether the text rules something out, in any wording.
pub(super) fn restricts(text: &str) -> bool {
    forbids(text) || cues::has_any(text, LIMITS)
}
