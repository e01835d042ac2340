//! Finds test files that their folder's `main.rs` does not declare. Such a file is never compiled, so never fails.

use std::path::Path;

use crate::{files_in, read};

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

/// Lists the `.rs` files in a folder that its `main.rs` does not declare.
pub fn undeclared_modules(folder: &Path) -> Vec<String> {
    let main = read(folder.join("main.rs"));
    assert!(!main.is_empty(), "{} has no main.rs", folder.display());
    let is_declared = |name: &str| name == "main" || main.lines().any(|line| line == format!("mod {name};"));
    let sources = files_in(folder).into_iter().filter(|path| memcore::files::has_extension(path, "rs"));
    let names = sources.map(|path| path.file_stem().unwrap().to_string_lossy().into_owned());
    names.filter(|name| !is_declared(name)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_that_is_left_out_or_commented_out_is_named() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["kept.rs", "muted.rs", "new.rs", "notes.txt"] {
            crate::write(folder.path().join(name), "");
        }
        crate::write(folder.path().join("main.rs"), "mod kept;\n// mod muted;\n");
        assert_eq!(super::undeclared_modules(folder.path()), ["muted", "new"]);
    }
}
