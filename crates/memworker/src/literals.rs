//! The parts of a note that a rewording must keep exactly: commands, paths, numbers and links.

use memcore::memory::{Entry, Scope, entry_line, topic};
use memcore::{Settings, text};

use crate::operation::{Refusal, require};

/// Programs whose names are not also everyday words, so that `cargo test` shows without backticks.
const PROGRAMS: [&str; 16] = [
    "cargo",
    "git",
    "npm",
    "npx",
    "pnpm",
    "yarn",
    "pip",
    "uv",
    "pytest",
    "docker",
    "kubectl",
    "terraform",
    "gradle",
    "mvn",
    "dotnet",
    "systemctl",
];
const FUNCTION_WORDS: [&str; 16] = [
    "and", "or", "not", "for", "to", "in", "is", "as", "on", "with", "the", "a", "instead", "before",
    "after", "here",
];

/// The safe text of a merge, if it keeps what its parts hold.
pub(crate) fn checked_merge(
    parts: &[Entry],
    text: &str,
    scope: Scope,
    settings: &Settings,
) -> Result<String, Refusal> {
    let merged = entry_line(text, scope);
    require(parts.len() >= 2 && !merged.is_empty(), Refusal::Malformed)?;
    // Longer than an index line and than its parts, it can only be taking in a topic file.
    let parts_chars: usize = parts.iter().map(|part| part.text.chars().count() + 2).sum();
    require(merged.chars().count() <= settings.learning.max_entry_chars.max(parts_chars), Refusal::TooLong)?;
    require(parts.iter().all(|part| keeps(&part.text, &merged)), Refusal::Lossy)?;
    if scope == Scope::Global {
        // A rule needs the user's own words, and here its parts are all there is of them.
        let known: Vec<String> = parts.iter().flat_map(|part| text::words(&part.text)).collect();
        let words = text::words(&merged);
        require(
            2 * words.iter().filter(|word| known.contains(word)).count() >= words.len(),
            Refusal::Invented,
        )?;
    }
    Ok(merged)
}

pub(crate) fn keeps(old: &str, new: &str) -> bool {
    let old = old.replace("\\@", "@");
    let new = new.replace("\\@", "@");
    keeps_links(&old, &new) && literals(&old).iter().all(|literal| holds(&new, literal))
}

pub(crate) fn holds(text: &str, literal: &str) -> bool {
    let spaced = |text: &str| format!(" {} ", tokens(text).collect::<Vec<_>>().join(" "));
    spaced(text).contains(&spaced(literal))
}

/// Whether a claim has anything to do with the words that are given for it.
pub(crate) fn bears_on(claim: &str, source: &str) -> bool {
    memcore::Sketch::of(claim).share_in(&memcore::Sketch::of(source)) > 0.0
}

pub(crate) fn keeps_links(old: &str, new: &str) -> bool {
    let kept = topic::links(new);
    topic::links(old).iter().all(|link| kept.iter().any(|kept| kept.file == link.file))
}

pub(crate) fn code_spans(text: &str) -> Vec<String> {
    text.split('`')
        .skip(1)
        .step_by(2)
        .filter(|span| tokens(span).next().is_some())
        .map(str::to_owned)
        .collect()
}

/// Words with a digit, a slash, an inner dot or underscore, or a flag's dash.
pub(crate) fn exact_words(text: &str) -> Vec<String> {
    let is_exact = |word: &&str| {
        let is_abbreviation = matches!(*word, "e.g" | "i.e" | "and/or");
        !is_abbreviation
            && (word.starts_with('-')
                || word.contains(|mark: char| mark.is_ascii_digit() || "/._".contains(mark)))
    };
    tokens(text).filter(is_exact).map(str::to_owned).collect()
}

/// Code spans, exact words and commands.
pub(crate) fn literals(text: &str) -> Vec<String> {
    let command = |pair: &[&str]| {
        let has_argument = !FUNCTION_WORDS.contains(&pair[1]) && text.contains(&pair.join(" "));
        PROGRAMS.contains(&pair[0]).then(|| if has_argument { pair.join(" ") } else { pair[0].to_owned() })
    };
    let padded: Vec<&str> = tokens(text).chain([FUNCTION_WORDS[0]]).collect();
    [code_spans(text), exact_words(text), padded.windows(2).filter_map(command).collect()].concat()
}

/// Words without the punctuation around them. Other scripts separate too, as CJK has no spaces.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let separates = |mark: char| mark.is_whitespace() || "`'\"()[],;|".contains(mark) || mark.len_utf8() > 2;
    let trimmed = text
        .split(separates)
        .map(|word| word.trim_end_matches(['.', ':', '!', '?', '*']).trim_start_matches('*'));
    trimmed.filter(|word| word.contains(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::keeps;

    #[test]
    fn a_rewording_must_keep_commands_paths_numbers_and_links() {
        let old = "Run `make db up` or cargo test --locked in src/db on port 500, see [DB](db.md).";
        let new = "See [DB](db.md): in `src/db` (port 500), run make db up or `cargo test --locked`";
        assert!(keeps(old, new));
        for (kept, lost) in [
            ("db up", "db"),
            ("test", "build"),
            ("--locked", ""),
            ("src/db", "src"),
            ("500", "5000"),
            ("[DB](db.md)", "db.md"),
        ] {
            assert!(!keeps(old, &new.replace(kept, lost)), "{kept}");
        }
    }
}
