//! Reads the text fields of a Markdown file's YAML front matter.
//!
//! It does not use a YAML library. With `yaml-rust2`, built for size, `session-start` grows by 103 KB to
//! 2,067,456 bytes, and its limit is 2,000,000. A library would also refuse a whole header for
//! `description: Fix: retry`, which people and models often write.

use std::ops::Range;

/// Returns the length of the front matter. `---` at the top of a file starts one only when a `key:`
/// follows.
pub(crate) fn length(file: &str) -> usize {
    let mut lines = file.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else { return 0 };
    let first = lines.clone().find(|line| !is_blank(line));
    let is_key = |line: &str| {
        let starts_at_once = file[opening.len()..].starts_with(line);
        let is_item = ["- ", "* ", "+ "].iter().any(|bullet| line.trim_start().starts_with(bullet));
        line.split_once(':')
            .is_some_and(|(key, _)| !is_item && (starts_at_once || !key.trim_end().contains(' ')))
    };
    if !first.is_some_and(is_key) {
        return 0;
    }
    let mut length = opening.len();
    for line in lines {
        length += line.len();
        if matches!(line.trim_end(), "---" | "...") {
            return length;
        }
    }
    0
}

/// Reads a field from the top level or from under `metadata`. The items of a list are joined by commas.
pub(crate) fn field(file: &str, name: &str) -> Option<String> {
    let yaml = &file[..length(file)];
    let nested = || {
        let metadata = raw_value(yaml, "metadata")?;
        match metadata.trim().strip_prefix('{') {
            Some(pairs) => flow_items(pairs).into_iter().find_map(|pair| after_key(pair.trim(), name)),
            None => raw_value(metadata.split_once('\n')?.1, name),
        }
    };
    raw_value(yaml, name).or_else(nested).map(text_of).filter(|text| !text.is_empty())
}

/// Returns the range of each top-level field, with all the lines that belong to it.
pub(crate) fn top_level_spans(file: &str) -> Vec<Range<usize>> {
    field_spans(&file[..length(file)])
}

fn field_spans(yaml: &str) -> Vec<Range<usize>> {
    let (mut spans, mut at) = (Vec::<Range<usize>>::new(), 0);
    let level = yaml.lines().find(|line| !is_blank(line)).map_or(0, indent);
    for line in yaml.split_inclusive('\n') {
        let goes_on = indent(line) > level || line.trim().is_empty() || line.trim_start().starts_with("- ");
        match spans.last_mut() {
            Some(span) if goes_on => span.end += line.len(),
            _ => spans.push(at..at + line.len()),
        }
        at += line.len();
    }
    spans
}

fn raw_value<'a>(yaml: &'a str, name: &str) -> Option<&'a str> {
    field_spans(yaml).into_iter().find_map(|span| after_key(yaml[span].trim_start(), name))
}

fn after_key<'a>(field: &'a str, name: &str) -> Option<&'a str> {
    let (key, value) = field.split_once(':')?;
    (key.trim_end().trim_matches(['"', '\'']) == name).then_some(value)
}

fn text_of(raw: &str) -> String {
    let mut value = raw.trim();
    // An anchor, a tag or a comment may come first.
    while value.starts_with(['&', '#']) || value.starts_with("!!") {
        let end = if value.starts_with('#') { value.find('\n') } else { value.find(char::is_whitespace) };
        value = value[end.unwrap_or(value.len())..].trim_start();
    }
    let (first, rest) = value.split_once('\n').unwrap_or((value, ""));
    let list =
        |items: Vec<&str>| items.into_iter().map(|item| scalar(item.trim())).collect::<Vec<_>>().join(", ");
    match without_comment(first).trim_end_matches(|mark: char| "+-".contains(mark) || mark.is_ascii_digit()) {
        "|" => {
            let level = rest.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
            rest.lines().map(|line| line.get(level..).unwrap_or_default()).collect::<Vec<_>>().join("\n")
        }
        ">" => folded(rest.lines()),
        _ if value.starts_with("- ") => {
            list(value.lines().filter_map(|line| line.trim().strip_prefix("- ")).collect())
        }
        _ if value.starts_with('[') && value.ends_with(']') => list(flow_items(&value[1..])),
        _ => scalar(value),
    }
}

fn scalar(value: &str) -> String {
    let quoted = quoted_length(value).filter(|&length| is_blank(&value[length..]));
    match quoted.map(|length| &value[1..length - 1]) {
        Some(inside) if value.starts_with('"') => unescaped(&folded(inside.lines())),
        Some(inside) => folded(inside.lines()).replace("''", "'"),
        None if matches!(without_comment(value), "~" | "null") => String::new(),
        None => folded(value.lines().filter(|line| !line.trim_start().starts_with('#')).map(without_comment)),
    }
}

