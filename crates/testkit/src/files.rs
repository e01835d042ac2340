//! Reads and writes files for tests. An error fails the test.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Returns the path of a file in `crates/testkit/fixtures`.
pub fn fixture(name: &str) -> PathBuf {
    std::path::absolute(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)).unwrap()
}

/// Returns a file's text, which is empty when there is no such file.
pub fn read(path: impl AsRef<Path>) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

/// Writes a file, and creates its folder if that is missing.
pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

/// Lists what is in a folder, sorted. A missing folder is empty.
pub(crate) fn list(folder: &Path) -> Vec<PathBuf> {
    memcore::files::list(folder).unwrap_or_default()
}

/// Lists every file in and below a folder, sorted.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    list(folder)
        .into_iter()
        .flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] })
        .collect()
}

/// Makes `to` a copy of the folder `from`, with the files' times. A folder that both have is not made anew, since
/// sync would take a new `memcore` folder for another machine's.
pub fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for old in list(to) {
        if old.is_symlink() || !old.is_dir() {
            std::fs::remove_file(old).unwrap();
        } else if !from.join(old.file_name().unwrap()).is_dir() {
            std::fs::remove_dir_all(old).unwrap();
        }
    }
    for path in list(from) {
        let copy = to.join(path.file_name().unwrap());
        if path.is_dir() {
            copy_folder(&path, &copy);
        } else {
            write(&copy, std::fs::read(&path).unwrap());
            set_modified(&copy, modified(&path));
        }
    }
}

pub fn make_read_only(path: impl AsRef<Path>) {
    let mut permissions = path.as_ref().metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(path, permissions).unwrap();
}

/// Returns the time at which a file was last changed.
pub fn modified(path: &Path) -> SystemTime {
    path.metadata().unwrap().modified().unwrap()
}

pub fn set_modified(path: &Path, time: SystemTime) {
    let mut options = std::fs::File::options();
    // Windows must be asked for the right to write attributes, and to open a folder.
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_BACKUP_SEMANTICS, FILE_WRITE_ATTRIBUTES};
        options.access_mode(FILE_WRITE_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    }
    options.read(true).open(path).unwrap().set_modified(time).unwrap();
}

/// Makes a symbolic link, and creates its folder if that is missing. On Windows a link to a folder needs the folder first.
#[track_caller]
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) {
    let (target, link) = (target.as_ref(), link.as_ref());
    std::fs::create_dir_all(link.parent().unwrap()).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, link).unwrap();
    #[cfg(windows)]
    {
        use std::os::windows::fs::{symlink_dir, symlink_file};
        // Windows cannot follow a target that has forward slashes.
        let target = crate::native(target);
        let is_folder = link.parent().unwrap().join(&target).is_dir();
        let made = if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) };
        // Wine reports success and makes nothing.
        assert!(link.is_symlink(), "this test needs symbolic links, which need Developer Mode: {made:?}");
    }
}
