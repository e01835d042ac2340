//! Starts and ends processes, and handles this process's signals and streams.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// A process group that ends when this is dropped, or when we are killed: its leader waits for our end of
/// a pipe to close.
pub struct ProcessGroup(Child);

impl ProcessGroup {
    /// Readies a command for this group. Call `adopt` once it has started.
    pub fn prepare<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.process_group(Pid::from_child(&self.0).as_raw_nonzero().get())
    }

    /// Takes in a process that was started from a prepared command.
    pub fn adopt(&self, _id: u32) {}

    pub fn start() -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read -r _; kill -s KILL 0"]).env_clear().process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Either fails only if the leader has gone already.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Kills a process, if it is still there.
pub fn kill(id: u32) {
    let _ = id.try_into().ok().and_then(Pid::from_raw).map(|id| kill_process(id, Signal::KILL));
}

/// Closes every file but the standard streams. Call it only before any file is opened or thread is started.
pub fn close_inherited_files() {
    let listed: Vec<_> =
        std::fs::read_dir("/dev/fd").into_iter().flatten().flatten().map(|file| file.path()).collect();
    // The listing had a descriptor of its own, which is closed by now.
    for path in listed.iter().filter(|path| path.symlink_metadata().is_ok()) {
        if let Some(number @ 3..) = path.file_name().and_then(|name| name.to_str()?.parse::<RawFd>().ok()) {
            // SAFETY: it is open, and nothing owns it: this process has one thread and has opened nothing yet.
            #[expect(unsafe_code)]
            drop(unsafe { OwnedFd::from_raw_fd(number) });
        }
    }
}

/// Keeps a child that is given other streams from holding ours open. Here it never does.
pub fn keep_streams_from_children() {}

/// Starts a program with one plain word as its argument, and perhaps one more variable. It outlives the terminal and
/// has none of our streams. A caller that keeps running should wait for the child, if one is returned.
pub fn start_detached(
    program: &Path,
    word: &str,
    variable: Option<(&str, &OsStr)>,
) -> io::Result<Option<Child>> {
    let mut command = Command::new(program);
    command.arg(word).envs(variable).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: `setsid` is async-signal-safe.
    #[expect(unsafe_code)]
    unsafe {
        command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?));
    }
    command.spawn().map(Some)
}

/// Lets the calling thread give way to other work, for good. A failure leaves it as it was.
pub fn lower_thread_priority() {
    // SAFETY: it takes plain numbers.
    #[cfg(target_os = "macos")]
    #[expect(unsafe_code)]
    unsafe {
        libc::setpriority(libc::PRIO_DARWIN_THREAD, 0, libc::PRIO_DARWIN_BG);
    }
    // On Linux each thread has a nice value of its own.
    #[cfg(not(target_os = "macos"))]
    let _ = rustix::process::nice(10);
}

/// Replaces this process with the command. It returns only if that fails.
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}

/// Makes a write past the file size limit fail with an error, instead of killing this process.
pub fn ignore_file_size_signal() {
    // SAFETY: ignoring a signal installs no handler.
    #[expect(unsafe_code)]
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Reads from standard input. Returns `None` if nothing arrives in time.
pub fn read_stdin(buffer: &mut [u8], timeout: Duration) -> io::Result<Option<usize>> {
    let (stdin, timeout) = (rustix::stdio::stdin(), Timespec::try_from(timeout).unwrap_or_default());
    let is_ready = poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&timeout))? > 0;
    Ok(is_ready.then(|| rustix::io::read(stdin, buffer)).transpose()?)
}

/// Tells whether standard input is a device such as `/dev/null`, and not a pipe or a file.
pub fn stdin_is_device() -> bool {
    std::fs::metadata("/dev/stdin").is_ok_and(|input| input.file_type().is_char_device())
}
