//! Finds the parts of a note that must be exact: commands, paths, numbers and links.

use memcore::memory::topic;
use memcore::text::written_words;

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
const SHELLS: [&str; 7] = ["sh", "bash", "zsh", "sudo", "python", "python3", "iex"];
/// These fetch code, run it as root or delete, so even their bare names must come from the source.
const HAZARDS: [&str; 7] = ["sudo", "curl", "wget", "npx", "uvx", "chmod", "rm"];
const FUNCTION_WORDS: [&str; 16] = [
    "and", "or", "not", "for", "to", "in", "is", "as", "on", "with", "the", "a", "instead", "before",
    "after", "here",
];

/// Tells whether a new wording keeps every literal and link of the old one.
pub(crate) fn keeps(old: &str, new: &str) -> bool {
    let old = old.replace("\\@", "@");
    let new = new.replace("\\@", "@");
    keeps_links(&old, &new) && literals(&old).iter().all(|literal| holds(&new, literal))
}

/// Tells whether the text has this literal as whole words.
pub(crate) fn holds(text: &str, literal: &str) -> bool {
    let spaced = |text: &str| format!(" {} ", written_words(text).collect::<Vec<_>>().join(" "));
    spaced(text).contains(&spaced(literal))
}

/// Lists the literals that could be run or opened: code, addresses, paths, flags, commands and long
/// numbers. An entry must not get one from anywhere but its source.
pub(crate) fn names(text: &str) -> Vec<String> {
    let text = text.replace("\\@", "@");
    let is_name = |word: &String| {
        let has_extension =
            |(name, ending): (&str, &str)| name.len() > 1 && ending.starts_with(char::is_alphabetic);
        let is_path = word.starts_with(['/', '~', '.']) || word.ends_with('/');
        let is_number = word.len() >= 3 && word.bytes().all(|byte| byte.is_ascii_digit());
        is_path
            || is_number
            || word.starts_with('-')
            || word.contains("://")
            || word.rsplit_once('.').is_some_and(has_extension)
    };
    let piped = text.split('|').skip(1).filter_map(|rest| written_words(rest).next());
    let shells = piped.filter(|program| SHELLS.contains(program)).map(|shell| format!("| {shell}"));
    // Outside backticks only "run" tells a command from prose such as "git history".
    let lower = text.to_lowercase();
    let run = commands(&text).into_iter().filter(|command| lower.contains(&format!("run {command}")));
    let mut names: Vec<String> = code_spans(&text).into_iter().chain(run).collect();
    names.extend(exact_words(&text).into_iter().filter(is_name).chain(shells));
    names.extend(written_words(&text).filter(|word| HAZARDS.contains(word)).map(str::to_owned));
    names
}

pub(crate) fn all_named_in(text: &str, source: &str) -> bool {
    names(text).iter().all(|name| is_named_in(name, source))
}

/// Tells whether the source has this name. A placeholder such as `<name>` or `…` stands for anything, and a
/// path may be the end of a longer one.
pub(crate) fn is_named_in(name: &str, source: &str) -> bool {
    let plain =
        |text: &str| memcore::text::one_line(&text.replace(['`', '"', '\'', '\\'], "").replace('|', " | "));
    let source = plain(source);
    let name = plain(name).replace("...", "…");
    let is_whole = !name.contains(['<', '…', '*']);
    let occurs = |part: &str| {
        let continues =
            |next: char| is_whole && (next.is_ascii_alphanumeric() || next == '/' && part.contains(' '));
        source.match_indices(part).any(|(at, _)| {
            let starts_inside_word = part.starts_with(char::is_alphanumeric)
                && source[..at].ends_with(|last: char| last.is_ascii_alphanumeric());
            !(starts_inside_word || source[at + part.len()..].starts_with(continues))
        })
    };
    let parts = name.split('<').enumerate().flat_map(|(at, part)| {
        let fixed = if at == 0 { part } else { part.split_once('>').map_or(part, |(_, after)| after) };
        fixed.split(['…', '*'])
    });
    let parts = parts.map(|part| part.trim().trim_start_matches("./").trim_end_matches("()"));
    parts
        .filter(|part| part.contains(char::is_alphanumeric))
        .all(|part| occurs(part) || !part.contains(' ') && occurs(part.trim_matches(['/', '.', '-', '_'])))
}

/// Tells whether the source has each word of one simple command, as when a flag was named apart from it.
pub(crate) fn has_parts_of(name: &str, source: &str) -> bool {
    !name.contains(['|', ';', '&', '$'])
        && name.split([' ', '(', ')', ',', '=']).all(|part| is_named_in(part, source))
}

pub(crate) fn keeps_links(old: &str, new: &str) -> bool {
    let kept = topic::links(new);
    topic::links(old).iter().all(|link| kept.iter().any(|kept| kept.file == link.file))
}

pub(crate) fn code_spans(text: &str) -> Vec<String> {
    let spans = text.split('`').skip(1).step_by(2);
    spans.filter(|span| written_words(span).next().is_some()).map(str::to_owned).collect()
}

/// Lists the words with a digit, a slash, an inner dot or underscore, or a flag's dash.
pub(crate) fn exact_words(text: &str) -> Vec<String> {
    let is_exact = |word: &&str| {
        let is_abbreviation = matches!(*word, "e.g" | "i.e" | "and/or");
        !is_abbreviation
            && (word.starts_with('-')
                || word.contains(|mark: char| mark.is_ascii_digit() || "/._".contains(mark)))
    };
    written_words(text).filter(is_exact).map(str::to_owned).collect()
}

/// Lists the code spans, exact words and commands.
pub(crate) fn literals(text: &str) -> Vec<String> {
    [code_spans(text), exact_words(text), commands(text)].concat()
}

fn commands(text: &str) -> Vec<String> {
    let command = |pair: &[&str]| {
        let has_argument = !FUNCTION_WORDS.contains(&pair[1]) && text.contains(&pair.join(" "));
        PROGRAMS.contains(&pair[0]).then(|| if has_argument { pair.join(" ") } else { pair[0].to_owned() })
    };
    let padded: Vec<&str> = written_words(text).chain([FUNCTION_WORDS[0]]).collect();
    padded.windows(2).filter_map(command).collect()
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
