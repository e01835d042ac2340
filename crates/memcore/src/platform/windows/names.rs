//! Says how the system spells paths and variables, and where it keeps things.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use crate::platform::windows_text;

/// The client ignores `HOME`, which Git Bash and others set.
pub const HOME_VARIABLE: &str = "USERPROFILE";
pub const SYSTEM_VARIABLES: &[&str] =
    &["SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP"];
pub const HAS_SYMLINKS: bool = false;
/// A command line holds 32 KB. For a `.cmd` file it holds 8 KB, and no line break.
pub const TAKES_LONG_ARGUMENTS: bool = false;
pub const HAS_POWERSHELL: bool = true;
/// Not `cmd /c start`, which would read an address as shell text.
pub const BROWSER_OPENER: &[&str] = &["rundll32", "url.dll,FileProtocolHandler"];
pub(crate) const MANAGED_SETTINGS_FOLDER: &str = r"C:\Program Files\ClaudeCode";
pub(crate) const DEVICE_PROFILE: Option<&str> = None;

/// Bytes that are not UTF-8 name nothing here, and give an empty text.
pub(crate) fn os_str(bytes: &[u8]) -> &OsStr {
    str::from_utf8(bytes).unwrap_or_default().as_ref()
}

/// `Path` and `PATH` are one variable.
pub(crate) fn variable_name(name: OsString) -> OsString {
    name.to_ascii_uppercase()
}

/// The system also resolves a drive that was made with `subst` or `net use`. The client names its folders after the
/// letter, so that is put back.
pub(crate) fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    let real = resolve(path)?;
    let on_own_drive = || {
        let drive = drive_of(&std::path::absolute(path).ok()?).filter(|drive| !real.starts_with(drive))?;
        let below = real.strip_prefix(resolve(&drive).ok()?).ok()?;
        Some(drive.components().chain(below.components()).collect())
    };
    Ok(on_own_drive().unwrap_or(real))
}

/// Not `dunce`, which leaves the prefix on network paths and on long ones. A long path would then not start with
/// its own folder. The standard library puts the prefix back where the system needs it.
#[expect(clippy::disallowed_methods)]
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    Ok(real.to_str().and_then(windows_text::without_verbatim_prefix).map_or(real, PathBuf::from))
}

fn drive_of(path: &Path) -> Option<PathBuf> {
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    let Prefix::Disk(letter) = prefix.kind() else { return None };
    Some(format!("{}:\\", char::from(letter)).into())
}

pub(crate) fn client_spelling(path: &Path) -> Cow<'_, str> {
    path.to_string_lossy()
}

/// The client spells a path as it was given, so one project is `C--shop` from a terminal and `c--shop` from VS Code.
pub fn comparable_name(name: &str) -> Cow<'_, str> {
    name.to_ascii_lowercase().into()
}

/// Only a drive can be searched. The hosts of a network cannot be listed.
pub(crate) fn root_for(folder_name: &str) -> Option<PathBuf> {
    drive_of(format!("{}:", folder_name.split_once("--").filter(|(letter, _)| letter.len() == 1)?.0).as_ref())
}

/// The client's shell is Git Bash, which has `/c/shop` for `C:\shop`.
pub fn from_shell_path(path: &str) -> PathBuf {
    windows_text::from_git_bash(path).map_or_else(|| path.into(), PathBuf::from)
}

pub fn to_shell_path(path: &Path) -> String {
    windows_text::to_git_bash(&path.to_string_lossy())
}

pub(crate) fn allows_name(name: &str) -> bool {
    windows_text::is_plain_name(name)
}

/// A backslash is part of a path here, and no escape.
pub(crate) fn split_words(line: &str) -> Option<Vec<String>> {
    Some(windows_text::split_command_line(line).split_terminator('\0').map(str::to_owned).collect())
}
