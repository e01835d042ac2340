//! What a scratch home needs of the system, so that programs can run in it.

use std::path::{Path, PathBuf};

use memcore::platform::{HOME_VARIABLE, SYSTEM_VARIABLES};

use crate::{binary, clock, program_in, symlink};

/// The variable that names the folder for temporary files.
pub const TEMPORARY_FOLDER_VARIABLE: &str = if cfg!(windows) { "TMP" } else { "TMPDIR" };

/// Puts one of our binaries at this path, in place of what is there.
pub fn place_binary(name: &str, path: &Path) {
    memcore::files::if_present(std::fs::remove_file(path)).unwrap();
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    if cfg!(windows) {
        std::fs::copy(binary(name), path).unwrap();
    } else {
        // A copy that this process held open while another thread forked could not be run.
        symlink(binary(name), path);
    }
}

pub(crate) fn git() -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).map(|folder| program_in(&folder, "git")).find(|git| git.exists())
}

/// Makes the home's `bin` folder, and returns the variables of a new home. Its PATH has that folder and git.
pub(crate) fn prepare(root: &Path) -> Vec<(String, String)> {
    let text = |path: &Path| path.to_str().unwrap().to_owned();
    let mut path = vec![root.join("bin")];
    std::fs::create_dir(&path[0]).unwrap();
    let mut variables = vec![(HOME_VARIABLE, text(root)), ("CLAUDE_BIN", text(&binary("stand-in")))];
    if cfg!(windows) {
        // git finds its other files from its own folder, which has no programs but git's.
        path.extend(git().map(|git| git.with_file_name("")));
        let data = root.join("AppData");
        variables
            .extend([("APPDATA", text(&data.join("Roaming"))), ("LOCALAPPDATA", text(&data.join("Local")))]);
        variables.extend(SYSTEM_VARIABLES.iter().filter_map(|&name| Some((name, std::env::var(name).ok()?))));
    } else {
        symlink(git().expect("the tests need git"), path[0].join("git"));
        variables.push(("TZ", clock::tz_variable()));
    }
    variables.push(("PATH", std::env::join_paths(path).unwrap().into_string().unwrap()));
    variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}
