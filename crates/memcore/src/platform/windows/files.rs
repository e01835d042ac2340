//! Handles the permissions, links, locks and identities of files.
//!
//! A new file gets the permissions of its folder, and those of the user's profile keep others out.

use std::fs::{File, Metadata, OpenOptions, TryLockError};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::{Component, Path};
use std::time::SystemTime;

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION, ERROR_USER_MAPPED_FILE,
};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, FILE_STANDARD_INFO, FILE_WRITE_ATTRIBUTES,
    FileStandardInfo, GetDriveTypeW, GetFileInformationByHandle, GetFileInformationByHandleEx, LockFile,
};
use windows_sys::Win32::System::Threading::{CreateMutexW, INFINITE, ReleaseMutex, WaitForSingleObject};

use super::calls::{checked, owned};

/// Only an administrator may make one, unless Developer Mode is on.
pub use fs_err::os::windows::fs::symlink_file as symlink;

/// Copies the file, since a link needs rights that the user may lack.
pub fn mirror(file: &Path, at: &Path) -> io::Result<()> {
    fs_err::copy(file, at).map(drop)
}

/// Metadata has no file number here, so this is the time of creation.
pub(crate) fn generation(file: &Metadata) -> u64 {
    file.creation_time()
}

pub fn file_number_at(path: &Path) -> io::Result<u64> {
    // With no access asked for, it is in nobody's way. The flag allows a folder.
    file_number(&File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?)
}

pub(crate) fn file_number(file: &File) -> io::Result<u64> {
    let mut about = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the call fills in `about`.
    checked(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut about) })?;
    Ok(u64::from(about.nFileIndexHigh) << 32 | u64::from(about.nFileIndexLow))
}

pub(crate) fn is_unlinked(file: &File) -> io::Result<bool> {
    let mut about = FILE_STANDARD_INFO::default();
    let size = size_of_val(&about) as u32;
    // SAFETY: the handle is open, and the call writes at most `size` bytes, which `about` has.
    checked(unsafe {
        GetFileInformationByHandleEx(file.as_raw_handle(), FileStandardInfo, (&raw mut about).cast(), size)
    })?;
    Ok(about.DeletePending || about.NumberOfLinks == 0)
}

/// A lock keeps readers out of the bytes that it covers, so this one covers a byte far past the end.
pub(crate) fn try_lock_readable(file: &File) -> Result<(), TryLockError> {
    // SAFETY: the handle is open, and the rest are plain numbers.
    checked(unsafe { LockFile(file.as_raw_handle(), 0, 1 << 30, 1, 0) }).map_err(|error| {
        if may_be_in_use(&error) { TryLockError::WouldBlock } else { TryLockError::Error(error) }
    })
}

/// Editors and virus scanners open files for a moment, and meanwhile nobody can rename or delete them.
pub(crate) fn may_be_in_use(error: &io::Error) -> bool {
    [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_USER_MAPPED_FILE]
        .iter()
        .any(|&code| error.raw_os_error() == Some(code as i32))
}

pub fn private_file_options() -> OpenOptions {
    File::options()
}

pub fn make_private(_file: &Path) -> io::Result<()> {
    Ok(())
}

/// A new file has its folder's permissions already.
pub fn share_like_folder(_file: &Path, _folder: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn create_private_folder(folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)
}

pub(crate) fn copy_owner(_from: &Metadata, _to: &File) -> io::Result<()> {
    Ok(())
}

pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    let mut options = File::options();
    options
        .access_mode(FILE_WRITE_ATTRIBUTES)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)?
        .set_modified(time)
}

/// A folder cannot be locked, so one mutex stands for them all. The system releases it after a crash.
pub fn lock_folder(_folder: &Path) -> io::Result<impl Sized + use<>> {
    struct Held(OwnedHandle);
    impl Drop for Held {
        fn drop(&mut self) {
            // SAFETY: the handle is open.
            unsafe { ReleaseMutex(self.0.as_raw_handle()) };
        }
    }
    // SAFETY: the name ends in a zero, and the call returns a new handle or null.
    let mutex = unsafe { owned(CreateMutexW(std::ptr::null(), 0, windows_sys::w!("memcore folders"))) }?;
    // SAFETY: the handle is open.
    unsafe { WaitForSingleObject(mutex.as_raw_handle(), INFINITE) };
    Ok(Held(mutex))
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::options().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder)?.sync_all()
}

/// The only way to ask is to keep writers out for a moment, which could fail an editor's save.
pub(crate) fn is_open_for_writing(_path: &Path) -> bool {
    false
}

/// Names only a network drive, by the protocol that nearly all of them use.
pub fn file_system_kind(folder: &Path) -> Option<String> {
    const DRIVE_REMOTE: u32 = 4;
    let Component::Prefix(drive) = folder.components().next()? else { return None };
    let root: Vec<u16> = drive.as_os_str().encode_wide().chain([b'\\'.into(), 0]).collect();
    // SAFETY: `root` ends in a zero.
    (unsafe { GetDriveTypeW(root.as_ptr()) } == DRIVE_REMOTE).then(|| "smbfs".into())
}
