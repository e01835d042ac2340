//! Holds the text that is planted, and looks for what must be left of it and what must not.

use std::path::PathBuf;

use testkit::Home;

/// Is part of each of the secrets in `LEAKY`.
const SECRET: &str = "Zx81kQp27LmN04vBc93TyU56";
pub const PASSWORD: &str = "DB_PASSWORD=Zx81kQp27LmN04vBc93TyU56";
/// Has a secret that is known by its name, one that is known by its prefix, and private words.
pub const LEAKY: &str = "DB_PASSWORD=Zx81kQp27LmN04vBc93TyU56 or sk-ant-api03-Zx81kQp27LmN04vBc93TyU56 \
    <private>ask Zx81kQp27LmN04vBc93TyU56</private>";
pub const REDACTED: &str = "DB_PASSWORD=[redacted]";

/// Returns words with which a test can find the text again, and then the secrets.
pub fn leaky(words: &str) -> String {
    format!("{words} {LEAKY}")
}

/// Returns what a command prints, as text and as JSON.
pub fn printed(home: &Home, arguments: &[&str]) -> String {
    [&[][..], &["--json"]].map(|format| home.cli(&[arguments, format].concat()).to_string()).concat()
}

/// Asserts that no secret is in the text, also in lower case or cut short.
#[track_caller]
pub fn assert_has_no_secret(text: &str) {
    let line = text.lines().find(|line| line.to_lowercase().contains(&SECRET[..8].to_lowercase()));
    assert_eq!(line, None);
}

/// Asserts that what was planted after each of these words is in the text, without its secrets.
#[track_caller]
pub fn assert_is_redacted(text: &str, planted: &[&str]) {
    assert_has_no_secret(text);
    let missing =
        Vec::from_iter(planted.iter().filter(|words| !text.contains(&format!("{words} {REDACTED}"))));
    assert!(missing.is_empty(), "what follows {missing:?} is not in:\n{text}");
}

/// Asserts that only these files hold a secret. Model calls are files too.
#[track_caller]
pub fn assert_is_only_in(home: &Home, typed_into: &[PathBuf]) {
    let mut holding =
        [SECRET[..8].to_owned(), SECRET[..8].to_lowercase()].map(|part| home.files_holding(&part)).concat();
    holding.retain(|path| !typed_into.contains(path));
    assert_eq!(holding, [] as [PathBuf; 0]);
}
