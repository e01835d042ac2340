//! Recognises in a command's output that it failed, for when a pipe has hidden its exit status.

use super::error_lines::is_diagnostic;

/// How test runners, compilers and task runners open a line that gives a failure as their result.
const OPENINGS: [&str; 16] = [
    "ERROR: ",
    "! [rejected]",
    "Error: Cannot find module",
    "FAIL ",
    "FAILED ",
    "--- FAIL",
    "(fail) ",
    "BUILD FAIL",
    "test result: FAILED",
    "error[E",
    "error: could not compile",
    "error: script ",
    "npm ERR!",
    "npm error ",
    "panic: ",
    "fatal: ",
];
const PHRASES: [&str; 5] =
    [": *** ", "ERROR task failed", ": error TS", "Command failed with exit code", "ELIFECYCLE"];
const COUNTED: [&str; 8] = ["issues:", "fail", "failed", "failing", "failure", "failures", "error", "errors"];
/// In a longer output, an error at the top may be one that a passing test provoked.
const SHORT_OUTPUT_LINES: usize = 5;

pub(super) fn reports_failure(output: &str) -> bool {
    let output = crate::visible(output);
    let lines: Vec<&str> = output.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_error = |line: &&str| {
        ["error:", "Error:"].iter().any(|start| line.starts_with(start))
            || [": Permission denied", ": No such file or directory"].iter().any(|end| line.ends_with(end))
    };
    lines.iter().any(|line| is_verdict(line) || counts_failures(line) && !line.contains(", 0 remaining"))
        || lines.last().is_some_and(|line| is_diagnostic(line) && !line.contains(": note:"))
        || lines.len() <= SHORT_OUTPUT_LINES && lines.first().is_some_and(is_error)
        || lines.last().is_some_and(|line| is_exception(line))
}

fn is_verdict(line: &str) -> bool {
    let spaced = format!("{} ", line.replace('\t', " "));
    OPENINGS.iter().any(|opening| spaced.starts_with(opening))
        || PHRASES.iter().any(|phrase| line.contains(phrase))
}

/// Recognises `2 fail`, `Tests: 1 failed, 3 passed` and `Found 4 errors.`, but not `Task 2 failed: timeout`.
fn counts_failures(line: &str) -> bool {
    line.split([',', ';', '|', '(', ')', '=']).any(|clause| {
        let words: Vec<&str> = clause.split_whitespace().collect();
        let starts_count = |at: usize| {
            at == 0 || words[at - 1].ends_with(':') || ["Found", "Tests"].contains(&words[at - 1])
        };
        words.windows(2).enumerate().any(|(at, pair)| {
            pair[0].parse::<u32>().is_ok_and(|count| count > 0)
                && COUNTED.contains(&pair[1].trim_end_matches('.'))
                && starts_count(at)
                && words.get(at + 2).is_none_or(|next| *next == "in")
        })
    })
}

/// Recognises the last line of a traceback, such as `KeyError: 'id'`.
fn is_exception(line: &str) -> bool {
    let name = line.split_once(": ").map_or("", |(name, _)| name);
    !name.contains(' ') && name != "Error" && (name.ends_with("Error") || name.ends_with("Exception"))
}

#[cfg(test)]
mod tests {
    use super::reports_failure;

    #[test]
    fn a_runners_verdict_is_a_failure() {
        for output in [
            "ok  pkg/a\nFAIL\tpkg/b\t1.7s\nFAIL",
            " 12 pass\n 2 fail\nRan 14 tests",
            "Tests:       1 failed, 3 passed, 4 total",
            "==== 2 failed in 0.31s ====",
            "\u{1b}[31mFound 4 errors.\u{1b}[0m",
            "✖ 3 problems (2 errors, 1 warning)",
            "error: could not compile `shop` (lib)",
            "src/a.ts(3,1): error TS2304: Cannot find name 'x'.",
            "  File \"a.py\", line 1\nKeyError: 'id'",
            "Error: no such table: users",
            "# shop\n./cart.go:12:2: undefined: Foo",
            "1 issues:\n* govet: 1",
            "sh: ./deploy.sh: Permission denied",
            "make[1]: *** [all] Error 1",
        ] {
            assert!(reports_failure(output), "{output}");
        }
    }

    #[test]
    fn the_errors_that_passing_tests_print_are_not() {
        for output in [
            "error: Database connection failed\n at a\n at b\n 12 pass\n 0 fail\nRan 12 tests",
            "[limiter] Task 2 failed: timeout\n3 passed",
            "test result: ok. 4 passed; 0 failed; 0 ignored",
            "[main 1a2b3c4] Fix 3 errors\n 2 files changed",
            "test returns_500_on_FAILURE ... ok",
            "Found 3 errors (3 fixed, 0 remaining).",
            "a.c:1:2: warning: unused variable",
            "",
        ] {
            assert!(!reports_failure(output), "{output}");
        }
    }
}
