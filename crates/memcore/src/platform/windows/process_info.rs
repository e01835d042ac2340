//! Asks the system about another process. Each function returns `None` if the system does not answer.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::PathBuf;

use windows_sys::Wdk::System::Threading::{
    NtQueryInformationProcess, ProcessBasicInformation, ProcessCommandLineInformation,
};
use windows_sys::Win32::Foundation::UNICODE_STRING;
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Threading::{
    PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_VM_READ, QueryFullProcessImageNameW,
};

use super::calls::{checked, open_process};
use crate::platform::{ProcessInfo, windows_text};

/// The system's limit on a path and on a command line, in UTF-16 units.
const MAX_UNITS: usize = 1 << 15;

pub(crate) fn process_directory(_id: u32) -> Option<PathBuf> {
    None
}

pub(crate) fn process_info(id: u32, info: ProcessInfo) -> Option<Vec<u8>> {
    let open = |rights| open_process(id, PROCESS_QUERY_LIMITED_INFORMATION | rights).ok();
    let text = match info {
        ProcessInfo::Program => program(&open(0)?),
        ProcessInfo::Arguments => command_line(&open(0)?).map(|line| windows_text::split_command_line(&line)),
        ProcessInfo::Variables => variables(&open(PROCESS_VM_READ)?),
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

/// They are only in the process's own memory. These offsets are those of a 64-bit process, as the client is.
fn variables(process: &OwnedHandle) -> Option<String> {
    const PARAMETERS: usize = 0x20;
    const BLOCK: usize = 0x80;
    const BLOCK_SIZE: usize = 0x3f0;
    const MAX_BLOCK_BYTES: usize = 1 << 20;
    // The second of these six numbers is the address of the process's control block.
    let mut basics = [0_usize; 6];
    let (kind, mut size) = (ProcessBasicInformation, size_of_val(&basics) as u32);
    // SAFETY: the handle is open, and the call writes at most `size` bytes, which `basics` has.
    unsafe {
        NtQueryInformationProcess(process.as_raw_handle(), kind, basics.as_mut_ptr().cast(), size, &mut size)
    };
    let number_at = |start: usize, offset| {
        Some(usize::from_ne_bytes(
            memory(process, start.checked_add(offset)?, size_of::<usize>())?.try_into().ok()?,
        ))
    };
    let parameters = number_at(basics[1], PARAMETERS)?;
    let length = number_at(parameters, BLOCK_SIZE)?.min(MAX_BLOCK_BYTES);
    let block = memory(process, number_at(parameters, BLOCK)?, length)?;
    let text = String::from_utf16_lossy(&Vec::from_iter(
        block.as_chunks().0.iter().copied().map(u16::from_ne_bytes),
    ));
    // An empty item ends the list.
    Some(text.split_inclusive('\0').take_while(|item| *item != "\0").collect())
}

fn memory(process: &OwnedHandle, address: usize, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0_u8; length];
    let (from, to) = (std::ptr::without_provenance(address), bytes.as_mut_ptr().cast());
    // SAFETY: the handle is open, the system checks the address, and the call writes `length` bytes to `bytes`.
    checked(unsafe { ReadProcessMemory(process.as_raw_handle(), from, to, length, std::ptr::null_mut()) })
        .ok()?;
    Some(bytes)
}
