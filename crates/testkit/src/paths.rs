//! Spells paths so that one test holds on Unix and on Windows.

use std::path::{MAIN_SEPARATOR, MAIN_SEPARATOR_STR, Path, PathBuf};

/// Returns the path with the system's own separators, as the client and memcore print it.
pub fn native(path: impl AsRef<Path>) -> PathBuf {
    path.as_ref().components().collect()
}

/// Returns the path from a folder to something in it, with forward slashes.
pub fn relative(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap().to_str().unwrap().replace(MAIN_SEPARATOR, "/")
}

/// Moves the paths in a fixture's text from the folder `from` to the folder `to`. One in double quotes is escaped.
pub fn relocate(text: &str, from: &str, to: &Path) -> String {
    let mut parts = text.split(from);
    let mut moved = parts.next().unwrap().to_owned();
    for part in parts {
        let is_quoted = moved.chars().rfind(|letter| "\"'\n".contains(*letter)) == Some('"');
        let (below, rest) = part.split_at(part.find(['"', '\'', '\\', '\n']).unwrap_or(part.len()));
        let path = format!("{}{}", to.display(), below.replace('/', MAIN_SEPARATOR_STR));
        moved += &if is_quoted { path.replace('\\', r"\\") } else { path };
        moved += rest;
    }
    moved
}
