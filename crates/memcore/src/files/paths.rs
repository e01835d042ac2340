//! Takes paths apart and puts them together.
//!
//! A relative name that is stored, matched or sent to another machine has `/` between its parts on every system.

use std::io;
use std::path::{Component, MAIN_SEPARATOR, MAIN_SEPARATOR_STR, Path, PathBuf, Prefix};

use crate::platform;

const MAX_NAME_BYTES: usize = 255;

/// Returns a path with its links resolved. Use it for `canonicalize`, whose Windows paths match nobody else's.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    platform::canonicalize(path.as_ref())
}

/// Returns a path's last part, which is empty if it is not valid Unicode.
pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Removes `.` and `..` without following links.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}

/// Tells whether a path is on another host or device than the `known` one. Only Windows has such paths, and it
/// logs in to the host as soon as one is looked at. So one that a repository or a model has named is left alone.
pub fn is_on_other_host(path: &Path, known: &Path) -> bool {
    let start = path.components().next();
    matches!(start, Some(Component::Prefix(prefix)) if !matches!(prefix.kind(), Prefix::Disk(_)))
        && start != known.components().next()
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

/// Returns a path as text, with `/` between its parts.
pub fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    if MAIN_SEPARATOR == '/' { text.into_owned() } else { text.replace(MAIN_SEPARATOR, "/") }
}

/// Returns the `slashed` name of a path inside a folder, or `None` if it is outside or not valid Unicode.
pub fn name_in(folder: &Path, path: &Path) -> Option<String> {
    path.strip_prefix(folder).ok().filter(|name| name.to_str().is_some()).map(slashed)
}

/// Joins a `slashed` name to a folder with the system's separator. Use it for a path that is shown, or is a key.
pub fn under(folder: &Path, name: &str) -> PathBuf {
    if MAIN_SEPARATOR == '/' { folder.join(name) } else { folder.join(name.replace('/', MAIN_SEPARATOR_STR)) }
}

/// Tells whether a `slashed` name from outside leads to an ordinary file below the folder that it is joined to.
pub fn is_plain_name(name: &str) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(part) if part.len() <= MAX_NAME_BYTES);
    Path::new(name).components().all(is_plain) && name.split('/').all(platform::allows_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_slashes_and_a_path_has_the_separator_of_the_system() {
        let folder = std::env::temp_dir().join("memory");
        let path = folder.join("a").join("b.md");
        assert_eq!(under(&folder, "a/b.md").as_os_str(), path.as_os_str());
        assert_eq!(name_in(&folder, &path).as_deref(), Some("a/b.md"));
        assert_eq!(name_in(&path, &folder), None);
    }

    #[test]
    fn a_plain_name_stays_in_its_folder() {
        assert_eq!(
            ["a/b.md", "../b.md", "a/../../b.md", "/b.md"].map(is_plain_name),
            [true, false, false, false]
        );
        for name in [r"..\b.md", r"a\b.md", "C:/b.md", "C:b.md", "a/nul.md", "a./b.md", "b.md:c.md"] {
            assert_eq!(is_plain_name(name), cfg!(unix), "{name}");
        }
    }

    #[test]
    fn only_a_share_that_is_not_the_known_one_is_on_another_host() {
        let is_other = |path: &str, known: &str| is_on_other_host(path.as_ref(), known.as_ref());
        assert_eq!(
            [is_other(r"\\host\a\b", r"C:\a"), is_other("//host/a/b", r"\\own\a")],
            [cfg!(windows); 2]
        );
        assert_eq!([is_other(r"D:\a", r"C:\a"), is_other("//own/a/b", r"\\own\a\c")], [false; 2]);
    }

    #[test]
    fn a_real_path_is_spelt_as_other_programs_spell_it() {
        let folder = tempfile::tempdir().unwrap();
        let top = real_path(&folder).unwrap();
        assert!(!top.to_string_lossy().starts_with(r"\\?\"), "{top:?}");
        assert!(top.is_absolute() && top.ends_with(name_of(folder.path())), "{top:?}");
    }
}
