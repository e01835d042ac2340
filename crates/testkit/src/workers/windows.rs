//! On Windows a batch is a job object, which the children of its members join by themselves.
#![expect(unsafe_code)]

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JobObjectBasicAccountingInformation, QueryInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_SUSPENDED;

use super::{BATCH, new_name};
use crate::wait::{LONG_DEADLINE, poll};

// The documented way to resume a process needs its first thread, which `Child` does not give out.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> i32;
}

pub(crate) struct Batch {
    name: String,
    job: OwnedHandle,
}

impl Batch {
    pub fn new() -> Self {
        let name = new_name();
        Self { job: job_named(name.as_ref()), name }
    }

    /// Makes the command a member of this batch, once `spawn` starts it.
    pub fn add(&self, command: &mut Command) {
        command.env(BATCH, &self.name);
    }

    /// Returns whether all the processes exit before the deadline.
    pub fn wait(&self) -> bool {
        poll(LONG_DEADLINE, || self.running() == 0)
    }

    /// Ends the processes, and returns whether they exit before the deadline. A worker's folder cannot be removed
    /// under it here, so they are killed.
    pub fn end(self, _memcore_folder: &Path) -> bool {
        // SAFETY: the job is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        self.wait()
    }

    fn running(&self) -> u32 {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (job, size) = (self.job.as_raw_handle(), size_of_val(&counts) as u32);
        let (kind, target) = (JobObjectBasicAccountingInformation, (&raw mut counts).cast());
        // SAFETY: the job is open, and `target` has the type and the size that go with `kind`.
        let is_answered = unsafe { QueryInformationJobObject(job, kind, target, size, null_mut()) } != 0;
        assert!(is_answered, "cannot count a job's processes: {}", io::Error::last_os_error());
        counts.ActiveProcesses
    }
}

/// Starts the command. If it belongs to a batch, it joins the job before it can start a child.
pub(crate) fn spawn(command: &mut Command) -> io::Result<Child> {
    let Some(job) =
        command.get_envs().find(|(name, _)| *name == BATCH).and_then(|(_, job)| job.map(job_named))
    else {
        return command.spawn();
    };
    let mut child = command.creation_flags(CREATE_SUSPENDED).spawn()?;
    let (job, process) = (job.as_raw_handle(), child.as_raw_handle());
    // SAFETY: both handles are open.
    if unsafe { AssignProcessToJobObject(job, process) == 0 || NtResumeProcess(process) < 0 } {
        let error = io::Error::last_os_error();
        child.kill()?;
        return Err(error);
    }
    Ok(child)
}

/// Opens the job of this name, and makes it if there is none.
fn job_named(name: &OsStr) -> OwnedHandle {
    let name: Vec<u16> = name.encode_wide().chain([0]).collect();
    // SAFETY: the name ends with a zero.
    let job = unsafe { CreateJobObjectW(null(), name.as_ptr()) };
    assert!(!job.is_null(), "cannot make a job: {}", io::Error::last_os_error());
    // SAFETY: the handle is open, and nothing else owns it.
    unsafe { OwnedHandle::from_raw_handle(job) }
}
