//! Finds the commands that a line of PowerShell would run, as the client's PowerShell tool gives it.
//!
//! It splits statements and words, and knows no grammar. A keyword such as `if` comes out as a command of that
//! name, and what is inside a string is never one.

use crate::shell::{Command, change_directory};

pub(crate) fn commands(line: &str) -> Vec<Command> {
    let (mut found, mut next, mut rest) = (Vec::new(), Command::default(), line);
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r']);
        if let Some(continued) = ["`\n", "`\r\n"].iter().find_map(|ending| rest.strip_prefix(ending)) {
            rest = continued;
        } else if let Some(comment) = rest.strip_prefix("<#") {
            rest = comment.split_once("#>").map_or("", |(_, after)| after);
        } else if rest.starts_with('#') {
            rest = rest.trim_start_matches(|character| character != '\n');
        } else if rest.is_empty() || rest.starts_with(ends_statement) {
            let mut directory = next.directory.clone();
            if next.words.first().is_some_and(|program| ["cd", "Set-Location"].contains(&program.as_str())) {
                change_directory(&mut directory, next.words.get(1));
            }
            let length = if rest.starts_with("||") { 2 } else { 1 };
            let is_filter = length == 1 && rest.starts_with('|');
            let ended = std::mem::replace(&mut next, Command { is_filter, directory, ..Command::default() });
            found.extend((!ended.words.is_empty()).then_some(ended));
            let Some(after) = rest.get(length..) else { return found };
            rest = after;
        } else {
            let word = take_word(&mut rest);
            // In `$result = npm test`, the command comes after the sign.
            if word == "=" && matches!(&next.words[..], [variable] if variable.starts_with('$')) {
                next.words.clear();
            } else if !word.contains(">&") {
                next.words.push(word);
            }
        }
    }
}

/// `&` also comes before a quoted program, where it ends nothing but is no word either.
fn ends_statement(character: char) -> bool {
    "\n;|&(){}".contains(character)
}

/// Takes a word from the start of the text, and returns it without its quotes and escapes.
fn take_word(text: &mut &str) -> String {
    for (opening, closing) in [("@'", "\n'@"), ("@\"", "\n\"@")] {
        if let Some((document, after)) = text.strip_prefix(opening).and_then(|rest| rest.split_once(closing))
        {
            *text = after;
            return document.trim().to_owned();
        }
    }
    let (mut word, mut quote, mut characters) = (String::new(), None, text.chars());
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '&') if word.ends_with('>') => word.push(character),
            (None, _) if " \t\r".contains(character) || ends_statement(character) => break,
            (None | Some('"'), '`') => word.extend(characters.next()),
            (None, '\'' | '"') => quote = Some(character),
            // A quote that is written twice stands for itself.
            (Some(open), _) if open == character && characters.as_str().starts_with(open) => {
                word.extend(characters.next())
            }
            (Some(open), _) if open == character => quote = None,
            _ => word.push(character),
        }
        *text = characters.as_str();
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs_npm_install(line: &str) -> bool {
        commands(line).iter().any(|command| command.starts_with(&["npm".into(), "install".into()]))
    }

    #[test]
    fn a_command_is_found_in_any_statement() {
        for line in [
            "npm install",
            r"cd C:\shop\; npm.cmd install 2>&1 | Out-Null",
            r#"& "C:\Program Files\nodejs\npm.cmd" install"#,
            "git pull; if ($?) { npm install }",
            "$env:CI = 'it''s on'\r\n$log = npm `\r\n install",
            "<# first #> git pull && npm install # then",
        ] {
            assert!(runs_npm_install(line), "{line}");
        }
    }

    #[test]
    fn text_is_no_command() {
        for line in [
            "echo 'a; npm install'",
            "echo \"a`\"; npm install\"",
            "git commit -m @'\nDon't\nnpm install\n'@",
            "# npm install",
            "<# a\nnpm install #>",
            "echo 'open; npm install",
            "`",
        ] {
            assert!(!runs_npm_install(line), "{line}");
        }
    }

    #[test]
    fn words_keep_their_backslashes_and_a_pipe_makes_a_filter() {
        let found = commands(r"cd /tmp; .\run.bat a\b '' 2>&1 | sort || exit");
        assert_eq!(found[1].words, [r".\run.bat", r"a\b", ""]);
        assert_eq!((found[1].program(), found[1].directory.as_deref()), ("run", Some("/tmp")));
        assert_eq!(
            Vec::from_iter(found.iter().map(|command| command.is_filter)),
            [false, false, true, false]
        );
    }
}
