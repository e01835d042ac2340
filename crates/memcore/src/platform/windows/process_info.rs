//! Asks the system about another process. Each function returns `None` if the system does not answer.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::PathBuf;

use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Threading::{
    PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_VM_READ, QueryFullProcessImageNameW,
};

use super::calls::{checked, open_process};
use crate::platform::{ProcessInfo, windows_text};

/// The system's limit on a path, in UTF-16 units.
const MAX_UNITS: usize = 1 << 15;
const MAX_VARIABLES_BYTES: usize = 1 << 20;
/// Where a 64-bit process, as the client is, has its parameters in its control block, and these four in them.
const PARAMETERS: usize = 0x20;
const LINE_LENGTH: usize = 0x70;
const LINE: usize = 0x78;
const VARIABLES: usize = 0x80;
const VARIABLES_LENGTH: usize = 0x3f0;

pub(crate) fn process_directory(_id: u32) -> Option<PathBuf> {
    None
}

pub(crate) fn process_info(id: u32, info: ProcessInfo) -> Option<Vec<u8>> {
    let open = |rights| open_process(id, PROCESS_QUERY_LIMITED_INFORMATION | rights).ok();
    let text = match info {
        ProcessInfo::Program => program(&open(0)?),
        ProcessInfo::Arguments => {
            command_line(&open(PROCESS_VM_READ)?).map(|line| windows_text::split_command_line(&line))
        }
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
    let parameters = parameters(process)?;
    // The length has 16 bits.
    let length = number(process, parameters, LINE_LENGTH)? & 0xffff;
    text(process, number(process, parameters, LINE)?, length)
}

fn variables(process: &OwnedHandle) -> Option<String> {
    let parameters = parameters(process)?;
    let length = number(process, parameters, VARIABLES_LENGTH)?.min(MAX_VARIABLES_BYTES);
    let block = text(process, number(process, parameters, VARIABLES)?, length)?;
    // An empty item ends the list.
    Some(block.split_inclusive('\0').take_while(|item| *item != "\0").collect())
}

/// Returns the address of the record in which a process keeps its command line and its variables.
fn parameters(process: &OwnedHandle) -> Option<usize> {
    // The second of these six numbers is the address of the process's control block.
    let mut basics = [0_usize; 6];
    let (kind, mut size) = (ProcessBasicInformation, size_of_val(&basics) as u32);
    // SAFETY: the handle is open, and the call writes at most `size` bytes, which `basics` has.
    let status = unsafe {
        NtQueryInformationProcess(process.as_raw_handle(), kind, basics.as_mut_ptr().cast(), size, &mut size)
    };
    number(process, (status == 0).then_some(basics[1])?, PARAMETERS)
}

fn number(process: &OwnedHandle, record: usize, offset: usize) -> Option<usize> {
    Some(usize::from_ne_bytes(
        memory(process, record.checked_add(offset)?, size_of::<usize>())?.try_into().ok()?,
    ))
}

fn text(process: &OwnedHandle, address: usize, length: usize) -> Option<String> {
    let bytes = memory(process, address, length)?;
    Some(String::from_utf16_lossy(&Vec::from_iter(
        bytes.as_chunks().0.iter().copied().map(u16::from_ne_bytes),
    )))
}

fn memory(process: &OwnedHandle, address: usize, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0_u8; length];
    let (from, to) = (std::ptr::without_provenance(address), bytes.as_mut_ptr().cast());
    // SAFETY: the handle is open, the system checks the address, and the call writes `length` bytes to `bytes`.
    checked(unsafe { ReadProcessMemory(process.as_raw_handle(), from, to, length, std::ptr::null_mut()) })
        .ok()?;
    Some(bytes)
}
