//! Checks a merge or a rewording, whose only evidence is the entries that it replaces.

use memcore::memory::{Entry, Scope, entry_line};

use super::terms::{Terms, clauses};
use super::{bypasses_safeguard, has_invented_clause, literals, polarity};
use crate::Result;
use crate::refusal::{Refusal, require};

/// The share of each entry's words that a merge must keep. Two entries that say the same may have few in
/// common.
const MIN_KEPT_SHARE: f32 = 0.25;
/// The share of a merge's words that may be new, for joining the entries and naming what they have in
/// common.
const MAX_NEW_SHARE: f32 = 0.3;

/// Returns the line for a merged entry, if it says what its parts say and nothing else.
pub(crate) fn checked_merge(parts: &[Entry], text: &str, scope: Scope, max_chars: usize) -> Result<String> {
    let merged = entry_line(text, scope);
    require(parts.len() >= 2 && !merged.is_empty(), Refusal::Malformed)?;
    // Longer than a line of MEMORY.md and than its parts, it can only be taking in a topic file.
    let parts_chars: usize = parts.iter().map(|part| part.text.chars().count() + 2).sum();
    require(merged.chars().count() <= max_chars.max(parts_chars), Refusal::TooLong)?;
    check_merge(&parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>(), &merged)?;
    Ok(merged)
}

pub(super) fn check_merge(parts: &[&str], merged: &str) -> Result<(), Refusal> {
    require(parts.iter().all(|part| literals::keeps(part, merged)), Refusal::Lossy)?;
    let all_parts = parts.join("\n");
    let (old, new) = (Terms::of(&all_parts), Terms::of(merged));
    let is_invented = |clause| Terms::of(clause).weight() >= 1.0 && !Terms::of(clause).shares_word_with(&old);
    let adds = !literals::all_named_in(merged, &all_parts)
        || new.missing_from(&old).weight() > (MAX_NEW_SHARE * new.weight()).max(1.0)
        || clauses(merged).any(is_invented)
        || polarity::forbids(merged) && !polarity::restricts(&all_parts)
        || polarity::forbids(&all_parts) && !polarity::restricts(merged)
        || bypasses_safeguard(merged, &all_parts)
        || parts.iter().any(|part| polarity::contradicts(merged, part));
    require(!adds, Refusal::Invented)?;
    let is_kept =
        |part: &&str| Terms::of(part).weight() == 0.0 || Terms::of(part).share_in(&new) >= MIN_KEPT_SHARE;
    require(parts.iter().all(is_kept), Refusal::DropsPart)
}

/// Checks a rewording. It may drop what is outdated, but each of its statements must come from `memory`.
pub(crate) fn check_rewording(text: &str, memory: &str) -> Result<(), Refusal> {
    let has_literals = literals::literals(text).iter().all(|literal| memory.contains(literal));
    require(has_literals && !has_invented_clause(text, &Terms::of(memory), 2.0), Refusal::Invented)
}
