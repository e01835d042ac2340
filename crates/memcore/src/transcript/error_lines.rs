//! Picks the few lines of a failed command's output that say what went wrong.

use crate::{redact, text, visible};

const MAX_LINES: usize = 4;
const MAX_CHARS: usize = 400;
const END_BYTES: usize = 12_000;
const PROGRESS: [&str; 9] =
    ["compiling ", "checking ", "download", "warn", "npm warn", ">", "file \"", "(pass)", "✓"];
/// What task runners, package managers and git hooks say after any step has failed.
const VERDICTS: [&str; 14] = [
    "while importing test module",
    "failed to push some refs",
    "during handling of the above",
    "task failed",
    "script failed",
    "exited with code",
    "failed with exit code",
    "elifecycle",
    "lifecycle script",
    "*** [",
    "could not compile",
    "test failed, to rerun",
    "build failed",
    "some errors were",
];
const MARKS: [&str; 17] = [
    "rejected",
    "error",
    "err!",
    "fatal",
    "panic",
    "exception",
    "fail",
    "not found",
    "no such",
    "cannot",
    "can't",
    "could not",
    "unable",
    "denied",
    "refused",
    "invalid",
    "missing",
];

/// Returns the exit code, and the redacted output from its first line that reads as an error. Banners and
/// progress come before that, and are the same whatever the fault.
pub fn error_lines(output: &str) -> String {
    let output = text::head_and_tail(output, END_BYTES);
    let output = visible(&output);
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    let exit_code = lines.next_if(|line| line.starts_with("Exit code "));
    let lines: Vec<&str> = lines.collect();
    let first = first_error(&lines);
    // From the top, since a secret may begin on a line before the first one that is kept.
    let redacted = redact(&lines[..lines.len().min(first + MAX_LINES * 20)].join("\n"));
    let lines: Vec<&str> = redacted.lines().collect();
    let kept: Vec<&str> =
        exit_code.iter().chain(&lines[first_error(&lines)..]).take(MAX_LINES).copied().collect();
    text::shorten(&kept.join("\n"), MAX_CHARS)
}

/// Finds the first line that reads as an error, and takes a banner only if there is no other. Where a runner
/// echoes each of its steps, the last step that printed an error is the one that failed.
fn first_error(lines: &[&str]) -> usize {
    let is_cause = |line: &&str| is_error(line) && !is_banner(line);
    let last_cause = lines.iter().rposition(is_cause);
    let step = last_cause.and_then(|last| lines[..last].iter().rposition(|line| is_echo(line))).unwrap_or(0);
    let cause = lines[step..].iter().position(is_cause).map(|at| step + at);
    cause.or_else(|| lines.iter().position(|line| is_error(line))).unwrap_or(0)
}

fn is_error(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    let text = without_label(&lower);
    // A test that passes, or a crate that compiles, may have such a word in its name.
    let is_progress = text.ends_with(" ok") || PROGRESS.iter().any(|start| text.starts_with(start));
    let stands_alone = |(at, mark): (usize, &str)| {
        !lower[..at].ends_with(['_', '/', '-']) && !lower[at + mark.len()..].starts_with(['_', '/', '-'])
    };
    let has_mark = || MARKS.iter().any(|mark| lower.match_indices(mark).any(stands_alone));
    !is_progress && !is_echo(line) && (text.starts_with(['×', '✖', '✗']) || is_diagnostic(text) || has_mark())
}

/// Recognises a compiler's or a linter's finding: `src/main.go:12:3: undefined: errors`.
pub(super) fn is_diagnostic(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(place, finding)| {
        let is_number = |part: &&str| part.parse::<u32>().is_ok();
        place.rsplit(':').take_while(is_number).count() == 2 && !finding.starts_with("warning")
    })
}

/// Recognises the line on which a task runner repeats a command that it starts.
fn is_echo(line: &str) -> bool {
    without_label(line).starts_with("$ ")
}

/// Drops a leading `[name]`, with which runners and loggers say who printed a line.
fn without_label(line: &str) -> &str {
    line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(line, |(_, rest)| rest.trim_start())
}

/// Recognises what a runner prints whatever the fault: the command, a test's name, or that a step failed.
pub(super) fn is_banner(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    line.starts_with(['=', '_', '●'])
        || is_echo(line)
        || line.split_whitespace().next() == Some("FAIL")
        || ["--- FAIL", "failures:"].iter().any(|start| line.starts_with(start))
        || line.ends_with("FAILED")
        || VERDICTS.iter().any(|words| lower.contains(words))
}

#[cfg(test)]
mod tests {
    use super::error_lines;

    #[test]
    fn banners_and_progress_are_passed_over() {
        let build = "Exit code 101\n  Compiling thiserror v2\ntest on_error ... ok\n\n\u{1b}[1;31merror\u{1b}[0m[E0432]: no crate\n a\n b\n c";
        assert_eq!(error_lines(build), "Exit code 101\nerror[E0432]: no crate\na\nb");
        assert_eq!(error_lines("Traceback:\n  File \"errors.py\"\nKeyError: 'id'"), "KeyError: 'id'");
        assert_eq!(error_lines("== FAILURES ==\n__ test_a __\nE  KeyError: 'id'"), "E  KeyError: 'id'");
        assert_eq!(error_lines("Exit code 2\nusage: tool FILE"), "Exit code 2\nusage: tool FILE");
    }

    #[test]
    fn the_cause_is_found_behind_a_task_runner() {
        for (output, cause) in [
            ("$ fmt --error-on-warnings\n at a.ts\n  × Formatter would have printed this", "× Formatter"),
            ("[lint] $ vet ./...\n[lint] ERROR task failed\nsrc/a.go:9:4: unused variable", "src/a.go:9:4"),
            (
                "$ test\n[Parser] Warning: Could not parse\n(pass) handles an error\nerror: 1 is not 2",
                "error: 1",
            ),
            ("$ test\nlog: cannot connect\n9 pass\n$ tsc\na.ts(1,2): error TS2322: no", "a.ts(1,2)"),
            ("$ test\nTypeError: x is null\n$ cleanup\nerror: script \"ci\" exited with code 1", "TypeError"),
            (
                "ImportError while importing test module 'a.py'.\nTraceback:\nE   ModuleNotFoundError: No yaml",
                "E   Module",
            ),
            (
                "To host:shop\n ! [rejected] main -> main (fetch first)\nerror: failed to push some refs",
                "! [rejected]",
            ),
        ] {
            assert!(error_lines(output).starts_with(cause), "{}", error_lines(output));
        }
    }
}
