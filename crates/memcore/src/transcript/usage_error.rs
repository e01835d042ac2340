//! Recognises the error of a command that never got to its work, because it was called the wrong way.

use super::failed_run::reports_failure;
use super::read_only_command::is_read_only;

/// What shells, option parsers and task runners say then.
const WORDINGS: [&str; 19] = [
    "command not found",
    "not recognized as",
    "unrecognized ",
    "unrecognised ",
    "unknown command",
    "unknown subcommand",
    "unknown option",
    "unknown flag",
    "unknown switch",
    "illegal option",
    "invalid option",
    "invalid choice",
    "unexpected argument",
    "no such command",
    "no such option",
    "is not a git command",
    "script not found",
    "missing script",
    "no rule to make target",
];
/// A task runner may echo the command first.
const FIRST_LINES: usize = 3;
const MAX_LINE_BYTES: usize = 200;

/// Returns the line at the start of the output that says so.
pub fn usage_error(output: &str) -> Option<&str> {
    let lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_complaint = |line: &&str| {
        let lower = line.to_ascii_lowercase();
        // `sh` has only `sh: 1: NAME: not found`.
        let is_from_sh = lower.ends_with(": not found") && lower.contains("sh: ");
        line.len() <= MAX_LINE_BYTES && (is_from_sh || WORDINGS.iter().any(|words| lower.contains(words)))
    };
    lines.filter(|line| !line.starts_with("Exit code ")).take(FIRST_LINES).find(is_complaint)
}

/// Tells whether a command failed although its line ended well, as `make tset | tail` does. `output` is called
/// only for a line that could hide a failure.
pub fn hides_failure(line: &str, output: impl FnOnce() -> String) -> bool {
    line.contains(['|', ';', '\n']) && shows_failure(line, &output())
}

/// Tells by its output alone whether a command failed.
pub fn shows_failure(line: &str, output: &str) -> bool {
    // These print the failures of other runs.
    let shows_log = || line.split_whitespace().any(|word| ["logs", "--log", "--log-failed"].contains(&word));
    has_own_usage_error(line, output) || !is_read_only(line) && reports_failure(output) && !shows_log()
}

/// The error must name a word of the line, since a search may as well print such words from a file.
fn has_own_usage_error(line: &str, output: &str) -> bool {
    let is_word = |mark: char| mark.is_alphanumeric() || "-_.".contains(mark);
    let names_a_word = |error: &str| {
        let mut named = error.split(|mark| !is_word(mark)).filter(|word| word.contains(char::is_alphabetic));
        named.any(|word| line.split_whitespace().any(|own| own == word))
    };
    // Found text starts with a path, a line number or code, and a complaint with who makes it.
    let has_speaker = |error: &str| {
        let speaker = error.split_once(": ").map_or("", |(speaker, _)| speaker);
        let name = speaker.trim_end_matches(|mark: char| mark.is_ascii_digit()).trim_end_matches(':');
        ["error", "fatal", "npm err", "(eval)", "unknown "]
            .iter()
            .any(|start| name.to_lowercase().starts_with(start))
            || !name.contains(['.', ' ']) && (name.ends_with("sh") || names_a_word(name))
    };
    // A search for the words of an error finds them.
    let is_looked_for = || usage_error(line).is_some();
    usage_error(output).is_some_and(|error| has_speaker(error) && names_a_word(error) && !is_looked_for())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_or_a_failed_run_shows_through_a_pipe() {
        for (line, output) in [
            ("wrap bun test 2>&1 | tail -5", "error: unrecognized subcommand 'bun'\n\nUsage: wrap"),
            ("sed -n 1p a.ts | cat -A | head", "cat: illegal option -- A\nusage: cat [-belnstuv]"),
            ("python x.py | head", "(eval):1: command not found: python"),
            ("python x.py | head", "/bin/bash: line 1: python: command not found"),
            ("yq . a.yml; true", "sh: 1: yq: not found"),
            ("npm run tset 2>&1 | tail", "npm error Missing script: \"tset\""),
            ("make tset 2>&1 | tail", "make: *** No rule to make target 'tset'.  Stop."),
            ("cargo test | tail", "error: could not compile `shop`"),
        ] {
            assert!(hides_failure(line, || output.into()), "{line}");
        }
    }

    #[test]
    fn text_that_a_command_only_prints_is_no_failure() {
        for (line, output) in [
            ("grep -rn flag src | head", "src/cli.go:12: return errors.New(\"unknown flag\")"),
            ("grep 'unknown flag' build.log | head", "error: unknown flag in build.log"),
            ("cat build.log | head", "error: unrecognized subcommand 'bun'"),
            ("go test ./... | tail", "ok  pkg/a\nok  pkg/b\nok  pkg/c\ngo: unknown flag"),
            ("gh run view 7 --log-failed | tail", "FAIL\tpkg/a"),
            ("cat ci.txt | tail", "FAIL\tpkg/a"),
            ("wrap bun test", "error: unrecognized subcommand 'bun'"),
        ] {
            assert!(!hides_failure(line, || output.into()), "{line}");
        }
    }
}
