//! On Unix the members of a batch inherit a pipe and a variable.

use std::io::{PipeReader, PipeWriter};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::{FdFlags, fcntl_setfd};

use super::{BATCH, new_name};
use crate::wait::{LONG_DEADLINE, poll};

pub(crate) struct Batch {
    name: String,
    /// Each process inherits the writing end of this pipe and keeps it until it exits. A worker closes it, but
    /// by then it can be found by its environment.
    pipe: (PipeReader, PipeWriter),
}

impl Batch {
    pub fn new() -> Self {
        Self { name: new_name(), pipe: std::io::pipe().unwrap() }
    }

    /// Makes the command a member of this batch.
    pub fn add(&self, command: &mut Command) {
        command.env(BATCH, &self.name);
        let writer = self.pipe.1.try_clone().unwrap();
        // SAFETY: `fcntl` is async-signal-safe. Set in the child, the flag lets no other test's child in.
        #[expect(unsafe_code)]
        unsafe {
            command.pre_exec(move || Ok(fcntl_setfd(&writer, FdFlags::empty())?));
        }
    }

    /// Lists the ids of the batch's running `claude-memory` processes.
    pub fn workers(&self) -> Vec<u32> {
        with_variable(&format!("{BATCH}={}", self.name))
    }

    /// Returns whether all the processes exit before the deadline.
    pub fn wait(self) -> bool {
        self.wait_while(|| ())
    }

    /// Removes memcore's folder, which makes a worker exit, and waits. One that was just starting may create it again.
    pub fn end(self, memcore_folder: &Path) -> bool {
        self.wait_while(|| drop(std::fs::remove_dir_all(memcore_folder)))
    }

    fn wait_while(self, meanwhile: impl Fn()) -> bool {
        let (variable, (reader, writer)) = (format!("{BATCH}={}", self.name), self.pipe);
        drop(writer);
        poll(LONG_DEADLINE, || {
            meanwhile();
            let ready =
                rustix::event::poll(&mut [PollFd::new(&reader, PollFlags::IN)], Some(&Timespec::default()));
            ready == Ok(1) && with_variable(&variable).is_empty()
        })
    }
}

pub(crate) fn spawn(command: &mut Command) -> std::io::Result<Child> {
    command.spawn()
}

/// Lists the ids of the running `claude-memory` processes that have this `NAME=value` in their environment.
#[cfg(target_os = "linux")]
fn with_variable(variable: &str) -> Vec<u32> {
    let ids = std::fs::read_dir("/proc").unwrap().flatten();
    let ids = ids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_wanted = |id: &u32| {
        crate::files::read(format!("/proc/{id}/comm")) == "claude-memory\n"
            && crate::files::read(format!("/proc/{id}/environ")).split('\0').any(|pair| pair == variable)
    };
    ids.filter(is_wanted).collect()
}

#[cfg(not(target_os = "linux"))]
fn with_variable(variable: &str) -> Vec<u32> {
    let output = |program: &str, arguments: &[&str]| {
        String::from_utf8_lossy(&Command::new(program).args(arguments).output().unwrap().stdout).into_owned()
    };
    let is_wanted =
        |id: &&str| output("/bin/ps", &["-Eww", "-p", id]).split_whitespace().any(|pair| pair == variable);
    let ids = output("/usr/bin/pgrep", &["-x", "claude-memory"]);
    ids.lines().filter(is_wanted).filter_map(|id| id.parse().ok()).collect()
}
