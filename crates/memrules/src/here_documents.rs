//! Takes the here-documents out of a shell line before it is parsed. They hold no commands, and the parser's
//! tokenizer can panic or never return on a line that has one.

/// Stands where a `<<` was, as the start of a file's name.
pub(crate) const MARK: char = '\u{1}';

/// Returns the line with each `<<` as a plain redirection, and the text of its here-documents.
pub(crate) fn split(line: &str) -> (String, String) {
    let (mut kept, mut texts) = (String::new(), String::new());
    let line = line.replace("\\\n", "");
    let mut rows = line.split_inclusive('\n');
    while let Some(row) = rows.next() {
        let mut parts = row.split("<<");
        kept += parts.next().unwrap_or_default();
        for rest in parts {
            kept.extend(["<", &MARK.to_string(), rest.trim_start_matches(['<', '-', ' ', '\t'])]);
            let Some(name) = delimiter(rest) else { continue };
            let is_end = |row: &&str| row.trim_start_matches('\t').trim_end_matches(['\n', '\r']) == name;
            // With no end, it is a shift in arithmetic, unless it is named as delimiters are.
            if name.starts_with(char::is_uppercase) || rows.clone().any(|row| is_end(&row)) {
                texts.extend(rows.by_ref().take_while(|row| !is_end(row)));
            }
        }
    }
    (kept, texts)
}

/// Reads the word after `<<`. A third `<` gives a word as the input, which has no delimiter.
fn delimiter(rest: &str) -> Option<&str> {
    let word = rest.strip_prefix('-').unwrap_or(rest).trim_start_matches([' ', '\t', '\\']);
    match word.chars().next()? {
        quote @ ('\'' | '"') => Some(word[1..].split_once(quote)?.0),
        _ => word
            .split(|mark: char| mark.is_whitespace() || ";|&<>()'\"".contains(mark))
            .next()
            .filter(|name| !name.is_empty()),
    }
}
