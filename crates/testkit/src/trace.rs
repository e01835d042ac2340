//! Stops real programs at their system calls, to count the calls, fail them, or kill the caller there.
//!
//! A seccomp filter on one thread passes to all that the thread starts, and hands each chosen call to us
//! before it runs. So the product needs no test hooks, and no privilege is needed. Linux 5.5 or later.
#![expect(unsafe_code)]

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::mpsc;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::{SHORT_DEADLINE, read};

/// What a system call does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Reads. The number is the bytes that the call will get, if it is on a regular file.
    Read(u64),
    List,
    /// Creates, writes, syncs or renames, and so needs room on the disk.
    Write,
    Remove,
    Execute,
    Socket,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Syscall {
    /// The file name of the program that makes the call.
    pub program: String,
    number: libc::c_long,
    pub action: Action,
    pub path: PathBuf,
}

impl Syscall {
    /// Tells whether it would create a file that is there already. That needs the right to write, but no room.
    pub fn only_opens(&self) -> bool {
        let creates = |call: &(_, _, Operand)| call.0 == self.number && matches!(call.2, Operand::Created(_));
        CALLS.iter().any(creates) && self.path.exists()
    }
}

/// What the test does with a system call.
pub enum Verdict {
    Allow,
    Fail(rustix::io::Errno),
    Kill,
}

/// Says which argument of a call names its file.
#[derive(Clone, Copy)]
enum Operand {
    Descriptor,
    Name(usize),
    /// A path, which counts only if the flags after it have `O_CREAT`.
    Created(usize),
    Nothing,
}

const CALLS: &[(libc::c_long, Action, Operand)] = {
    use {Action::*, Operand::*};
    &[
        (libc::SYS_read, Read(0), Descriptor),
        (libc::SYS_pread64, Read(0), Descriptor),
        (libc::SYS_getdents64, List, Descriptor),
        (libc::SYS_write, Write, Descriptor),
        (libc::SYS_writev, Write, Descriptor),
        (libc::SYS_pwrite64, Write, Descriptor),
        (libc::SYS_fsync, Write, Descriptor),
        (libc::SYS_fdatasync, Write, Descriptor),
        (libc::SYS_ftruncate, Write, Descriptor),
        (libc::SYS_openat, Write, Created(1)),
        (libc::SYS_mkdirat, Write, Name(1)),
        (libc::SYS_renameat2, Write, Name(3)),
        (libc::SYS_unlinkat, Remove, Name(1)),
        (libc::SYS_execve, Execute, Name(0)),
        (libc::SYS_socket, Socket, Nothing),
        #[cfg(target_arch = "aarch64")]
        (38, Write, Name(3)), // `renameat`, which `libc` does not name on every target
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_renameat, Write, Name(3)),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_rename, Write, Name(1)),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_open, Write, Created(0)),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_mkdir, Write, Name(0)),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_unlink, Remove, Name(0)),
    ]
};

/// Runs `work`, and asks `judge` about each call of the programs that it starts. They should have ended
/// when it returns, since their calls fail from then on. `work` must have its own deadlines.
pub fn trace<T: Send>(work: impl FnOnce() -> T + Send, mut judge: impl FnMut(Syscall) -> Verdict) -> T {
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let traced = scope.spawn(move || {
            sender.send(filter_this_thread()).unwrap();
            work()
        });
        let listener =
            receiver.recv_timeout(SHORT_DEADLINE).expect("gave up waiting until the filter is installed");
        let listener = listener.expect("these tests need seccomp user notification");
        let own = std::env::current_exe().unwrap();
        while !traced.is_finished() {
            let Some(request) = receive(&listener) else { continue };
            let is_of_child = |call: &Syscall| !own.ends_with(&call.program);
            respond(
                &listener,
                &request,
                describe(&request).filter(is_of_child).map_or(Verdict::Allow, &mut judge),
            );
        }
        // The thread may still make calls as it exits, as when glibc trims its heap. Without a listener they fail.
        // With one that nobody reads, they would block, and so would `join`.
        drop(listener);
        traced.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn filter_this_thread() -> std::io::Result<OwnedFd> {
    let step =
        |code: u32, skip: usize, k: u32| libc::sock_filter { code: code as u16, jt: skip as u8, jf: 0, k };
    let mut steps = vec![step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    for (at, (number, ..)) in CALLS.iter().enumerate() {
        steps.push(step(libc::BPF_JMP | libc::BPF_JEQ, CALLS.len() - at, *number as u32));
    }
    steps.extend([libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF].map(|k| step(libc::BPF_RET, 0, k)));
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: `program` and its steps outlive the call, and the descriptor that it returns is new.
    unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        match libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) {
            -1 => Err(std::io::Error::last_os_error()),
            listener => Ok(OwnedFd::from_raw_fd(listener as i32)),
        }
    }
}

