//! Notices an entry that says the opposite of its source in the source's own words.
//!
//! A complaint becomes a rule by being turned round ("you pushed again", so "Do not push"). So only a
//! plain order can be contradicted.

use itertools::Itertools;
use memcore::text;

use super::cues::{self, has_any};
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

/// Splits each clause at its first negation, which reaches to the end of the clause. Returns the parts before,
/// which are affirmed, and the parts from there on, which are denied.
fn split_at_negations(text: &str) -> (Vec<String>, Vec<String>) {
    let split = |clause: &str| {
        let words = text::words(&clause.replace("instead of", "not"));
        let at = words.iter().position(|word| text::negates_clause(word));
        let (affirmed, denied) = words.split_at(at.unwrap_or(words.len()));
        (affirmed.join(" "), denied.join(" "))
    };
    clauses(text).map(split).unzip()
}

/// Tells whether an entry orders what its source forbids, or forbids what it demands.
pub(super) fn contradicts(entry: &str, source: &str) -> bool {
    if cues::is_other_language(entry) || cues::is_other_language(source) {
        return lifts_prohibition(entry, source);
    }
    let (affirmed, denied) = split_at_negations(source);
    let terms = |parts: &[String], wanted: fn(&str) -> bool| {
        Terms::of(&parts.iter().filter(|part| wanted(part)).join(" "))
    };
    let forbidden = terms(&denied, |part| !has_any(part, "forget,forgot,skip,did,why"));
    let forbidden = forbidden.missing_from(&terms(&affirmed, |_| true));
    let demanded = terms(&affirmed, |part| has_any(part, "always") && !has_any(part, "you"));
    let demanded = demanded.missing_from(&terms(&denied, |_| true));

    let is_complaint = cues::asks(source) || has_any(source, "you,forgot");
    let is_order = !is_complaint || has_any(source, "never");
    let (orders, denials) = split_at_negations(entry);
    let orders_forbidden =
        |(order, denial): (&String, &String)| denial.is_empty() && Terms::of(order).is_within(&forbidden);
    is_order && !has_any(entry, LIMITS) && orders.iter().zip(&denials).any(orders_forbidden)
        || !is_complaint && denials.iter().any(|denial| Terms::of(denial).is_within(&demanded))
}

/// Tells whether a new entry turns the old one round, or asks for the subject where the old one did not.
pub(crate) fn reverses(old: &str, new: &str, subject: &str) -> bool {
    let affirms =
        |text| !subject.is_empty() && split_at_negations(text).0.iter().any(|part| has_any(part, subject));
    contradicts(new, old) || affirms(new) && !affirms(old)
}

/// Tells whether an entry repeats a prohibition without its negation. It is for languages other than
/// English.
fn lifts_prohibition(entry: &str, source: &str) -> bool {
    let (denied, others): (Vec<&str>, Vec<&str>) =
        clauses(source).partition(|clause| has_any(clause, OTHER_PROHIBITIONS));
    let (written, forbidden) = (Terms::of(entry), Terms::of(&denied.join("\n")));
    !restricts(entry)
        && !has_any(source, LIMITS)
        && !has_any(source, OTHER_FORGETS)
        && written.share_in(&forbidden) >= MIN_REPEATED_SHARE
        && !written.missing_from(&forbidden).shares_word_with(&Terms::of(&others.join("\n")))
}

/// Tells whether the words end a rule, as opposed to restating it or complaining that it was broken.
pub(super) fn revokes(words: &str, rule: &str) -> bool {
    let (affirmed, denied) = split_at_negations(words);
    let is_denied = Terms::of(&denied.join("\n")).share_in(&Terms::of(rule)) > 0.0;
    let discards =
        !has_any(rule, cues::DISCARDS) && affirmed.iter().any(|part| has_any(part, cues::DISCARDS));
    let is_complaint = has_any(words, "why,did,forget,forgot,skip,never,again,without");
    let is_ended = match (forbids(rule), is_denied) {
        // "Don't push any more" agrees with "Never push".
        (true, true) => has_any(words, cues::ENDS) && has_any(words, cues::PERMITS),
        (false, true) => has_any(words, cues::ENDS) || !is_complaint,
        (_, false) => has_any(words, cues::ENDS) || restricts(rule) && has_any(words, cues::PERMITS),
    };
    is_ended || discards
}

/// Tells whether the text has a negation.
pub(super) fn forbids(text: &str) -> bool {
    let (_, denied) = split_at_negations(text);
    denied.iter().any(|denial| !denial.is_empty())
        || cues::is_other_language(text)
            && (text::words(text).iter().any(|word| text::is_negation(word))
                || has_any(text, OTHER_NEGATIONS)
                || has_any(text, OTHER_PROHIBITIONS))
}

/// Tells whether the text rules something out, in any wording.
pub(super) fn restricts(text: &str) -> bool {
    forbids(text) || has_any(text, LIMITS)
}
