//! Handles the permissions, links, locks and identities of files.

use std::fs::{DirBuilder, File, Metadata, OpenOptions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;
use std::time::SystemTime;

pub use fs_err::os::unix::fs::symlink;

/// Makes a file that never changes readable at a second path.
pub fn mirror(file: &Path, at: &Path) -> io::Result<()> {
    symlink(file, at)
}

/// Returns a number that tells a file from the one that it replaced.
pub(crate) fn generation(file: &Metadata) -> u64 {
    file.ino()
}

/// Returns the number that stays with a file or folder when it is renamed.
pub fn file_number_at(path: &Path) -> io::Result<u64> {
    Ok(path.metadata()?.ino())
}

pub(crate) fn file_number(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.ino())
}

/// Tells whether an open file has been deleted.
pub(crate) fn is_unlinked(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.nlink() == 0)
}

/// Tries for an exclusive lock that leaves the file readable by others.
pub(crate) fn try_lock_readable(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

/// Tells whether an operation may have failed only because another program has the file open.
pub(crate) fn may_be_in_use(_error: &io::Error) -> bool {
    false
}

/// Returns options that create a file which only the user can read.
pub fn private_file_options() -> OpenOptions {
    File::options().mode(0o600).clone()
}

pub fn make_private(file: &Path) -> io::Result<()> {
    fs_err::set_permissions(file, PermissionsExt::from_mode(0o600))
}

/// Lets all who may read or write a folder do the same with this file in it.
pub fn share_like_folder(file: &Path, folder: &Path) -> io::Result<()> {
    fs_err::set_permissions(
        file,
        PermissionsExt::from_mode(fs_err::metadata(folder)?.permissions().mode() & 0o666),
    )
}

pub(crate) fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

pub(crate) fn copy_owner(from: &Metadata, to: &File) -> io::Result<()> {
    fchown(to, Some(from.uid()), Some(from.gid()))
}

/// Sets the modification time of a file or folder.
pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    File::open(path)?.set_modified(time)
}

/// Waits for others who have locked a folder, and leaves no file in it. The lock goes with the returned value.
pub fn lock_folder(folder: &Path) -> io::Result<impl Sized + use<>> {
    File::open(folder).and_then(|folder| folder.lock().map(|()| folder))
}

/// Writes a folder's list of names to the disk.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Tells whether one of the user's processes has the file open for writing. Only Linux can say yes.
pub(crate) fn is_open_for_writing(path: &Path) -> bool {
    const OWNER_MAY_WRITE: u32 = 0o200;
    let Ok(path) = super::names::canonicalize(path) else { return false };
    let list = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut descriptors = list(Path::new("/proc")).flat_map(|process| list(&process.path().join("fd")));
    descriptors.any(|link| {
        link.path().read_link().is_ok_and(|target| target == path)
            && link.metadata().is_ok_and(|link| link.mode() & OWNER_MAY_WRITE != 0)
    })
}

/// Returns the type of the file system that holds a folder, such as `ext4`.
#[cfg(not(target_os = "macos"))]
pub fn file_system_kind(folder: &Path) -> Option<String> {
    let mounts = std::fs::read("/proc/self/mountinfo").ok()?;
    let holding = |line: &str| {
        let point = line.split(' ').nth(4)?.replace(r"\040", " ");
        let kind = line.split_once(" - ")?.1.split(' ').next()?;
        folder.starts_with(&point).then(|| (point.len(), kind.to_owned()))
    };
    // Of two mounts at one point, the later one is on top.
    let innermost =
        String::from_utf8_lossy(&mounts).lines().filter_map(holding).max_by_key(|(length, _)| *length);
    innermost.map(|(_, kind)| kind)
}

#[cfg(target_os = "macos")]
pub fn file_system_kind(folder: &Path) -> Option<String> {
    let name = rustix::fs::statfs(folder).ok()?.f_fstypename;
    Some(name.iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte as u8)).collect())
}
