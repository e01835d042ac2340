//! Tells whether two errors are the same one.

use super::error_lines::is_banner;
use crate::text;

/// Fewer words, such as `Error: failed`, fit too many faults.
const MIN_WORDS: usize = 3;
/// A first line with this many needs no second.
const ENOUGH_WORDS: usize = 5;
const MAX_LINES: usize = 2;

/// Hashes the first lines of an error, without what differs from run to run: folders, numbers and hashes.
/// Returns `None` when the lines say too little, as a runner's banner does.
pub fn error_signature(error_lines: &str) -> Option<String> {
    let mut words = Vec::new();
    for line in error_lines.lines().filter(|line| !line.starts_with("Exit code ")).take(MAX_LINES) {
        // Where it happened is no part of what happened.
        if words.len() >= ENOUGH_WORDS || line.starts_with("at ") || is_banner(line) {
            break;
        }
        let import = line.split_once(" from ").filter(|(start, _)| start.contains("module"));
        let line = import.map_or(line, |(start, _)| start);
        // The port says which service is down.
        let names_port = line.contains("ECONNREFUSED") || line.contains("onnection refused");
        for chunk in line.split_whitespace() {
            let bare = chunk.trim_start_matches(['\'', '"', '`', '(', '[']);
            let is_absolute = bare.starts_with(['/', '~']) || matches!(bare.get(1..3), Some(":\\" | ":/"));
            let kept = if is_absolute { chunk.rsplit(['/', '\\']).next().unwrap_or(chunk) } else { chunk };
            let number = chunk.trim_matches([',', '.', ':', '(', ')']).parse::<u16>();
            let is_http_status = matches!(number, Ok(400..600));
            words.extend(
                text::words(kept).into_iter().filter(|word| is_http_status || names_port || !varies(word)),
            );
        }
    }
    let names_exception = words.iter().any(|word| word.len() > "error".len() && word.ends_with("error"));
    (words.len() + usize::from(names_exception) >= MIN_WORDS).then(|| text::fingerprint(words.join(" ")))
}

/// Tells whether a word differs from run to run. `3000`, `12ms` and `9f3ab07c` do, but `E0432` does not.
fn varies(word: &str) -> bool {
    let is_hash = word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash || word.starts_with(|first: char| first.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::error_signature as signature;

    #[test]
    fn folders_and_numbers_do_not_matter_but_names_and_codes_do() {
        let error = "Exit code 1\n/home/a/app.ts:12: error TS2307: Cannot find module 'left-pad' (31ms)";
        assert!(signature(error).is_some() && signature("Exit code 1\nFailed.").is_none());
        assert!(signature("Exit code 1\nerror: script \"lint\" exited with code 1").is_none());
        assert!(signature("Exit code 1\n$ biome check --error-on-warnings\nat src/a.ts").is_none());
        assert!(signature("KeyError: 'sku'").is_some());
        assert_ne!(
            signature("Error: connect ECONNREFUSED ::1:5432"),
            signature("Error: connect ECONNREFUSED ::1:6379")
        );
        assert_ne!(signature("curl: the URL returned 503"), signature("curl: the URL returned 401"));
        for (old, new, is_same) in [
            ("/home/a", "/srv/b/c", true),
            ("1", "7", true),
            ("left", "right", false),
            ("TS2307", "TS2308", false),
        ] {
            assert_eq!(signature(&error.replace(old, new)) == signature(error), is_same, "{new}");
        }
    }
}
