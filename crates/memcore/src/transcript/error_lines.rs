//! Picks the few lines of a failed command's output that say what went wrong.

use crate::{redact, text, visible};

const MAX_LINES: usize = 4;
const MAX_CHARS: usize = 400;
const END_BYTES: usize = 12_000;
const PROGRESS: [&str; 6] = ["compiling ", "checking ", "download", "warning", ">", "file \""];
const MARKS: [&str; 16] = [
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

/// Finds the first line that reads as an error, and takes a banner only if there is no other.
fn first_error(lines: &[&str]) -> usize {
    let cause = lines.iter().position(|line| is_error(line) && !is_banner(line));
    cause.or_else(|| lines.iter().position(|line| is_error(line))).unwrap_or(0)
}

fn is_error(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    // A test that passes, or a crate that compiles, may have such a word in its name.
    let is_progress = line.ends_with(" ok") || PROGRESS.iter().any(|start| line.starts_with(start));
    let stands_alone = |(at, mark): (usize, &str)| {
        !line[..at].ends_with(['_', '/', '-']) && !line[at + mark.len()..].starts_with(['_', '/', '-'])
    };
    !is_progress && MARKS.iter().any(|mark| line.match_indices(mark).any(stands_alone))
}

/// Recognises a test runner's heading, which names the test and not what went wrong in it.
fn is_banner(line: &str) -> bool {
    line.starts_with(['=', '_', '●'])
        || ["FAIL ", "--- FAIL", "failures:"].iter().any(|start| line.starts_with(start))
        || line.ends_with("FAILED")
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
}
