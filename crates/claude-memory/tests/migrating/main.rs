//! Taking over from the replaced tools, through the real binaries.

mod carried_settings;
mod client_settings;
mod detection;
mod misnamed_folders;
mod old_arguments;
mod support;
mod whole_home;

#[test]
fn every_file_here_is_declared() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/migrating");
    for file in testkit::files_in(&folder).iter().filter(|file| file.extension() == Some("rs".as_ref())) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        assert!(name == "main" || include_str!("main.rs").contains(&format!("mod {name};")), "{name}");
    }
}
