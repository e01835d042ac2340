//! Says how the system spells paths and variables, and where it keeps things.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use crate::platform::windows_text;

/// The client ignores `HOME`, which Git Bash and others set.
pub const HOME_VARIABLE: &str = "USERPROFILE";
pub const SYSTEM_VARIABLES: &[&str] =
    &["SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP"];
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

/// Not `dunce`, which leaves the prefix on network paths and on long ones. A long path would then not start with
/// its own folder. The standard library puts the prefix back where the system needs it.
#[expect(clippy::disallowed_methods)]
pub(crate) fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    Ok(real.to_str().and_then(windows_text::without_verbatim_prefix).map_or(real, PathBuf::from))
}

pub(crate) fn client_spelling(path: &Path) -> Cow<'_, str> {
    path.to_string_lossy()
}
