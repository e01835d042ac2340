//! Finds the directory that a folder of Gemini CLI's transcripts belongs to.

use std::path::{Path, PathBuf};

use memcore::files::{self, TextFile};
use memcore::{Layout, decode_folder};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// Only so many of a folder's transcripts are searched for paths.
const MAX_SEARCHED: usize = 3;

/// Returns the directory as Gemini CLI has recorded it. `chats` is `tmp/PROJECT/chats`.
pub fn recorded(chats: &Path) -> Option<PathBuf> {
    let folder = chats.parent()?;
    let marked = TextFile::read_text(&folder.join(".project_root")).unwrap_or_default();
    let listed = || {
        let is_it = |(directory, name): &(PathBuf, Value)| {
            name == files::name_of(folder) || is_hashed_as(directory, folder)
        };
        registry(chats).into_iter().find(is_it).map(|(directory, _)| directory)
    };
    Some(PathBuf::from(marked.trim_end_matches(['\r', '\n'])))
        .filter(|path| path.is_absolute())
        .or_else(listed)
}

/// Older versions named the folder by a hash of the directory, and recorded nothing else. This tries the
/// current directory, Claude Code's projects, and the paths that the transcripts mention.
pub fn by_hash(chats: &Path, layout: &Layout) -> Option<PathBuf> {
    let folder = chats.parent()?;
    let above =
        |path: &Path| path.ancestors().find(|directory| is_hashed_as(directory, folder)).map(Path::to_owned);
    let of_claude = || {
        let folders = files::list(&layout.projects()).ok()?;
        folders.iter().find_map(|folder| above(&decode_folder(files::name_of(folder))?))
    };
    let mentioned = || {
        files::list(chats).ok()?.iter().take(MAX_SEARCHED).find_map(|path| {
            let text = TextFile::read_text(path).ok()?;
            let quoted = text.split('"').chain(text.split(['"', ' ', '\\']));
            // JSON doubles the backslashes of a Windows path.
            let paths = quoted.filter(|word| Path::new(word).is_absolute());
            paths.map(|path| path.replace(r"\\", r"\")).find_map(|path| above(path.as_ref()))
        })
    };
    std::env::current_dir().ok().and_then(|path| above(&path)).or_else(of_claude).or_else(mentioned)
}

/// Lists the directories in `projects.json`, each with its folder's name.
fn registry(chats: &Path) -> Vec<(PathBuf, Value)> {
    let Some(home) = chats.ancestors().nth(3) else { return Vec::new() };
    let registry: Value = files::read_cache(&home.join("projects.json"));
    let projects = registry["projects"].as_object().into_iter().flatten();
    projects.map(|(directory, name)| (directory.into(), name.clone())).collect()
}

fn is_hashed_as(directory: &Path, folder: &Path) -> bool {
    format!("{:x}", Sha256::digest(directory.as_os_str().as_encoded_bytes())) == files::name_of(folder)
}
