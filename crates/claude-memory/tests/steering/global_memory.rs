//! Exports and imports that leave global memory out, or say that they do not.

use testkit::{Home, read, write};

use crate::RULE;

const PERSONAL: &str = "Answer me in short sentences.";

/// Returns a teammate's home, and the path of an export in it.
fn teammate_with_export(options: &[&str]) -> (Home, String) {
    let (own, teammate) = (Home::new(), Home::new());
    own.cli(&["remember", RULE]).ok();
    own.cli(&["remember", "--global", PERSONAL]).ok();
    let path = teammate.root.join("shop.json");
    write(&path, own.cli(&[&["export"], options].concat()).ok());
    (teammate, path.to_str().unwrap().to_owned())
}

#[test]
fn either_side_can_leave_global_memory_out() {
    for (on_export, on_import) in [
        (&["--no-global"][..], &[][..]),
        (&["--all", "--no-global"], &["--from", "shop"]),
        (&[], &["--no-global"]),
    ] {
        let (home, file) = teammate_with_export(on_export);
        assert_eq!(read(&file).contains(PERSONAL), on_export.is_empty());
        let imported = home.cli(&[&["import", &file], on_import].concat());
        assert!(!imported.to_string().contains("global") && !home.global_path().exists(), "{imported}");
        assert!(home.memory_md().contains(RULE));
    }
}

#[test]
fn an_import_says_what_it_changes_in_global_memory_and_only_then() {
    let (home, file) = teammate_with_export(&[]);
    let imported = home.cli(&["import", &file, "--json"]);
    insta::assert_snapshot!(imported.stderr);
    assert!(imported.stdout.starts_with('{') && read(home.global_path()).contains(PERSONAL));
    assert_eq!(home.cli(&["import", &file]).stderr, "");
}
