//! Tells what the user typed from what they pasted, which may be anyone's words.

const OPEN: &str = "<pasted_content";
const CLOSE: &str = "</pasted_content";

#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    Typed(&'a str),
    Pasted(&'a str),
}

pub(super) fn wrap(text: &str) -> String {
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

/// The message with each paste replaced by `show(paste)`.
pub fn map_pasted(message: &str, show: impl Fn(&str) -> String) -> String {
    let shown = pieces(message).into_iter().map(|piece| match piece {
        Piece::Typed(typed) => typed.trim().to_owned(),
        Piece::Pasted(pasted) => show(pasted),
    });
    shown.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The stretches that are surely the user's own: outside pastes, and outside code fences, which is
/// how a paste shows in clients that do not tag it.
pub fn typed(message: &str) -> Vec<&str> {
    let stretches = pieces(message).into_iter().filter_map(|piece| match piece {
        Piece::Typed(typed) => Some(typed),
        Piece::Pasted(_) => None,
    });
    stretches.flat_map(|typed| typed.split("```").step_by(2)).collect()
}