/// Returns the length of the quoted string at the start of a value, with both quotes.
fn quoted_length(value: &str) -> Option<usize> {
    let quote = value.chars().next().filter(|first| "\"'".contains(*first))?;
    let mut characters = value.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if quote == '"' && character == '\\' || quote == '\'' && value[at..].starts_with("''") {
            characters.next();
        } else if character == quote {
            return Some(at + 1);
        }
    }
    None
}

/// Splits `[…]` or `{…}` at its commas, given the text after the opening bracket.
fn flow_items(mut rest: &str) -> Vec<&str> {
    let mut items = Vec::new();
    loop {
        rest = rest.trim_start();
        let quoted = quoted_length(rest).unwrap_or(0);
        let Some(length) = rest[quoted..].find([',', ']', '}']) else { return items };
        items.extend(Some(&rest[..quoted + length]).filter(|item| !item.is_empty()));
        rest = &rest[quoted + length + 1..];
    }
}

/// Joins lines with spaces, as YAML folds them. An empty line stands for a line end.
fn folded<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let lines: Vec<&str> = lines.map(str::trim).collect();
    let paragraphs: Vec<String> = lines.split(|line| line.is_empty()).map(|lines| lines.join(" ")).collect();
    paragraphs.join("\n").trim().to_owned()
}

fn unescaped(quoted: &str) -> String {
    let (mut text, mut rest) = (String::new(), quoted);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let mut letters = escape.chars();
        let letter = letters.next().unwrap_or('\\');
        let digits = match letter {
            'x' => 2,
            'u' => 4,
            'U' => 8,
            _ => 0,
        };
        let number = letters.as_str().get(..digits).and_then(|hex| u32::from_str_radix(hex, 16).ok());
        text += plain;
        text.extend(match letter {
            'n' => Some('\n'),
            't' => Some('\t'),
            // A backslash before a line end, which is a space by now, joins the lines.
            'r' | ' ' => None,
            _ => number.map_or(Some(letter), char::from_u32),
        });
        rest = &letters.as_str()[number.map_or(0, |_| digits)..];
    }
    text + rest
}

fn without_comment(line: &str) -> &str {
    line.split(" #").next().unwrap_or(line).trim_end()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(yaml: &str, name: &str) -> Option<String> {
        let file = format!("---\n{yaml}\n---\nbody\n");
        assert_eq!(field(&file.replace('\n', "\r\n"), name), field(&file, name));
        field(&file, name)
    }

    #[test]
    fn every_form_of_a_scalar_and_a_list_is_read() {
        for (yaml, expected) in [
            ("a: >-\n  one\n  two\n\n  three\nb: x", "one two\nthree"),
            ("a: |+ # kept\n  one\n    # two\nb: x", "one\n  # two"),
            ("a: one\n  two # note\n# other\nb: x", "one two"),
            ("a:\n  one\n  two", "one two"),
            ("a: 'it''s # here'", "it's # here"),
            ("a: \"\\\"caf\\u00e9\\\" \\\\ one\n  two\\n\\x41\" # note", "\"café\" \\ one two\nA"),
            ("# note\n\n\"a\" : &first !!str one", "one"),
            ("a: [one, \"two, three\", 'four']", "one, two, three, four"),
            ("a:\n- one\n- \"two\"\nb: x", "one, two"),
            ("metadata:\n  b: x\n  a: one", "one"),
            ("metadata: {b: x, a: one}", "one"),
            ("b: |\n  a: not this\na: one", "one"),
            ("a: Fix: \"quoted\" and C#", "Fix: \"quoted\" and C#"),
            ("a: \"Quoted\" at the start", "\"Quoted\" at the start"),
        ] {
            assert_eq!(read(yaml, "a").as_deref(), Some(expected), "{yaml}");
        }
        assert_eq!(
            ["a: ~", "a:", "b: >\n  a: x", "data: x"].map(|yaml| read(yaml, "a")),
            [const { None }; 4]
        );
    }

    #[test]
    fn a_rule_above_notes_is_no_front_matter() {
        assert_eq!(
            ["---\n- a: b\n---\n", "---\n\n# Title\nSome words: more\n---\n", "---\na: b\n"].map(length),
            [0; 3]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn a_json_string_reads_back_and_no_text_fails(text in "[a-z](\\PC|[\"'\\\\#:>|\\[\\], ]){0,30}[a-z]", noise in "(\\PC|[\"'\\\\#:>|&\\[\\]{}, \nux-]){0,40}") {
            prop_assert_eq!(read(&format!("a: {}", serde_json::json!(text)), "a"), Some(text));
            prop_assert_eq!(read(&format!("b: one\na: {noise}"), "b"), Some("one".into()));
            field(&format!("---\na: {noise}\nmetadata: {noise}\n---\n"), "a");
        }
    }
}
