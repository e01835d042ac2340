//! Reads the text formats of Windows. Nothing here calls the system, so the tests run everywhere.

/// Turns `\\?\C:\a` into `C:\a`, and `\\?\UNC\host\a` into `\\host\a`. Other paths have no shorter form.
pub fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.get(1..2) == Some(":")).then(|| rest.to_owned()),
    }
}

/// Splits a command line as the C runtime does, with a zero byte after each argument. The system's own function
/// is in `shell32.dll`, which every hook would then have to load.
pub fn split_command_line(line: &str) -> String {
    let (mut split, mut is_quoted, mut has_begun) = (String::new(), false, false);
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            ' ' | '\t' if !is_quoted => {
                split.extend(std::mem::take(&mut has_begun).then_some('\0'));
                continue;
            }
            '\\' => {
                // Backslashes escape only when a quote follows them.
                let count = 1 + std::iter::from_fn(|| characters.next_if_eq(&'\\')).count();
                let escapes = characters.peek() == Some(&'"');
                split.push_str(&"\\".repeat(if escapes { count / 2 } else { count }));
                split.extend(characters.next_if(|_| escapes && count % 2 == 1));
            }
            '"' => match characters.next_if(|&next| is_quoted && next == '"') {
                Some(quote) => split.push(quote),
                None => is_quoted = !is_quoted,
            },
            _ => split.push(character),
        }
        has_begun = true;
    }
    split.extend(has_begun.then_some('\0'));
    split
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drives_and_shares_lose_the_verbatim_prefix() {
        assert_eq!(without_verbatim_prefix(r"\\?\C:\a\é").as_deref(), Some(r"C:\a\é"));
        assert_eq!(without_verbatim_prefix(r"\\?\UNC\host\share\a").as_deref(), Some(r"\\host\share\a"));
        assert_eq!([r"\\?\Volume{1}\a", r"C:\a", r"\\?\"].map(without_verbatim_prefix), [None, None, None]);
    }

    #[test]
    fn a_command_line_is_split_by_its_quotes_and_backslashes() {
        for (line, arguments) in [
            (r#""C:\Program Files\claude.exe"  -p """#, &[r"C:\Program Files\claude.exe", "-p", ""][..]),
            (r#"c --settings "{\"a\": \"D:\\b\"}" "#, &["c", "--settings", r#"{"a": "D:\\b"}"#]),
            (r#"c "D:\a b\\" x\\\"y"#, &["c", r"D:\a b\", r#"x\"y"#]),
            (r#"c "a ""b"" c" d"e f"g"#, &["c", r#"a "b" c"#, "de fg"]),
            ("", &[]),
        ] {
            assert_eq!(Vec::from_iter(split_command_line(line).split_terminator('\0')), arguments, "{line}");
        }
    }
}
