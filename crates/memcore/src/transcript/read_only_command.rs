//! Recognises shell commands that only read. That one of them worked tells a later session nothing.

const READ_ONLY: [&str; 21] = [
    "cd",
    "ls",
    "cat",
    "head",
    "tail",
    "grep",
    "rg",
    "find",
    "wc",
    "pwd",
    "echo",
    "which",
    "tree",
    "sleep",
    "sed -n",
    "git status",
    "git diff",
    "git log",
    "git show",
    "git branch",
    "git ls-tree",
];
/// These count as read-only when they come after another command.
const FILTERS: [&str; 10] = ["sort", "uniq", "cut", "tr", "jq", "awk", "sed", "column", "nl", "true"];
/// Options with which a read-only command writes or runs something after all.
const WRITING_OPTIONS: [(&str, &[&str]); 6] = [
    ("find", &["-delete", "-exec", "-ok", "-fprint", "-fls"]),
    ("sed", &["-i", "--in-place"]),
    ("sort", &["-o", "--output"]),
    ("tree", &["-o"]),
    ("git", &["--output"]),
    (
        "git branch",
        &["-d", "-D", "-m", "-M", "-c", "-C", "-f", "-u", "--delete", "--move", "--set", "--unset"],
    ),
];
const HARMLESS_REDIRECTS: [&str; 6] =
    ["2>&1", ">&2", "&>/dev/null", "&> /dev/null", ">/dev/null", "> /dev/null"];

pub(super) fn is_read_only(line: &str) -> bool {
    let Some(line) = without_quoted_text(line) else { return false };
    let line = HARMLESS_REDIRECTS.iter().fold(line, |line, redirect| line.replace(redirect, ""));
    let mut steps = line.split(['\n', ';', '&', '|', '(', ')', '`']).map(str::trim).enumerate();
    !line.contains('>')
        && steps.all(|(at, step)| {
            let is_known =
                READ_ONLY.iter().chain(FILTERS.iter().filter(|_| at > 0)).any(|name| runs(step, name));
            step.is_empty() || is_known && !writes(step) || is_memory_lookup(step)
        })
}

/// Recognises a `claude-memory` command that only reads. The skills call it by its path, in quotes.
pub(super) fn is_memory_lookup(command: &str) -> bool {
    let Some((path, rest)) = command.split_once("claude-memory") else { return false };
    let is_program =
        path.is_empty() || path.ends_with(['/', '\\']) && (path.starts_with('"') || !path.contains(' '));
    let subcommand =
        rest.trim_start_matches(".exe").trim_start_matches('"').split_whitespace().next().unwrap_or_default();
    is_program && ["search", "sessions", "expand", "show", "why"].contains(&subcommand)
}

fn runs(step: &str, command: &str) -> bool {
    step.strip_prefix(command).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

fn writes(step: &str) -> bool {
    let has = |option: &&str| step.split(' ').any(|word| word.starts_with(option));
    let makes_branch = step.strip_prefix("git branch ").is_some_and(|rest| !rest.starts_with(['-', '2']));
    makes_branch || WRITING_OPTIONS.iter().any(|(name, options)| runs(step, name) && options.iter().any(has))
}

/// Drops comments, and blanks the shell's marks inside quotes. `None` if quoted text runs a command.
fn without_quoted_text(line: &str) -> Option<String> {
    let (mut kept, mut quote, mut marks) = (String::new(), None, line.chars().peekable());
    while let Some(mark) = marks.next() {
        match (quote, mark) {
            (None, '#') if kept.is_empty() || kept.ends_with(char::is_whitespace) => {
                while marks.next_if(|&next| next != '\n').is_some() {}
            }
            (None | Some('"'), '\\') => drop(marks.next()),
            (None, '\'' | '"') => quote = Some(mark),
            (Some(open), _) if open == mark => quote = None,
            (Some('"'), '`') => return None,
            (Some('"'), '$') if marks.peek() == Some(&'(') => return None,
            (Some(_), _) if mark.is_whitespace() || ";&|()`>".contains(mark) => kept.push('_'),
            _ => kept.push(mark),
        }
    }
    Some(kept)
}

#[cfg(test)]
mod tests {
    use super::is_read_only;

    #[test]
    fn a_command_that_only_reads_is_read_only() {
        for line in [
            "cd src && ls -la",
            "grep -rn 'a > b; rm x' src 2>/dev/null | sort | head -5",
            "rg \"=>|->\" || true",
            "git branch -a",
            "git log --oneline 2>&1 | cut -c1-80",
            "# what's there?\nfind . -name '*.rs'",
            "\"/opt/my tools/claude-memory\" search 'a|b'",
            "claude-memory sessions --file src/cart.rs",
        ] {
            assert!(is_read_only(line), "{line}");
        }
    }

    #[test]
    fn a_redirect_a_pipe_or_an_option_can_write() {
        for line in [
            "echo PORT=1 >> .env",
            "cat > notes.md <<'END'\nls\nEND",
            "git diff >fix.patch",
            "echo 1 | tee /etc/flag",
            "find . -name '*.o' | xargs rm",
            "find . -name '*.o' -delete",
            "cat setup.sh | sh",
            "ls dist || make",
            "sleep 1 & make",
            "echo $(make)",
            "echo \"built: $(make)\"",
            "sed -n -i 1p notes.md",
            "git branch -D old",
            "git branch release",
        ] {
            assert!(!is_read_only(line), "{line}");
        }
    }
}
