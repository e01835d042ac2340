//! Finds our binaries, and refuses one that is older than its source.
//!
//! `cargo test --test NAME` rebuilds only the binaries of that test's own package. Running cargo from a test
//! could rebuild with other features, and replace a binary that another test is running. So we compare times
//! as cargo does, with the lists of source files that rustc leaves in `deps/*.d`.

use std::collections::BTreeSet;
use std::env::consts::EXE_EXTENSION;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use memcore::platform::program_file;

use crate::files::{list, modified, read};

/// Returns the path that a program of this name has in the folder.
pub fn program_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(program_file(name))
}

/// Returns the path of one of our binaries. Fails the test unless it is built from the present source.
pub fn binary(name: &str) -> PathBuf {
    static CHECKED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let path = program_in(std::env::current_exe().unwrap().ancestors().nth(2).unwrap(), name);
    if !CHECKED.lock().unwrap().contains(name) {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
        if let Err(reason) = check(&path, workspace) {
            panic!("{name} {reason}: run `cargo build --workspace` first, or `cargo test --workspace`");
        }
        CHECKED.lock().unwrap().insert(name.to_owned());
    }
    path
}

fn check(binary: &Path, workspace: &Path) -> Result<(), String> {
    let built = binary.metadata().map_err(|_| "is not built")?;
    let artifacts = list(&binary.with_file_name("deps"));
    let name = binary.file_stem().unwrap().to_str().unwrap();
    // The binary is a link to one of these files, or a copy of it.
    let is_original = |list: &Path| {
        list.with_extension(EXE_EXTENSION).metadata().is_ok_and(|file| file.len() == built.len())
    };
    let mut sources = source_files(&artifacts, name, is_original).ok_or("has no list of sources")?;
    // The first source is `crates/PACKAGE/src/...`.
    let package = sources[0].iter().nth(1).unwrap().to_str().unwrap().to_owned();
    for library in libraries(workspace, &package) {
        sources.extend(
            source_files(&artifacts, &library, |list| read(list).contains(".rlib: ")).unwrap_or_default(),
        );
    }
    // No build could be later than a file from the future.
    let since_build = built.modified().unwrap()..SystemTime::now();
    let is_newer = |file: &Path| file.exists() && since_build.contains(&modified(file));
    match sources.iter().find(|source| is_newer(&workspace.join(source))) {
        Some(source) => Err(format!("is older than {}", source.display())),
        None => Ok(()),
    }
}

/// Reads a crate's newest list of sources among those wanted. The lists of test builds have more files.
fn source_files(
    artifacts: &[PathBuf],
    name: &str,
    is_wanted: impl Fn(&Path) -> bool,
) -> Option<Vec<PathBuf>> {
    let name = name.replace('-', "_");
    // A hash follows the name, except for a program that Microsoft's linker makes.
    let is_list = |file: &str| file.split(['-', '.']).next() == Some(&name) && file.ends_with(".d");
    let lists = artifacts.iter().filter(|path| is_list(&path.file_name().unwrap().to_string_lossy()));
    let text = read(lists.filter(|list| is_wanted(list)).max_by_key(|list| modified(list))?);
    Some(text.lines().filter_map(|line| line.strip_suffix(':')).map(PathBuf::from).collect())
}

/// Lists a package and every package of the workspace that it is built on.
fn libraries(workspace: &Path, package: &str) -> BTreeSet<String> {
    let manifest = |package: &str| workspace.join("crates").join(package).join("Cargo.toml");
    let text = read(manifest(package));
    let sections = text.split("\n[").filter(|section| !section.starts_with("dev-dependencies]"));
    let keys = sections.flat_map(str::lines).filter_map(|line| line.split(['.', ' ']).next());
    let dependencies = keys.filter(|key| !key.is_empty() && manifest(key).exists());
    dependencies.flat_map(|dependency| libraries(workspace, dependency)).chain([package.to_owned()]).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::files::{set_modified, write};

    #[test]
    fn only_a_change_to_a_file_that_went_into_the_binary_makes_it_stale() {
        let folder = tempfile::tempdir().unwrap();
        let (workspace, binary) = (folder.path(), program_in(folder.path(), "debug/a-hook"));
        assert_eq!(check(&binary, workspace).unwrap_err(), "is not built");
        for (path, text) in [
            (
                "crates/hooks/Cargo.toml",
                "\n[dependencies]\nbrief.workspace = true\n[dev-dependencies]\nkit = 1",
            ),
            ("crates/brief/Cargo.toml", "\n[dependencies]\nbase = { workspace = true }\nserde = 1"),
            ("crates/base/Cargo.toml", ""),
            ("crates/kit/Cargo.toml", ""),
            ("debug/deps/a_hook-1.d", "a_hook-1: …\n\ncrates/hooks/main.rs:"),
            ("debug/deps/a_hook-2.d", "a_hook-2: …\n\ncrates/hooks/main.rs:\ncrates/hooks/tests.rs:"),
            ("debug/deps/base-1.d", "libbase-1.rlib: …\n\ncrates/base/lib.rs:"),
            ("debug/deps/base-2.d", "base-2: …\n\ncrates/base/lib.rs:\ncrates/base/tests.rs:"),
            ("debug/deps/kit-1.d", "libkit-1.rlib: …\n\ncrates/kit/lib.rs:"),
        ] {
            write(workspace.join(path), text);
        }
        for (name, content) in [
            ("debug/a-hook", "the hook"),
            ("debug/deps/a_hook-1", "the hook"),
            ("debug/deps/a_hook-2", "its unit tests"),
        ] {
            write(program_in(workspace, name), content);
        }
        let built = SystemTime::now() - Duration::from_secs(3600);
        set_modified(&binary, built);
        for (source, is_stale) in [
            ("crates/hooks/main.rs", true),
            ("crates/base/lib.rs", true),
            ("crates/hooks/tests.rs", false),
            ("crates/base/tests.rs", false),
            ("crates/kit/lib.rs", false),
        ] {
            write(workspace.join(source), "");
            assert_eq!(check(&binary, workspace).err(), is_stale.then(|| format!("is older than {source}")));
            set_modified(&workspace.join(source), built - Duration::from_secs(1));
            assert_eq!(check(&binary, workspace), Ok(()));
        }
    }
}
