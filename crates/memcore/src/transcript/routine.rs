//! Recognises the calls that say little: checks that are run again, and git's daily chores.

use std::collections::{HashMap, HashSet};

use super::{Kind, Turn};

const CHECKS: [&str; 18] = [
    "test",
    "tests",
    "pytest",
    "jest",
    "vitest",
    "rspec",
    "lint",
    "eslint",
    "clippy",
    "ruff",
    "vet",
    "check",
    "typecheck",
    "tsc",
    "mypy",
    "build",
    "fmt",
    "format",
];
/// How far into a command its check may be named, as in `npx turbo run test`.
const MAX_CHECK_WORDS: usize = 4;
const GIT_CHORES: [&str; 9] = ["status", "diff", "log", "add", "commit", "push", "pull", "fetch", "stash"];
const MAX_CALLS_OF_TOOL: usize = 3;

/// Follows the calls of one span, in order.
#[derive(Default)]
pub struct Routine {
    checks: HashSet<String>,
    tools: HashMap<String, usize>,
    follows_failure: bool,
}

impl Routine {
    /// Tells whether a turn is one more run of a test, linter or build that passed, or one more call of a tool
    /// that worked. The call after a failure never is, since it may be the fix.
    pub fn has(&mut self, turn: &Turn) -> bool {
        let is_known = match turn.kind {
            Kind::Command => self.repeats_checks(&turn.text),
            Kind::Tool => {
                let name = turn.text.split(' ').next().unwrap_or_default();
                let calls = self.tools.entry(name.to_owned()).or_default();
                *calls += 1;
                *calls > MAX_CALLS_OF_TOOL
            }
            Kind::FailedCommand | Kind::FailedTool => false,
            _ => return false,
        };
        let has_failed = matches!(turn.kind, Kind::FailedCommand | Kind::FailedTool);
        !std::mem::replace(&mut self.follows_failure, has_failed) && is_known
    }

    /// Tells whether a command line only runs checks that have been seen before.
    pub fn repeats_checks(&mut self, line: &str) -> bool {
        checks_in(line).is_some_and(|checks| {
            let known = self.checks.len();
            self.checks.extend(checks);
            self.checks.len() == known
        })
    }
}

/// Tells whether a command line looks at changes, commits them or syncs them with git.
pub fn is_git_chore(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().collect();
    words.windows(2).any(|pair| pair[0] == "git" && GIT_CHORES.contains(&pair[1]))
}

/// Names the checks in a command line, without their arguments. Returns `None` if it does anything else.
fn checks_in(line: &str) -> Option<Vec<String>> {
    let steps = line.split([';', '\n']).flat_map(|step| step.split("&&")).map(str::trim);
    let name = |step: &str| {
        let words: Vec<&str> = step.split_whitespace().take(MAX_CHECK_WORDS).collect();
        let is_check = |word: &&str| word.split(':').next().is_some_and(|name| CHECKS.contains(&name));
        Some(words[..=words.iter().position(is_check)?].join(" "))
    };
    let checks: Option<Vec<String>> =
        steps.filter(|step| !step.is_empty() && !step.starts_with("cd ")).map(name).collect();
    checks.filter(|checks| !checks.is_empty())
}

#[cfg(test)]
mod tests {
    use super::Kind::{Command, FailedCommand, Tool};
    use super::*;

    #[test]
    fn a_check_or_a_tool_is_routine_once_it_has_been_seen_unless_it_follows_a_failure() {
        let mut routine = Routine::default();
        for (kind, text, is_routine) in [
            (Command, "cargo test -p shop", false),
            (Command, "cd api && cargo test 2>&1 | tail -5", true),
            (Command, "cargo test && npm run lint:css", false),
            (Command, "cargo test && git push", false),
            (Command, "git push", false),
            (FailedCommand, "cargo test", false),
            (Command, "cargo test --offline", false),
            (Command, "npm run lint:css", true),
            (Tool, "mcp__db__query 1", false),
            (Tool, "mcp__db__query 2", false),
            (Tool, "mcp__db__query 3", false),
            (Tool, "mcp__db__query 4", true),
            (Tool, "mcp__db__migrate", false),
        ] {
            let turn = Turn::example(1, kind, text);
            assert_eq!(routine.has(&turn), is_routine, "{text}");
        }
    }
}
