//! Homes as the replaced tools leave them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use memcore::encode_path;
use testkit::{Home, files_in, fixture, read, write};

/// Its notes cover two of its transcript's four lines.
pub const SESSION: &str = "3f2b8c1e-7a45-4d09-9b6e-2c51d0a7e814";
/// Its notes are an error text.
pub const FAILED_SESSION: &str = "9d04e6aa-15c3-4b7f-8e21-6f0b3a9c5d72";

/// An inline snapshot without the backup's time or the build's folder.
macro_rules! shows {
    ($value:expr, @$snapshot:literal) => {
        insta::with_settings!(
            {filters => vec![(r"backup-[\d-]+", "backup-[time]"), (r" to /.*/claude-memory", " to [ours]")]},
            { insta::assert_snapshot!($value, @$snapshot) }
        )
    };
}
pub(crate) use shows;

/// All four tools have been used here. On Unix cc-simple-memory has also linked its command.
pub fn legacy_home() -> Home {
    let (home, source) = (Home::new(), fixture("legacy-home"));
    for file in files_in(&source) {
        let name = file.strip_prefix(&source).unwrap().to_str().unwrap().replace("dot-claude", ".claude");
        write(home.root.join(moved_to(&home, &name)), moved_to(&home, &read(&file)));
    }
    if cfg!(unix) {
        let script = home.config.join("plugins/cache/cc-simple-memory-dev/bin/claude-memory");
        write(&script, "#!/bin/sh\n");
        testkit::symlink(script, home.root.join("bin/claude-memory"));
    }
    home
}

fn moved_to(home: &Home, text: &str) -> String {
    // A hook's command is for a shell, so it keeps its forward slashes on Windows too.
    let in_command = home.root.to_str().unwrap().replace('\\', "/");
    let text = text.replace(r"\\/home/dev", &format!(r"\\{in_command}"));
    testkit::relocate(&text, "/home/dev", &home.root).replace("-home-dev", &encode_path(&home.root))
}

pub fn variant(name: &str) -> String {
    read(fixture(&format!("legacy-settings/{name}.json")))
}

pub fn settings(home: &Home) -> PathBuf {
    home.config.join("settings.json")
}

pub fn home_with_settings(text: &str) -> Home {
    let home = Home::new();
    write(settings(&home), text);
    home
}

/// Every file's text, and every link's target.
pub fn contents(home: &Home) -> BTreeMap<PathBuf, String> {
    let content =
        |path: &PathBuf| path.read_link().map_or_else(|_| read(path), |target| target.display().to_string());
    files_in(&home.root).into_iter().map(|path| (path.clone(), content(&path))).collect()
}
