//! Recognises a request or a report that is only about a chore, such as "commit and push".

use std::collections::HashSet;
use std::sync::LazyLock;

use super::split::written_words;
use super::vocabulary::{is_negation, is_stop_word};

/// One of these makes a text a chore, unless it is mostly about something else.
const CHORES: &str = "commit commits committed push pushed rebase rebased merge merged amend amended staged \
    lint linter linting fmt pr changelog changelog.md tests";
/// These words add no subject to a chore.
const AROUND_CHORES: &str = "asked branch change changes check checks clean code create created done \
    everything file files git hash main make master message new ok open opened origin pass passed passes passing \
    please ran remote run successfully update updated user well work";
/// These say that something is left to do.
const UNFINISHED: &str =
    "broke broken bug error errors wrong fail fails failed failing still yet remains but except why todo";

/// It knows only English, so a chore in another language counts as work.
pub fn is_chore(text: &str) -> bool {
    static LISTS: LazyLock<[HashSet<&str>; 3]> =
        LazyLock::new(|| [CHORES, AROUND_CHORES, UNFINISHED].map(|list| list.split(' ').collect()));
    let [chores, around_chores, unfinished] = &*LISTS;
    let lower = text.to_lowercase();
    if !chores.iter().any(|chore| lower.contains(chore)) {
        return false;
    }
    let (mut names_chore, mut routine, mut others) = (false, 0, 0);
    for word in written_words(&lower) {
        if unfinished.contains(word) || is_negation(word) {
            return false;
        }
        names_chore |= chores.contains(word);
        if chores.contains(word) || around_chores.contains(word) {
            routine += 1;
        } else if word.len() > 2 && word.chars().all(char::is_alphabetic) && !is_stop_word(word) {
            // A hash, a path or a branch's name is no subject either.
            others += 1;
        }
    }
    names_chore
        && routine > others
        && !text.contains("n't")
        && !text.contains(|mark: char| mark.len_utf8() > 2 && mark.is_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::is_chore;

    #[test]
    fn a_chore_names_no_subject_and_leaves_nothing_open() {
        for chore in [
            "commit and push",
            "Can you commit this and then open a PR?",
            "Committed as 1a2b3c4 and pushed to origin/fix-cart.",
            "Ran the linter and the tests; all pass.",
            "The user asked to rebase onto main.",
        ] {
            assert!(is_chore(chore), "{chore}");
        }
        for work in [
            "Add tests for refunds",
            "Fix the merge sort",
            "Committed, but the push failed.",
            "The tests don't pass on main",
            "Update the code",
            "the tests are broken on main",
            "修复购物车 commit",
        ] {
            assert!(!is_chore(work), "{work}");
        }
    }
}
