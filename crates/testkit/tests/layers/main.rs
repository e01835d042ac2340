//! Checks that imports run one way inside each crate. Between crates, the compiler does that.

mod circles;
mod imports;

use std::path::Path;

use circles::{against_order, circles};
use imports::{Import, imports};

testkit::every_file_is_declared!();

/// The crates whose top modules have a set order, lowest first.
const ORDERS: [(&str, &[&str]); 1] = [("memstore", &["db", "edit", "merge", "ingest", "caches", "erase"])];

#[test]

fn no_modules_import_each_other_in_a_circle_or_against_their_order() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut found = Vec::new();
    for root in memcore::files::list(crates)
        .unwrap()
        .iter()
        .flat_map(|folder| ["lib", "main"].map(|name| folder.join(format!("src/{name}.rs"))))
    {
        let lines = if root.exists() { circles(&imports(&root)) } else { Vec::new() };
        found.extend(
            lines.iter().map(|line| format!("{}: {line}", root.strip_prefix(crates).unwrap().display())),
        );
    }
    for (name, order) in ORDERS {
        let lines = against_order(&imports(&crates.join(name).join("src/lib.rs")), order);
        found.extend(lines.iter().map(|line| format!("{name}: {line}")));
    }
    assert!(found.is_empty(), "these imports must run one way:\n{}", found.join("\n"));
}

fn imports_of(files: &[(&str, &str)]) -> Vec<Import> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| testkit::write(folder.path().join(name), text));
    imports(&folder.path().join("lib.rs"))
}

#[test]
fn a_circle_is_found_through_reexports_aliases_macros_and_children() {
    let imports = imports_of(&[
        ("lib.rs", "mod a; mod b; mod c; mod d; pub use b::B;"),
        ("a.rs", "use crate::{B as Renamed, d};"),
        ("b/mod.rs", "mod inner; pub use inner::B;"),
        ("b/inner.rs", "pub struct B; fn f() { println!(\"{}\", super::super::c::NAME) }"),
        ("c.rs", "use crate::a::{self}; use std::fmt;"),
        ("d.rs", ""),
    ]);
    assert_eq!(
        circles(&imports),
        [
            "in crate, a -> b: crate::a has crate::B",
            "in crate, b -> c: crate::b::inner has super::super::c::NAME",
            "in crate, c -> a: crate::c has crate::a",
        ]
    );
}

#[test]
fn a_parent_may_call_its_child_or_be_used_by_it_but_not_both() {
    let with_parent = |code: &str| {
        let parent =
            format!("mod parent {{ mod child {{ use super::Shared; }} pub use child::run; {code} }}");
        circles(&imports_of(&[("lib.rs", &parent)])).len()
    };
    assert_eq!(with_parent("struct Shared;"), 0);
    assert_eq!(with_parent("struct Shared; fn start() { run() }"), 2);
}

#[test]
fn tests_comments_strings_and_visibility_are_not_imports() {
    let b = r#"
        /// See [`crate::a::A`].
        pub(crate) const B: &str = "crate::a::A"; // crate::a::A
        #[cfg(test)] mod tests { use crate::a::A; }
        #[cfg(test)] mod samples;
    "#;
    let imports = imports_of(&[("lib.rs", "mod a { use crate::b::B; } mod b; use a::A;"), ("b.rs", b)]);
    assert_eq!(circles(&imports), [""; 0]);
}

#[test]
fn an_import_against_the_order_is_found_without_a_circle() {
    let imports = imports_of(&[("lib.rs", "mod a { use crate::b::B; } mod b {}")]);
    assert_eq!(against_order(&imports, &["b", "a"]), [""; 0]);
    assert_eq!(against_order(&imports, &["a", "b"]), ["a is below b: crate::a has crate::b::B"]);
}
