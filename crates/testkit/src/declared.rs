//! Finds test files that their folder's `main.rs` does not declare. Such a file is never compiled, so never fails.

use std::path::{Path, PathBuf};

use crate::{files_in, read, relative};

/// Adds the test that every `.rs` file beside this `main.rs` is declared in it.
#[macro_export]
macro_rules! every_file_is_declared {
    () => {
        #[test]
        fn every_file_here_is_declared() {
            let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/", env!("CARGO_CRATE_NAME"));
            let missing = $crate::undeclared_modules(folder.as_ref());
            assert!(missing.is_empty(), "{folder}/main.rs does not declare {missing:?}");
        }
    };
}

/// Lists the `.rs` files in and below a folder that neither its `main.rs` nor a `mod.rs` declares.
pub fn undeclared_modules(folder: &Path) -> Vec<String> {
    let main = folder.join("main.rs");
    assert!(main.exists(), "{} has no main.rs", folder.display());
    let is_declared = |path: &PathBuf| {
        let module = if path.ends_with("mod.rs") { path.parent().unwrap() } else { path };
        let parent = read(module.with_file_name("main.rs")) + &read(module.with_file_name("mod.rs"));
        parent.lines().any(|line| line == format!("mod {};", module.file_stem().unwrap().display()))
    };
    let sources = files_in(folder).into_iter().filter(|path| memcore::files::has_extension(path, "rs"));
    sources.filter(|path| *path != main && !is_declared(path)).map(|path| relative(&path, folder)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_that_is_left_out_or_commented_out_is_named() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["kept.rs", "muted.rs", "new.rs", "notes.txt", "inner/kept.rs", "inner/own.rs"] {
            crate::write(folder.path().join(name), "");
        }
        crate::write(folder.path().join("main.rs"), "mod inner;\nmod kept;\n// mod muted;\n");
        crate::write(folder.path().join("inner/mod.rs"), "mod own;\n");
        assert_eq!(super::undeclared_modules(folder.path()), ["inner/kept.rs", "muted.rs", "new.rs"]);
    }
}
