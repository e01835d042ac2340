//! Brings two copies of one note into the same form. Entry keys are hashes of these forms, so they must
//! not change.

use super::code;

const FULL_STOPS: [char; 2] = ['.', '。'];

/// Removes case, extra spaces, the pin, emphasis and the full stop.
pub fn normalise(text: &str) -> String {
    let plain = text.replace("\\@", "@").replace("**", "");
    single_spaced(&plain).trim_end_matches(FULL_STOPS).to_lowercase()
}

/// Works like `normalise`, but code keeps its spelling.
pub fn normalise_prose(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for piece in code::pieces(&text.replace("\\@", "@")) {
        if piece.plain_word.is_some() {
            plain += piece.text;
            continue;
        }
        let is_glob = piece.text.contains("/**") || piece.text.contains("**/");
        let bare = if is_glob { piece.text.to_owned() } else { piece.text.replace("**", "") };
        plain += &if piece.is_code() { bare } else { bare.to_lowercase() };
    }
    let line = single_spaced(&plain);
    let sentence = line.trim_end_matches(FULL_STOPS);
    // As in `git add .` and `go test ./...`.
    let ends_in_path = sentence.ends_with(' ') || sentence.ends_with("./");
    if ends_in_path { line } else { sentence.to_owned() }
}

fn single_spaced(text: &str) -> String {
    let plain = text.replace(['📌', '\u{fe0f}'], "");
    let words = plain.split(|character: char| character.is_whitespace() || character.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
