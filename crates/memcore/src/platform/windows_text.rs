//! Reads the text formats of Windows. Nothing here calls the system, so the tests run everywhere.

/// Turns `\\?\C:\a` into `C:\a`, and `\\?\UNC\host\a` into `\\host\a`. Other paths have no shorter form.
pub fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.get(1..2) == Some(":")).then(|| rest.to_owned()),
    }
}

/// Turns `/c/a/b` into `C:\a\b`.
pub fn from_git_bash(path: &str) -> Option<String> {
    let [b'/', letter, rest @ ..] = path.as_bytes() else { return None };
    (letter.is_ascii_alphabetic() && matches!(rest, [] | [b'/', ..])).then(|| {
        format!(
            r"{}:\{}",
            path[1..2].to_ascii_uppercase(),
            path[2..].trim_start_matches('/').replace('/', r"\")
        )
    })
}

/// Turns `C:\a\b` into `/c/a/b`.
pub fn to_git_bash(path: &str) -> String {
    let path = path.replace('\\', "/");
    let on_drive = path.split_once(':').filter(|(letter, _)| letter.len() == 1);
    on_drive.map(|(letter, rest)| format!("/{}{rest}", letter.to_ascii_lowercase())).unwrap_or(path)
}

/// Tells whether a name means a device, as `nul` and `con.md` do in every folder.
pub fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(' ').to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    matches!(&*stem, "con" | "prn" | "aux" | "nul" | "conin$" | "conout$")
        || port.is_some_and(|number| number.chars().count() == 1 && number.contains(char::is_numeric))
}

/// Tells whether a name means just what it says. A colon opens a drive or a file's hidden stream, a final dot or
/// space is dropped, and `MEMORY~1` can be the short name of another file.
pub fn is_plain_name(name: &str) -> bool {
    let is_short_name =
        name.split('~').skip(1).any(|after| after.starts_with(|first: char| first.is_ascii_digit()));
    !name.contains(|character: char| character.is_control() || r#"\/:*?"<>|"#.contains(character))
        && !name.ends_with(['.', ' '])
        && !is_short_name
        && !is_device_name(name)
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
    fn git_bash_has_a_folder_for_each_drive() {
        assert_eq!(from_git_bash("/c/a b/é").as_deref(), Some(r"C:\a b\é"));
        assert_eq!(from_git_bash("/d").as_deref(), Some(r"D:\"));
        assert_eq!(["/usr/bin", "/é/a", "/1/a", "c/a", "/"].map(from_git_bash), [const { None }; 5]);
        assert_eq!([r"C:\a b\c", r"\\host\share\a"].map(to_git_bash), ["/c/a b/c", "//host/share/a"]);
    }

    #[test]
    fn a_name_that_leads_elsewhere_is_not_plain() {
        for name in [
            r"..\a.md",
            "C:a.md",
            "a.md:b",
            "a.",
            "a ",
            "..",
            "NUL",
            "con.md",
            "aux .a.md",
            "COM¹",
            "a?",
            "LONGNA~1.md",
        ] {
            assert!(!is_plain_name(name), "{name}");
        }
        for name in ["a.md", ".claude", "console.md", "com10.md", "日本語 notes.md", "a~b.md"] {
            assert!(is_plain_name(name), "{name}");
        }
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
