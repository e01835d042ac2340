//! Notices an English entry that says the opposite of its source in the source's own words.
//!
//! A complaint becomes a rule by being turned round ("you pushed again", so "Do not push"). So only a
//! plain order can be contradicted.

use memcore::text;

use super::cues;
use super::terms::{Terms, clauses};

const NEGATIONS: [&str; 6] = ["not", "never", "no", "dont", "avoid", "stop"];
/// With one of these, an entry can forbid something without a negation.
const LIMITS: &str = "only,unless,before,after,without,instead,rather,over,ask,first,forbidden,banned";

#[derive(Default)]
struct Statement {
    affirmed: Vec<String>,
    denied: Vec<String>,
}

impl Statement {
    /// A negation reaches to the end of its clause.
    fn of(text: &str) -> Self {
        let mut statement = Self::default();
        for clause in clauses(text) {
            let words = text::words(&clause.replace("instead of", "not"));
            let at = words.iter().position(|word| NEGATIONS.contains(&word.as_str())).unwrap_or(words.len());
            statement.affirmed.push(words[..at].join(" "));
            statement.denied.push(words[at..].join(" "));
        }
        statement
    }
}

pub(super) fn contradicts(entry: &str, source: &str) -> bool {
    if cues::is_other_language(entry) || cues::is_other_language(source) {
        return false;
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

pub(super) fn forbids(text: &str) -> bool {
    Statement::of(text).denied.iter().any(|denial| !denial.is_empty())
}

/// Whether the text rules something out, in any wording.
pub(super) fn restricts(text: &str) -> bool {
    forbids(text) || cues::has_any(text, LIMITS)
}
