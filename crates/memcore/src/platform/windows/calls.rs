//! Turns what the system's functions return into results and owned handles.

use std::io;
use std::os::windows::io::{HandleOrNull, OwnedHandle, RawHandle};

use windows_sys::Win32::System::Threading::OpenProcess;

pub fn checked(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
///
/// The handle must be null, which stands for a failure, or be open and have no other owner.
pub unsafe fn owned(handle: RawHandle) -> io::Result<OwnedHandle> {
    // SAFETY: the caller has promised that.
    unsafe { HandleOrNull::from_raw_handle(handle) }.try_into().map_err(|_| io::Error::last_os_error())
}

pub fn open_process(id: u32, rights: u32) -> io::Result<OwnedHandle> {
    // SAFETY: it takes plain numbers, and returns a new handle or null.
    unsafe { owned(OpenProcess(rights, 0, id)) }
}
