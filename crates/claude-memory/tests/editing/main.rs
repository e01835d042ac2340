//! Clean-up, editing and accounting, through the real binaries.

mod accounting;
mod any_markdown;
mod clean_up;
mod commands;
mod concurrency;
mod forgetting;
mod properties;
mod scheduling;
mod staleness;
mod support;

#[test]
fn every_file_here_is_declared() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/editing");
    for file in testkit::files_in(&folder).iter().filter(|file| file.extension() == Some("rs".as_ref())) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        assert!(name == "main" || include_str!("main.rs").contains(&format!("mod {name};")), "{name}");
    }
}
