//! Joins two versions of a file, passage by passage.

use std::collections::BTreeSet;

use memcore::memory::topic;
use memcore::text::fingerprint;

use super::versions::Members;
use crate::merge::passages;

pub(super) fn passage_hashes(name: &str, text: &str) -> BTreeSet<String> {
    passages(name, text).into_iter().map(fingerprint).collect()
}

/// Returns `base` without the passages that are not `wanted`, and with those that only `other` has. Each of those
/// goes below the passage that it followed there. The result is empty if no passage is left.
pub(super) fn join(name: &str, base: &str, other: &str, wanted: &Members) -> String {
    let is_wanted = |passage: &&str| wanted.has(&fingerprint(passage));
    let own = passages(name, base);
    let (mut joined, mut at) = (own.clone(), 0);
    for passage in passages(name, other) {
        match joined.iter().position(|own| *own == passage) {
            Some(found) => at = found + 1,
            None if is_wanted(&passage) => {
                // A file's title stays first, even where the other side has changed it.
                at = at.max(
                    joined.first().is_some_and(|first| is_wanted(first) && first.starts_with("# ")).into(),
                );
                joined.insert(at, passage);
                at += 1;
            }
            None => {}
        }
    }
    joined.retain(is_wanted);
    if joined == own {
        return base.to_owned();
    }
    let front_matter =
        base.trim_end().strip_suffix(topic::body(base)).filter(|_| !topic::body(base).is_empty());
    if joined.is_empty() {
        String::new()
    } else {
        format!("{}{}\n", front_matter.unwrap_or_default(), joined.join("\n\n"))
    }
}
