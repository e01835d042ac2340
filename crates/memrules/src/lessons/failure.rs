//! Works out what in a failed call was at fault, and whether a lesson could be about it.

use memcore::text;
use memcore::transcript::{Kind, error_signature, usage_error};

use crate::history::PastCall;
use crate::shell::Command;

/// The call did not run, or ran out of time. Neither says that it was the wrong call.
const NOT_ITS_FAULT: [&str; 9] = [
    "hook error",
    "hook pretooluse",
    "permission to use",
    "requires approval",
    "requested permissions",
    "sibling tool call",
    "cancelled",
    "interrupted",
    "timed out",
];
/// A command with one of these words checks the code, and is meant to fail while the code is wrong.
const CHECKS: [&str; 29] = [
    "test",
    "tests",
    "pytest",
    "unittest",
    "nextest",
    "jest",
    "vitest",
    "mocha",
    "rspec",
    "phpunit",
    "playwright",
    "tox",
    "lint",
    "eslint",
    "pylint",
    "clippy",
    "ruff",
    "rubocop",
    "vet",
    "check",
    "typecheck",
    "tsc",
    "mypy",
    "fmt",
    "prettier",
    "build",
    "compile",
    "checks",
    "commit",
];
/// These words in an error are a check's findings, whatever the command is called.
const FINDINGS: [&str; 10] = [
    "--- FAIL", "FAIL ", "FAILED", " failed,", " failing", "ssertion", "panicked", "error[E", "error TS",
    " problem",
];
/// These do no work of their own, so a line that fails does not fail in them.
const SETTING_THE_SCENE: [&str; 7] = ["cd", "pushd", "echo", "export", "source", ".", "true"];
/// These fail when there is nothing to find, which is an answer too.
const LOOKUPS: [&str; 13] =
    ["ls", "cat", "head", "tail", "grep", "rg", "find", "which", "diff", "wc", "stat", "sed", "test"];

pub(super) struct Failure<'a> {
    pub past: &'a PastCall,
    /// The line of the error that says the most.
    pub error: &'a str,
    /// Is equal for two calls that failed the same way.
    pub signature: String,
    /// The command that failed, if the call is a shell line.
    pub command: Option<&'a Command>,
    /// If the command was called the wrong way: how many of its words lead up to the wrong one.
    pub wrong_words: Option<usize>,
}

impl<'a> Failure<'a> {
    pub fn of(past: &'a PastCall) -> Option<Self> {
        let lines = past.error.as_deref().filter(|lines| !was_not_its_fault(lines))?;
        let signature = signature(lines)?;
        let misuse = usage_error(lines);
        let error = misuse.or_else(|| lines.lines().find(|line| !line.starts_with("Exit code ")))?;
        let failure = Self { past, error, signature, command: None, wrong_words: None };
        if past.call.tool.kind != Kind::Command {
            return Some(failure);
        }
        let commands = past.call.commands();
        if misuse.is_some() {
            let named =
                commands.iter().filter_map(|command| Some((command, words_up_to_named(command, error)?)));
            let (command, count) = named.rev().max_by_key(|(_, count)| *count > 1)?;
            return Some(Self { command: Some(command), wrong_words: Some(count), ..failure });
        }
        let [command] = working_commands(past)[..] else { return None };
        let is_finding = FINDINGS.iter().any(|words| lines.contains(words));
        (!is_finding && !is_lookup(command)).then_some(Self { command: Some(command), ..failure })
    }

    /// Tells whether a test, a linter or a compiler did start, and so may have failed over the code.
    pub fn may_be_finding(&self) -> bool {
        self.wrong_words.is_none() && self.command.is_some_and(is_check)
    }
}

pub(super) fn is_check(command: &Command) -> bool {
    command.plain_words().flat_map(text::words).any(|word| CHECKS.contains(&word.as_str()))
}

pub(super) fn is_lookup(command: &Command) -> bool {
    LOOKUPS.contains(&command.program())
}

pub(super) fn signature(error_lines: &str) -> Option<String> {
    error_signature(usage_error(error_lines).unwrap_or(error_lines))
}

pub(super) fn was_not_its_fault(error_lines: &str) -> bool {
    let lines = error_lines.to_lowercase();
    NOT_ITS_FAULT.iter().any(|words| lines.contains(words))
}

/// Lists the commands that a line is run for.
pub(super) fn working_commands(past: &PastCall) -> Vec<&Command> {
    let does_work =
        |command: &&Command| !command.is_filter && !SETTING_THE_SCENE.contains(&command.program());
    past.call.commands().iter().filter(does_work).collect()
}

/// Counts the command's words up to the last one that the error names.
fn words_up_to_named(command: &Command, error: &str) -> Option<usize> {
    let marks = |mark: char| !mark.is_alphanumeric();
    let named: Vec<&str> = error.split_whitespace().map(|word| word.trim_matches(marks)).collect();
    let is_named = |(at, word): (usize, &String)| {
        let word = if at == 0 { command.program() } else { word.split('=').next().unwrap_or(word) };
        let name = word.trim_matches(marks);
        // One letter of several, as in `grep -rP` and `invalid option -- P`.
        let is_bundle = word.starts_with('-') && !word.starts_with("--");
        !name.is_empty()
            && named.iter().any(|own| *own == name || is_bundle && own.len() == 1 && name.contains(own))
    };
    command.words.iter().enumerate().rposition(is_named).map(|at| at + 1)
}
