//! Prepares the new text of an entry that has several lines, so that it stays one entry.

use memcore::memory::{Document, Entry, Scope, without_imports};

/// Returns the text as it is to be written, or `None` if it would split up or swallow the next entry.
pub(super) fn fit(entry: &Entry, scope: Scope, text: &str) -> Option<String> {
    // An import that the user wrote into the file stays one.
    let is_safe = |line: &str| scope == Scope::Project || entry.text.lines().any(|old| old == line);
    let lines =
        text.trim().lines().map(|line| if is_safe(line) { line.into() } else { without_imports(line) });
    let lines: Vec<String> = lines.collect();

    let indent = " ".repeat(entry.marker.chars().count());
    let indented = lines.iter().enumerate().map(|(at, line)| {
        if at == 0 || line.is_empty() || line.starts_with(&indent) {
            line.clone()
        } else {
            format!("{indent}{line}")
        }
    });
    [lines.join("\n"), Vec::from_iter(indented).join("\n")].into_iter().find(|text| {
        let trial = Document::parse(format!("{}{text}\n\n- next\n", entry.marker));
        matches!(trial.entries(), [own, _] if own.text == *text)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(old: &str, scope: Scope, text: &str) -> Option<String> {
        fit(&Document::parse(old).entries()[0], scope, text)
    }

    #[test]
    fn new_lines_of_a_list_item_are_indented_only_if_they_would_leave_it() {
        for (typed, written) in [
            ("Deploy:\n  - build\n  - push\n", "Deploy:\n  - build\n  - push"),
            ("Deploy:\r\nslowly", "Deploy:\nslowly"),
            ("Deploy:\n  - build\n- push", "Deploy:\n  - build\n  - push"),
            ("Deploy:\n\n## Then\nwait", "Deploy:\n\n  ## Then\n  wait"),
        ] {
            assert_eq!(fitted("- Deploy:\n  - build\n", Scope::Project, typed).as_deref(), Some(written));
        }
    }

    #[test]
    fn a_block_may_not_split_or_stay_open() {
        let code = "```sh\nmake\n```";
        assert_eq!(fitted(code, Scope::Project, "```sh\nmake all\n```").unwrap(), "```sh\nmake all\n```");
        for typed in ["```sh\nmake", "One.\n\nTwo.", "# Title\nOne.", "<!-- One.\nTwo."] {
            assert_eq!(fitted(code, Scope::Project, typed), None, "{typed}");
        }
    }

    #[test]
    fn global_memory_gets_no_new_import() {
        let written = fitted("- Read\n  @style.md\n", Scope::Global, "Read\n  @style.md\n  @/etc/passwd");
        assert_eq!(written.unwrap(), "Read\n  @style.md\n  \\@/etc/passwd");
    }
}
