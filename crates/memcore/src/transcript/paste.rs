//! Tells what the user typed from what they pasted, which may be anyone's words.

use std::collections::HashMap;

/// Opens the prompt with which the client starts work on a plan that the user approved.
pub const APPROVED_PLAN: &str = "Implement the following plan:";
const OPEN: &str = "<pasted_content";
const CLOSE: &str = "</pasted_content";
/// People seldom type more than this. Of a longer text only the first and last paragraphs count as typed.
const MAX_TYPED_BYTES: usize = 3000;

#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    Typed(&'a str),
    Pasted(&'a str),
}

pub fn wrap(text: &str) -> String {
    format!("{OPEN} id=\"plan\">\n{text}\n{CLOSE} id=\"plan\">")
}

pub fn pieces(message: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut rest) = (Vec::new(), message);
    while let Some((typed, tagged)) = rest.split_once(OPEN)
        && let Some((id, body)) = tagged.split_once('>')
    {
        // The closing tag repeats a random id, so pasted text cannot end the paste early.
        let closed = body.split_once(&format!("{CLOSE}{id}>"));
        let (pasted, after) = closed.or_else(|| body.rsplit_once(&format!("{CLOSE}>"))).unwrap_or((body, ""));
        pieces.extend([Piece::Typed(typed), Piece::Pasted(pasted.trim())]);
        rest = after;
    }
    pieces.push(Piece::Typed(rest));
    pieces
}

/// Returns the message with each paste replaced by `show(paste)`.
pub fn map_pasted(message: &str, show: impl Fn(&str) -> String) -> String {
    let shown = pieces(message).into_iter().map(|piece| match piece {
        Piece::Typed(typed) => typed.trim().to_owned(),
        Piece::Pasted(pasted) => show(pasted),
    });
    shown.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Returns the paragraphs that are surely the user's own. Clients do not tag every paste, so code fences,
/// quoted lines, tagged elements and the middle of a very long text are left out too.
pub fn typed(message: &str) -> Vec<&str> {
    let stretches = pieces(message).into_iter().filter_map(|piece| match piece {
        Piece::Typed(typed) => Some(typed),
        Piece::Pasted(_) => None,
    });
    let unfenced = stretches.flat_map(|typed| typed.split("```").step_by(2));
    let mut paragraphs: Vec<&str> = unfenced.flat_map(outside_elements).flat_map(paragraphs).collect();
    if paragraphs.iter().map(|paragraph| paragraph.len()).sum::<usize>() > MAX_TYPED_BYTES {
        paragraphs.drain(1..paragraphs.len().max(2) - 1);
        paragraphs.retain(|paragraph| paragraph.len() <= MAX_TYPED_BYTES);
    }
    paragraphs
}

/// Splits a text at blank and quoted lines.
fn paragraphs(text: &str) -> Vec<&str> {
    let (mut found, mut start, mut at) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        if line.trim().is_empty() || line.trim_start().starts_with('>') {
            found.push(text[start..at].trim());
            start = at + line.len();
        }
        at += line.len();
    }
    found.push(text[start..].trim());
    found.retain(|paragraph| !paragraph.is_empty());
    found
}

/// Returns the text outside tags. An element ends at its last closing tag, so its text cannot end it early.
fn outside_elements(text: &str) -> Vec<&str> {
    let closings = text.match_indices("</").filter_map(|(at, _)| Some((tag_name(&text[at + 2..])?, at)));
    let last_closing: HashMap<&str, usize> = closings.collect();
    let (mut outside, mut start) = (Vec::new(), 0);
    for (at, _) in text.match_indices('<') {
        if at >= start
            && let Some(name) = tag_name(&text[at + 1..])
            && let Some(&closing) = last_closing.get(name).filter(|&&closing| closing > at)
        {
            outside.push(&text[start..at]);
            start = closing + "</".len() + name.len();
            start += usize::from(text[start..].starts_with('>'));
        }
    }
    outside.push(&text[start..]);
    outside
}

/// Returns the name in a tag, given the text after its `<` or `</`.
pub fn tag_name(text: &str) -> Option<&str> {
    let end = text.find(|mark: char| !mark.is_ascii_alphanumeric() && !"-_:".contains(mark))?;
    let is_tag = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text[end..].starts_with(|next: char| next == '>' || next.is_whitespace());
    is_tag.then(|| &text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_may_be_anothers_words_is_not_typed() {
        let message =
            "Look:\n> quoted\nin Vec<u8> <note a=\"1\">x</note> y</note> too ```code``` so\n\nfix it";
        assert_eq!(typed(message), ["Look:", "in Vec<u8>", "too", "so", "fix it"]);
        let log = "a line of a log\n\n".repeat(300);
        assert_eq!(typed(&format!("Why?\n\n{log}Tell me.")), ["Why?", "Tell me."]);
        assert!(typed(&"x".repeat(4000)).is_empty());
    }
}
