//! Redacts a whole Markdown file, in which an unclosed `<private>` ends with its entry or paragraph.

use std::borrow::Cow;
use std::ops::Range;

use super::Document;
use crate::redact::{self, Unclosed};

const IN_ENTRY: Unclosed = Unclosed::InBlock(entry_spans);

pub fn redact_markdown(file: &str) -> String {
    redact::redact_with(file, IN_ENTRY)
}

/// Masks only the `<private>` spans. Call it before cutting a file into parts, which may split a span.
pub fn markdown_without_private(file: &str) -> Cow<'_, str> {
    redact::without_private(file, IN_ENTRY)
}

fn entry_spans(file: &str) -> Vec<Range<usize>> {
    let document = Document::parse(file);
    let front_matter = crate::front_matter::top_level_spans(file);
    front_matter.into_iter().chain(document.entries().iter().map(|entry| entry.span.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unclosed_tag_ends_with_its_block_and_a_closed_one_at_its_end() {
        for (file, expected) in [
            ("a <private>b\nc\n\nd\n", "a [private]\n\nd\n"),
            ("- a <private>b\r\n  - c\r\n\r\n  d\r\n- e\r\n", "- a [private]\r\n- e\r\n"),
            ("# a <private> b\nc\n", "# a [private]\nc\n"),
            ("---\nname: a <private>\n  b\ntype: c\n---\nd", "---\nname: a [private]\ntype: c\n---\nd"),
            ("a <private>b\n\nc\n\nd</private> e", "a [private] e"),
            ("- a <private>b\n- c\n- <private>d</private> e\n", "- a [private]\n- c\n- [private] e\n"),
        ] {
            assert_eq!(redact_markdown(file), expected);
        }
    }
}
