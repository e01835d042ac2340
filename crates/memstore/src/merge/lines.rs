//! Merges two texts line by line, given the text that both were made from. Of that, hashes are enough.

use std::collections::HashMap;

use memcore::redact_markdown;
use memcore::text::fingerprint;
use similar::{Algorithm, DiffTag, capture_diff_slices};

const HASH_CHARS: usize = 10;

pub(crate) fn line_hash(line: &str) -> String {
    fingerprint(line.trim_end())[..HASH_CHARS].to_owned()
}

/// Tells a line that says something from a blank one, a rule or a fence.
pub(crate) fn says_something(line: &str) -> bool {
    line.contains(char::is_alphanumeric) && !line.trim_start().starts_with("```")
}

/// What one side has done to the base.
struct Edits<'a> {
    /// For each line of the base, that line if it is still there.
    kept: Vec<Option<&'a str>>,
    /// The new lines before each line of the base, and after the last.
    inserted: Vec<&'a [&'a str]>,
}

impl<'a> Edits<'a> {
    fn of(base: &[String], lines: &'a [&'a str]) -> Self {
        let hashes = Vec::from_iter(lines.iter().map(|line| line_hash(line)));
        let mut edits = Self { kept: vec![None; base.len()], inserted: vec![&[]; base.len() + 1] };
        // The offsets in the diff's own insertions and deletions are not always in order.
        let (mut old, mut new) = (0, 0);
        let same = capture_diff_slices(Algorithm::Patience, base, &hashes)
            .into_iter()
            .filter(|op| op.tag() == DiffTag::Equal);
        for (at, own) in same.flat_map(|op| op.old_range().zip(op.new_range())) {
            (edits.inserted[old], edits.kept[at]) = (&lines[new..own], Some(lines[own]));
            (old, new) = (at + 1, own + 1);
        }
        edits.inserted[old] = &lines[new..];
        edits
    }
}

/// Applies what both sides have done. Where both have written, it keeps both. If `base` is not their latest common
/// text, what is new in both counts once.
pub(crate) fn merge_lines<'a>(base: &[String], is_latest: bool, sides: [&'a [&'a str]; 2]) -> Vec<&'a str> {
    let [one, other] = sides.map(|lines| Edits::of(base, lines));
    let kept = |at: usize| one.kept.get(at).copied().flatten().filter(|_| other.kept[at].is_some());

    // How often a line may be inserted. That keeps one side's move from undoing the other's deletion.
    let mut counts = HashMap::<String, [usize; 4]>::new();
    let kept_lines = (0..base.len()).filter_map(kept).map(line_hash).collect();
    let [of_one, of_other] = sides.map(|lines| Vec::from_iter(lines.iter().map(|line| line_hash(line))));
    for (at, hashes) in [base.to_vec(), of_one, of_other, kept_lines].into_iter().enumerate() {
        hashes.into_iter().for_each(|hash| counts.entry(hash).or_default()[at] += 1);
    }
    let mut may_insert = |line: &&str| {
        let [base, one, other, used] = counts.entry(line_hash(line)).or_default();
        let wanted =
            if is_latest || *base > 0 { (*one + *other).saturating_sub(*base) } else { *one.max(other) };
        *used += 1;
        *used <= wanted || !says_something(line)
    };

    let mut merged = Vec::new();
    for at in 0..=base.len() {
        let (first, second) = (one.inserted[at], other.inserted[at]);
        let holds = |outer: &[&str], inner: &[&str]| {
            inner.is_empty() || outer.windows(inner.len()).any(|run| run == inner)
        };
        let (first, second) = match (holds(first, second), holds(second, first)) {
            (true, _) => (first, &[][..]),
            (_, true) => (second, &[][..]),
            _ => (first, second),
        };
        merged.extend(first.iter().copied().filter(&mut may_insert));
        let starts_paragraph = second
            .first()
            .is_some_and(|line| line.starts_with(|first: char| first.is_alphabetic() || first == '#'));
        merged.extend(
            (starts_paragraph && first.last().is_some_and(|line| !line.trim().is_empty())).then_some(""),
        );
        merged.extend(second.iter().copied().filter(&mut may_insert));
        merged.extend(kept(at));
    }
    merged
}

/// Returns the hashes of the lines that two unrelated texts both have, to stand for a base.
pub(crate) fn common_lines(sides: [&[&str]; 2]) -> Vec<String> {
    let [one, other] =
        sides.map(|lines| Vec::from_iter(lines.iter().copied().filter(|line| says_something(line))));
    let base = Vec::from_iter(one.iter().map(|line| line_hash(line)));
    Edits::of(&base, &other).kept.into_iter().flatten().map(line_hash).collect()
}

/// Puts back into their text what redaction took out of ours, where they have left those lines as they got them.
pub(super) fn with_own_secrets(own_file: &str, their_file: &str) -> String {
    let sent_file = redact_markdown(own_file);
    if sent_file == own_file {
        return their_file.to_owned();
    }
    let [own, sent, theirs] = [own_file, &sent_file, their_file].map(|text| Vec::from_iter(text.lines()));
    let edits = Edits::of(&Vec::from_iter(sent.iter().map(|line| line_hash(line))), &theirs);
    let (mut lines, mut own_at, mut at) = (Vec::<&str>::new(), 0, 0);
    while at < sent.len() {
        // A secret ends where the rest of our file, redacted by itself, is the rest of what was sent.
        let ends_at = |own_end: usize| {
            let rest = redact_markdown(&(own[own_end..].join("\n") + "\n"));
            let rest = Vec::from_iter(rest.lines().filter(|_| own_end < own.len()));
            sent[at + 1..].ends_with(&rest).then(|| (own_end, sent.len() - rest.len()))
        };
        let (own_end, end) = match own.get(own_at) == Some(&sent[at]) {
            true => (own_at + 1, at + 1),
            false => (own_at + 1..=own.len()).find_map(ends_at).unwrap_or((own.len(), sent.len())),
        };
        let as_they_have_it =
            (at..end).flat_map(|line| edits.inserted[line].iter().copied().chain(edits.kept[line]));
        let is_untouched = (at..end)
            .all(|line| edits.kept[line].is_some() && (line == at || edits.inserted[line].is_empty()));
        match is_untouched {
            true => lines.extend(edits.inserted[at].iter().chain(&own[own_at..own_end])),
            false => lines.extend(as_they_have_it),
        }
        (own_at, at) = (own_end, end);
    }
    lines.extend(edits.inserted[at]);
    // Among other lines a secret might no longer be recognised, and would then be sent.
    let text = lines.join("\n") + "\n";
    if redact_markdown(&text).trim_end() == their_file.trim_end() { text } else { their_file.to_owned() }
}
