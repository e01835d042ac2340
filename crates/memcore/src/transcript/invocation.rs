//! Tells whether two shell lines run the same command.

/// Compares the lines' words, without variables, a `cd`, or what their output goes to.
pub fn is_same_command(one: &str, other: &str) -> bool {
    plain_words(one).eq(plain_words(other))
}

fn plain_words(line: &str) -> impl Iterator<Item = &str> {
    let before_pipe = line.split('|').next().unwrap_or_default();
    let parts = before_pipe.split("&&").filter(|part| !part.trim_start().starts_with("cd "));
    parts.flat_map(str::split_whitespace).filter(|word| word.starts_with('-') || !word.contains(['=', '>']))
}

#[cfg(test)]
mod tests {
    use super::is_same_command;

    #[test]
    fn only_the_words_that_name_the_work_count() {
        assert!(is_same_command("npm test", "cd web && CI=1 npm test 2>&1 | tail -5"));
        assert!(!is_same_command("npm test", "npm run build") && !is_same_command("make", "make --jobs=2"));
    }
}
