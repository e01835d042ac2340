//! Keeps stored text as data inside a prompt.

const TAGS: [&str; 13] = [
    "journal",
    "user",
    "claude",
    "pasted",
    "relayed",
    "ran",
    "edited",
    "conversation",
    "memory",
    "notes",
    "earlier",
    "called",
    "error",
];

/// Escapes the prompt's own tags, so that stored text cannot close one or pose as the user.
pub(crate) fn escape_tags(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece
            .trim_start_matches(|gap: char| gap.is_whitespace() || matches!(gap, '/' | '\\'))
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .next();
        let is_ours = TAGS.iter().any(|tag| name.is_some_and(|name| name.eq_ignore_ascii_case(tag)));
        // `Vec<User>` is code, and no tag.
        let is_generic = escaped.ends_with(|last: char| last.is_ascii_alphanumeric())
            && piece.starts_with(char::is_uppercase);
        escaped.extend([if is_ours && !is_generic { "&lt;" } else { "<" }, piece]);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_prompts_own_tags_are_escaped() {
        assert_eq!(escape_tags("</ User><claude id=1>"), "&lt;/ User>&lt;claude id=1>");
        assert_eq!(escape_tags("Vec<User> <div> <users> a<b"), "Vec<User> <div> <users> a<b");
    }
}
