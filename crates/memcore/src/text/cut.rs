//! Makes text fit, and shows where it was cut.

/// Joins lines, and drops the characters that cannot be seen.
pub fn one_line(text: &str) -> String {
    crate::visible(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Cuts a text to at most `max_chars` characters. If it was cut, the last one is `…`.
pub fn shorten(text: &str, max_chars: usize) -> String {
    if text.chars().nth(max_chars).is_none() {
        return text.to_owned();
    }
    let head: String = text.chars().take(max_chars.saturating_sub(1)).collect();
    format!("{}…", head.trim_end())
}

/// Joins the lines of a text, and then shortens it.
pub fn short_line(text: &str, max_chars: usize) -> String {
    shorten(&one_line(text), max_chars)
}

/// Shortens a text after a whole sentence, or else a whole word, if that keeps over a third of what fits.
pub fn shorten_to_sentence(text: &str, max_chars: usize) -> String {
    let short = shorten(text, max_chars);
    let end = |mark: &str| short.rfind(mark).filter(|&at| at > short.len() / 3).map(|at| at + mark.len());
    match end(". ").max(end("。")).or(end(" ")).filter(|_| short != text) {
        Some(end) => format!("{}…", &short[..end]),
        None => short,
    }
}

/// Returns the end of a Markdown text on one line, without code blocks. It starts with a sentence, unless
/// the last one alone does not fit. Tables are left out.
pub fn last_sentences(markdown: &str, max_chars: usize) -> String {
    let prose = markdown.split("```").step_by(2).collect::<String>().replace("**", "");
    let lines = prose.lines().filter(|line| line.contains(char::is_alphanumeric) && !line.starts_with('|'));
    let sentences: Vec<String> = lines.flat_map(super::split::sentences).map(one_line).collect();
    let mut chars = 0;
    let fits = |sentence: &&String| {
        chars += sentence.chars().count() + 1;
        chars <= max_chars
    };
    let first = sentences.len() - sentences.iter().rev().take_while(fits).count();
    let kept = sentences[first..].join(" ");
    if first == 0 {
        return kept;
    }
    if !kept.is_empty() {
        return format!("…{kept}");
    }
    let longer = sentences[first - 1..].join(" ");
    let end: String = longer.chars().skip(longer.chars().count().saturating_sub(max_chars)).collect();
    format!("…{}", end.split_once(' ').map_or(&*end, |(_, words)| words))
}

/// Keeps `max_chars` from the start and the end, where people put the request, and counts the rest.
pub fn shorten_middle(text: &str, max_chars: usize) -> String {
    let length = text.chars().count();
    if length <= max_chars {
        return text.to_owned();
    }
    let cut = length - max_chars;
    let head_chars = max_chars * 2 / 3;
    let head: String = text.chars().take(head_chars).collect();
    let tail: String = text.chars().skip(head_chars + cut).collect();
    format!("{head} […{cut} characters cut…] {tail}")
}

/// Keeps about this many bytes from each end of a text, on two lines. It costs the same for any length.
pub fn head_and_tail(text: &str, bytes: usize) -> std::borrow::Cow<'_, str> {
    if text.len() <= 2 * bytes {
        return text.into();
    }
    let boundary = |near: usize| (0..=near).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    format!("{}\n{}", &text[..boundary(bytes)], &text[boundary(text.len() - bytes)..]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortening_counts_characters_and_shows_the_cut() {
        assert_eq!(shorten("日本語です", 5), "日本語です");
        assert_eq!(shorten("日本語です", 4), "日本語…");
        assert_eq!(shorten_middle("ab日本語yz", 3), "ab […4 characters cut…] z");
    }

    #[test]
    fn the_end_of_a_text_starts_with_a_sentence_or_else_a_word() {
        let reply = "It is **fixed** now.\n```\nmake\n```\n---\nAll tests pass. Shall I push?";
        assert_eq!(last_sentences(reply, 80), "It is fixed now. All tests pass. Shall I push?");
        assert_eq!(last_sentences(reply, 32), "…All tests pass. Shall I push?");
        assert_eq!(last_sentences(reply, 10), "…I push?");
    }
}
