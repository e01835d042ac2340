//! What holds for the command line as a whole.

mod completions;
mod exit_codes;
mod reference;
mod terminal;

#[test]
fn every_file_here_is_declared() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command_line");
    for file in testkit::files_in(&folder).iter().filter(|file| file.extension() == Some("rs".as_ref())) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        assert!(name == "main" || include_str!("main.rs").contains(&format!("mod {name};")), "{name}");
    }
}
