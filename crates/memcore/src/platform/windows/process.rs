//! Starts and ends processes, and handles this process's streams.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::ptr::null;
use std::sync::mpsc;
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_CHAR, GetFileType};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_UNICODE_ENVIRONMENT,
    CreateProcessW, GetCurrentThread, PROCESS_INFORMATION, PROCESS_SET_QUOTA, PROCESS_TERMINATE,
    STARTF_USESTDHANDLES, STARTUPINFOW, SetThreadPriority, THREAD_PRIORITY_LOWEST, TerminateProcess,
};

use super::calls::{checked, open_process, owned};

/// A job object, whose processes end when its handle is closed: when this is dropped, or when we are killed.
pub struct ProcessGroup(OwnedHandle);

impl ProcessGroup {
    pub fn start() -> io::Result<Self> {
        // SAFETY: both arguments may be null, and the call returns a new handle or null.
        let job = unsafe { owned(CreateJobObjectW(null(), null())) }?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the handle is open, and `limits` is of that kind and size.
        checked(unsafe {
            SetInformationJobObject(job.as_raw_handle(), kind, (&raw const limits).cast(), size)
        })?;
        Ok(Self(job))
    }

    pub fn prepare<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.creation_flags(CREATE_NO_WINDOW)
    }

    /// The standard library cannot start a process inside a job, so it joins while it is still loading.
    pub fn adopt(&self, id: u32) {
        // Either call fails if the process has ended already.
        if let Ok(process) = open_process(id, PROCESS_SET_QUOTA | PROCESS_TERMINATE) {
            // SAFETY: both handles are open.
            unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process.as_raw_handle()) };
        }
    }
}

pub fn kill(id: u32) {
    if let Ok(process) = open_process(id, PROCESS_TERMINATE) {
        // SAFETY: the handle is open.
        unsafe { TerminateProcess(process.as_raw_handle(), 1) };
    }
}

/// `start_detached` passes on no handle, so there is none to close.
pub fn close_inherited_files() {}

/// Here a child gets a copy of our standard streams even when it is given others to use.
pub fn keep_streams_from_children() {
    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it only changes a flag, and fails for a stream that is missing.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// This does not use `Command`, which passes on every handle that we inherited ourselves, the client's pipes among
/// them. The program gets a console that has no window. Its own children share that, so they open none either.
/// Nothing needs to wait for it, so there is no `Child`.
pub fn start_detached(
    program: &Path,
    word: &str,
    variable: Option<(&str, &OsStr)>,
) -> io::Result<Option<Child>> {
    let wide = |parts: &[&OsStr]| Vec::from_iter(parts.iter().flat_map(|part| part.encode_wide()).chain([0]));
    let is_replaced = |name: &OsString| variable.is_some_and(|(own, _)| name.eq_ignore_ascii_case(own));
    let variables = std::env::vars_os().filter(|(name, _)| !is_replaced(name));
    let variables = variables.chain(variable.map(|(name, value)| (name.into(), value.into())));
    let block = Vec::from_iter(
        variables.flat_map(|(name, value)| wide(&[&name, "=".as_ref(), &value])).chain([0, 0]),
    );
    let file = wide(&[program.as_ref()]);
    let start = |extra_flags| {
        // No path can hold a quote.
        let mut line = wide(&["\"".as_ref(), program.as_ref(), "\" ".as_ref(), word.as_ref()]);
        let flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT | extra_flags;
        let cb = size_of::<STARTUPINFOW>() as u32;
        let no_streams = STARTUPINFOW { cb, dwFlags: STARTF_USESTDHANDLES, ..Default::default() };
        let mut started = PROCESS_INFORMATION::default();
        let (file, line, block) = (file.as_ptr(), line.as_mut_ptr(), block.as_ptr().cast());
        // SAFETY: each text ends in a zero and the block in two. On success `started` has two new handles.
        unsafe {
            checked(CreateProcessW(
                file,
                line,
                null(),
                null(),
                0,
                flags,
                block,
                null(),
                &no_streams,
                &mut started,
            ))?;
            drop((owned(started.hProcess), owned(started.hThread)));
        }
        Ok(None)
    };
    // A terminal or an editor may have us in a job that ends with it, and may forbid leaving that.
    start(CREATE_BREAKAWAY_FROM_JOB).or_else(|_: io::Error| start(0))
}

pub fn lower_thread_priority() {
    // SAFETY: the current thread's handle is always valid.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST) };
}

/// No process can be replaced here, so this runs the command and exits with its status.
pub fn exec(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

pub fn ignore_file_size_signal() {}

/// A read from a pipe has no timeout here, so a thread makes it. What arrives too late is lost.
pub fn read_stdin(buffer: &mut [u8], timeout: Duration) -> io::Result<Option<usize>> {
    let (sender, receiver) = mpsc::channel();
    let mut bytes = vec![0; buffer.len()];
    std::thread::Builder::new().spawn(move || sender.send((io::stdin().read(&mut bytes), bytes)))?;
    let Ok((length, bytes)) = receiver.recv_timeout(timeout) else { return Ok(None) };
    buffer.copy_from_slice(&bytes);
    length.map(Some)
}

pub fn stdin_is_device() -> bool {
    // SAFETY: it only asks, and fails for a stream that is missing.
    unsafe { GetFileType(io::stdin().as_raw_handle()) == FILE_TYPE_CHAR }
}
