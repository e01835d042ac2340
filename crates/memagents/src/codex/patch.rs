//! Reads which files a patch in Codex's own format changes.

use std::path::Path;

pub const TOOL: &str = "apply_patch";
pub const OPENING: &str = "*** Begin Patch";
const BEFORE_PATH: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// Returns the whole paths, one on each line.
pub fn paths(patch: &str, directory: &Path) -> String {
    let mut paths = String::new();
    for path in patch.lines().filter_map(|line| BEFORE_PATH.iter().find_map(|start| line.strip_prefix(start)))
    {
        paths.extend([
            if paths.is_empty() { "" } else { "\n" },
            &directory.join(path.trim()).to_string_lossy(),
        ]);
    }
    paths
}
