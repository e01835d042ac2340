//! Says how the system spells paths and variables, and where it keeps things.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The variable from which the client takes the home folder.
pub const HOME_VARIABLE: &str = "HOME";
/// The variables without which programs do not run, for a caller that clears the others.
pub const SYSTEM_VARIABLES: &[&str] = &[];
/// Whether every user may make a symbolic link.
pub const HAS_SYMLINKS: bool = true;
/// Whether a prompt fits on a command line.
pub const TAKES_LONG_ARGUMENTS: bool = true;
/// Whether agents run commands in PowerShell.
pub const HAS_POWERSHELL: bool = false;
/// The command that opens the address that follows it.
pub const BROWSER_OPENER: &[&str] = &[if cfg!(target_os = "macos") { "open" } else { "xdg-open" }];
pub(crate) const MANAGED_SETTINGS_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };
pub(crate) const DEVICE_PROFILE: Option<&str> = if cfg!(target_os = "macos") {
    Some("/Library/Managed Preferences/com.anthropic.claudecode.plist")
} else {
    None
};

pub(crate) fn os_str(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

/// Returns the one spelling of all the names that the system takes for this variable.
pub(crate) fn variable_name(name: OsString) -> OsString {
    name
}

#[expect(clippy::disallowed_methods)]
pub(crate) fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// Spells a path as the client does before it names anything after it.
#[cfg(not(target_os = "macos"))]
pub(crate) fn client_spelling(path: &Path) -> Cow<'_, str> {
    path.to_string_lossy()
}

/// The disk often has `é` as a letter and an accent, which the client joins.
#[cfg(target_os = "macos")]
pub(crate) fn client_spelling(path: &Path) -> Cow<'_, str> {
    unicode_normalization::UnicodeNormalization::nfc(&*path.to_string_lossy()).collect()
}

/// Returns the form in which two names of one folder are equal.
pub fn comparable_name(name: &str) -> Cow<'_, str> {
    name.into()
}

/// Returns the root below which the client's folder of this name has its directory.
pub(crate) fn root_for(_folder_name: &str) -> Option<PathBuf> {
    Some("/".into())
}

/// Reads a path as the client's shell writes it.
pub fn from_shell_path(path: &str) -> PathBuf {
    path.into()
}

/// Writes a path as the client's shell does.
pub fn to_shell_path(path: &Path) -> String {
    path.display().to_string()
}

/// Tells whether a file or folder can have this name, and be nothing but a plain entry of its folder.
pub(crate) fn allows_name(_name: &str) -> bool {
    true
}

/// Splits a command line that a user wrote into words.
pub(crate) fn split_words(line: &str) -> Option<Vec<String>> {
    shlex::split(line)
}