fn receive(listener: &OwnedFd) -> Option<libc::seccomp_notif> {
    let mut waiting = [PollFd::new(listener, PollFlags::IN)];
    poll(&mut waiting, Some(&Timespec { tv_sec: 0, tv_nsec: 2_000_000 })).ok()?;
    waiting[0].revents().contains(PollFlags::IN).then_some(())?;
    // SAFETY: the request is plain data, which the kernel wants zeroed and then fills.
    unsafe {
        let mut request: libc::seccomp_notif = std::mem::zeroed();
        (libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request) == 0)
            .then_some(request)
    }
}

fn respond(listener: &OwnedFd, request: &libc::seccomp_notif, verdict: Verdict) {
    let (error, flags) = match verdict {
        Verdict::Allow => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        Verdict::Fail(errno) => (-errno.raw_os_error(), 0),
        Verdict::Kill => {
            // SAFETY: it takes no pointer, and the caller is waiting for us, so the id is still its own.
            unsafe { libc::kill(request.pid as i32, libc::SIGKILL) };
            return;
        }
    };
    let mut response = libc::seccomp_notif_resp { id: request.id, val: 0, error, flags };
    // SAFETY: `response` outlives the call, which fails only if the caller has gone.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
}

fn describe(request: &libc::seccomp_notif) -> Option<Syscall> {
    let process = PathBuf::from(format!("/proc/{}", request.pid));
    let arguments = request.data.args;
    let &(number, mut action, operand) =
        CALLS.iter().find(|call| call.0 == libc::c_long::from(request.data.nr))?;
    let descriptor = process.join(format!("fd/{}", arguments[0] as i32));
    let name = |at: usize| {
        let mut bytes = [0; 1024];
        std::fs::File::open(process.join("mem")).ok()?.read_at(&mut bytes, arguments[at]).ok()?;
        let name = std::ffi::CStr::from_bytes_until_nul(&bytes).ok()?.to_str().ok()?;
        // A relative name is in the folder whose descriptor comes first, or else in the working folder.
        Some(descriptor.read_link().or_else(|_| process.join("cwd").read_link()).ok()?.join(name))
    };
    let path = match operand {
        Operand::Descriptor => descriptor.read_link().ok()?,
        Operand::Created(at) if arguments[at + 1] & libc::O_CREAT as u64 == 0 => return None,
        Operand::Name(at) | Operand::Created(at) => name(at)?,
        Operand::Nothing => PathBuf::new(),
    };
    if let Action::Read(bytes) = &mut action {
        let position =
            || read(process.join(format!("fdinfo/{}", arguments[0]))).split_whitespace().nth(1)?.parse().ok();
        let from = if number == libc::SYS_read { position()? } else { arguments[3] };
        *bytes = descriptor.metadata().ok()?.len().saturating_sub(from).min(arguments[2]);
    }
    let program = process.join("exe").read_link().ok()?.file_name()?.to_str()?.to_owned();
    Some(Syscall { program, number, action, path })
}
