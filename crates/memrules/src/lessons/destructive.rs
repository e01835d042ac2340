//! Recognises calls that must never be suggested, because they may destroy something or get round a safeguard.

use memcore::text;
use memcore::transcript::Kind;

use crate::history::PastCall;
use crate::shell::Command;

/// A line with one of these words may destroy something, or get round a safeguard.
const DESTRUCTIVE_WORDS: [&str; 44] = [
    "rm",
    "rmdir",
    "unlink",
    "shred",
    "dd",
    "mkfs",
    "truncate",
    "kill",
    "killall",
    "pkill",
    "sudo",
    "chmod",
    "chown",
    "delete",
    "destroy",
    "drop",
    "remove",
    "uninstall",
    "purge",
    "prune",
    "clean",
    "reset",
    "restore",
    "wipe",
    "flushall",
    "force",
    "hard",
    "insecure",
    "break",
    "skip",
    "overwrite",
    "amend",
    "admin",
    "approve",
    "loss",
    "yes",
    "unsafe",
    "ignore",
    "allow",
    "disable",
    "bypass",
    "discard",
    "theirs",
    "ours",
];
/// The same, for words that are harmless in other commands.
const DESTRUCTIVE_USES: [(&str, &[&str]); 8] = [
    ("push", &["-f", "-d", "--mirror"]),
    ("checkout", &["--", ".", "-f"]),
    ("branch", &["-D", "-M"]),
    ("stash", &["clear"]),
    ("commit", &["-n"]),
    ("down", &["-v", "--volumes"]),
    ("curl", &["-k"]),
    ("mv", &["-f"]),
];

/// Tells whether the fix switches something off, or adds a short option that forces.
pub(super) fn adds_force(failed: &Command, command: &Command) -> bool {
    let forces = |word: &String| {
        let letters = word.strip_prefix('-').filter(|letters| !letters.starts_with('-')).unwrap_or_default();
        let is_negated = word.starts_with("--no-") || word.ends_with("=0") || word.ends_with("=false");
        is_negated
            || letters.contains(['f', 'y'])
            || command.program() == "git" && letters.contains(['B', 'D', 'M'])
    };
    let is_added = |word: &&String| !failed.words.contains(word) && !failed.variables.contains(word);
    command.variables.iter().chain(&command.words).filter(is_added).any(forces)
}

pub(super) fn is_destructive(past: &PastCall) -> bool {
    let has_word = |text: &str| {
        text.contains("no-verify")
            || text::words(text).iter().any(|word| DESTRUCTIVE_WORDS.contains(&word.as_str()))
    };
    let is_command_destructive = |command: &Command| {
        let has = |wanted: &&str| command.words.iter().any(|word| word == wanted);
        let is_message = |word: &&String| command.program() == "git" && word.contains(char::is_whitespace);
        command.variables.iter().chain(&command.words).filter(|word| !is_message(word)).any(|word| has_word(word))
            || DESTRUCTIVE_USES.iter().any(|(word, options)| has(word) && options.iter().any(has))
            || has(&"push") && command.words.iter().any(|word| word.starts_with(['+', ':']))
            // It runs whatever the command before it has fetched.
            || command.is_filter && ["sh", "bash", "zsh"].contains(&command.program())
    };
    match past.call.tool.kind {
        Kind::Command => past.call.commands().iter().any(is_command_destructive),
        _ => has_word(&past.call.tool.input),
    }
}
