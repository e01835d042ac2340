//! A scratch home in which tests run the real binaries, with a scripted stand-in for `claude`.
//!
//! The binaries are found beside the test's own, so run tests with `cargo test --workspace`.

mod declared;
mod home;
mod model;
mod output;
mod processes;
pub mod server;
mod session;
#[cfg(target_os = "linux")]
pub mod trace;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

pub use declared::undeclared_modules;
pub use home::Home;
pub use model::{Call, Task};
pub use output::Output;
pub use session::Session;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// Empty when there is no such file.
pub fn read(path: impl AsRef<Path>) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

/// Every file in and below a folder, sorted.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = memcore::files::list(folder).unwrap_or_default().into_iter();
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// Makes `to` a copy of the folder `from`, with the files' times.
pub fn copy_folder(from: &Path, to: &Path) {
    memcore::files::if_present(std::fs::remove_dir_all(to)).unwrap();
    std::fs::create_dir_all(to).unwrap();
    for path in files_in(from) {
        let copy = to.join(path.strip_prefix(from).unwrap());
        write(&copy, std::fs::read(&path).unwrap());
        set_modified(&copy, modified(&path));
    }
}

pub fn modified(path: &Path) -> SystemTime {
    path.metadata().unwrap().modified().unwrap()
}

pub fn set_modified(path: &Path, time: SystemTime) {
    std::fs::File::open(path).unwrap().set_modified(time).unwrap();
}

/// For what a background worker will do. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
