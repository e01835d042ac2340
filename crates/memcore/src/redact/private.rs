//! Finds text that the user wrapped in `<private>` tags.

use std::borrow::Cow;
use std::ops::Range;

use super::scan::{replace, run_length, strip_word};

const OPEN: &str = "<private>";
const CLOSE: &str = "</private>";
const MASK: &str = "[private]";

/// How much a tag hides when nothing closes it, and it is not in code.
#[derive(Clone, Copy)]
pub(crate) enum Unclosed {
    /// The rest of the text. In a message, hiding too much is the safe mistake.
    ToEnd,
    /// Nothing. This finds only the spans that are closed.
    Nothing,
    /// To the end of its block, or else of its line. The function finds a text's blocks, in order.
    InBlock(fn(&str) -> Vec<Range<usize>>),
}

pub(crate) fn without_private(text: &str, unclosed: Unclosed) -> Cow<'_, str> {
    replace(text, private_spans(text, unclosed), MASK)
}

/// Finds the private spans. They may nest, and are in no order.
pub(crate) fn private_spans(text: &str, unclosed: Unclosed) -> Vec<Range<usize>> {
    let is_at = |at: usize, tag: &str| strip_word(&text[at..], tag).is_some();
    let tags =
        || memchr::memchr_iter(b'<', text.as_bytes()).filter(|&at| is_at(at, OPEN) || is_at(at, CLOSE));
    if tags().next().is_none() {
        return Vec::new();
    }
    let code = code_spans(text);
    let (mut spans, mut open) = (Vec::new(), Vec::<usize>::new());
    for at in tags() {
        let inline = containing(&code, at).filter(|code| !text[code.end..].starts_with("```"));
        if is_at(at, OPEN) {
            let only_names_it = text[..at].ends_with('`') && text[at + OPEN.len()..].starts_with('`');
            open.extend((!only_names_it).then_some(at));
        } else if let Some(start) = open.pop_if(|start| inline.is_none_or(|code| code.contains(start))) {
            spans.push(start..at + CLOSE.len());
        }
    }
    let blocks = match unclosed {
        Unclosed::Nothing => return spans,
        Unclosed::InBlock(blocks) if !open.is_empty() => Some(blocks(text)),
        _ => None,
    };
    let mut hidden_to = 0;
    for start in open {
        if start < hidden_to {
            continue;
        }
        let in_code = containing(&code, start);
        let line_end = || text[start..].find('\n').map_or(text.len(), |length| start + length);
        hidden_to = match (in_code, &blocks) {
            (Some(code), _) => code.end,
            (None, Some(blocks)) => containing(blocks, start).map_or_else(line_end, |block| block.end),
            (None, None) => text.len(),
        };
        let end = start + text[start..hidden_to].trim_end().len();
        spans.extend((in_code.is_none() || end > start + OPEN.len()).then_some(start..end));
    }
    spans
}

fn containing(spans: &[Range<usize>], at: usize) -> Option<&Range<usize>> {
    spans.get(spans.partition_point(|span| span.end <= at)).filter(|span| span.contains(&at))
}

/// Finds the code between two fences, or between backticks on one line.
fn code_spans(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut open, mut at) = (Vec::new(), None::<(usize, usize)>, 0);
    while let Some(gap) = memchr::memchr2(b'`', b'\n', &text.as_bytes()[at..]) {
        let start = at + gap;
        let marks = run_length(&text[start..], |byte| byte == b'`');
        at = start + marks.max(1);
        match open {
            Some((_, ..3)) if marks == 0 => open = None,
            Some((from, opening)) if opening == marks => {
                spans.push(from..start);
                open = None;
            }
            None if marks > 0 => open = Some((at, marks)),
            _ => {}
        }
    }
    spans
}
