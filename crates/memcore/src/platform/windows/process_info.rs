//! Asks the system about another process. Each function returns `None` if the system does not answer.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::PathBuf;

use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessCommandLineInformation};
use windows_sys::Win32::Foundation::UNICODE_STRING;
use windows_sys::Win32::System::Threading::{PROCESS_QUERY_LIMITED_INFORMATION, QueryFullProcessImageNameW};

use super::calls::{checked, open_process};
use crate::platform::{ProcessInfo, windows_text};

/// The system's limit on a path and on a command line, in UTF-16 units.
const MAX_UNITS: usize = 1 << 15;

pub(crate) fn process_directory(_id: u32) -> Option<PathBuf> {
    None
}

pub(crate) fn process_info(id: u32, info: ProcessInfo) -> Option<Vec<u8>> {
    let process = open_process(id, PROCESS_QUERY_LIMITED_INFORMATION).ok()?;
    let text = match info {
        ProcessInfo::Program => program(&process),
        ProcessInfo::Arguments => command_line(&process).map(|line| windows_text::split_command_line(&line)),
        // They are only in the process's own memory, and virus scanners stop programs that read that.
        ProcessInfo::Variables => None,
    };
    text.map(String::into_bytes)
}

fn program(process: &OwnedHandle) -> Option<String> {
    let (mut units, mut length) = (vec![0; MAX_UNITS], MAX_UNITS as u32);
    // SAFETY: the handle is open, and the call writes at most `length` units, which `units` has.
    checked(unsafe {
        QueryFullProcessImageNameW(process.as_raw_handle(), 0, units.as_mut_ptr(), &mut length)
    })
    .ok()?;
    String::from_utf16(units.get(..length as usize)?).ok()
}

fn command_line(process: &OwnedHandle) -> Option<String> {
    // The answer is a header with the text behind it. A list of headers has the alignment for that.
    let mut answer = vec![UNICODE_STRING::default(); 2 + 2 * MAX_UNITS / size_of::<UNICODE_STRING>()];
    let (kind, mut size) = (ProcessCommandLineInformation, size_of_val(&answer[..]) as u32);
    // SAFETY: the handle is open, and the call writes at most `size` bytes, which `answer` has.
    let status = unsafe {
        NtQueryInformationProcess(process.as_raw_handle(), kind, answer.as_mut_ptr().cast(), size, &mut size)
    };
    let header = answer.first().filter(|header| status == 0 && !header.Buffer.is_null())?;
    // SAFETY: the header points at `Length` bytes of text in `answer`.
    let units = unsafe { std::slice::from_raw_parts(header.Buffer, usize::from(header.Length) / 2) };
    Some(String::from_utf16_lossy(units))
}
