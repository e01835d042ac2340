//! Nothing is lost, repeated or left behind when things go wrong. docs/contributing.md lists each kind of fault.

mod bounds;
mod clock;
mod crowd;
mod database;
mod formats;
#[cfg(target_os = "linux")]
mod hook_costs;
mod index;
#[cfg(target_os = "linux")]
mod interruptions;
mod limits;
mod prompts;
mod saved_forms;
#[cfg(target_os = "linux")]
mod scenes;
mod support;
mod transcripts;
#[cfg(target_os = "linux")]
mod unwritable;

#[test]
fn every_file_here_is_declared() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/faults");
    for file in testkit::files_in(&folder).iter().filter(|file| file.extension() == Some("rs".as_ref())) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        assert!(name == "main" || include_str!("main.rs").contains(&format!("mod {name};")), "{name}");
    }
}
