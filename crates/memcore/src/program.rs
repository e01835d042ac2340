//! Finds another program, and runs it to a deadline.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::Environment;
use crate::platform::{ProcessGroup, is_executable};

const MAX_OUTPUT_BYTES: u64 = 16 << 20;
const POLL: Duration = Duration::from_millis(10);

pub struct Ended {
    pub succeeded: bool,
    pub output: String,
    pub errors: String,
}

pub fn on_path(name: &str, environment: &Environment) -> Option<PathBuf> {
    let path = environment.path("PATH")?;
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).find(|path| is_program(path))
}

pub fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && is_executable(&file))
}

/// The streams are nameless files in `folder`, not pipes: nothing can block on one, or hold one open.
pub fn run(command: &mut Command, text: &[u8], folder: &Path, timeout: Duration) -> io::Result<Ended> {
    let stream = || tempfile::tempfile_in(folder);
    let mut input = stream()?;
    let output = stream()?;
    let errors = stream()?;
    input.write_all(text)?;
    input.rewind()?;
    let group = ProcessGroup::start()?;
    group.admit(command).stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let succeeded = wait_and_end_group(command.spawn()?, group, timeout)?;
    Ok(Ended { succeeded, output: read(output)?, errors: read(errors)? })
}

/// Returns whether the child exited with 0. Whatever it started ends with it.
fn wait_and_end_group(mut child: Child, group: ProcessGroup, timeout: Duration) -> io::Result<bool> {
    let started = Instant::now();
    let mut status = child.try_wait();
    while matches!(status, Ok(None)) && started.elapsed() < timeout {
        std::thread::sleep(POLL);
        status = child.try_wait();
    }
    drop(group);
    // In case it has left the group.
    let _ = child.kill();
    child.wait()?;
    status?.map(|status| status.success()).ok_or(io::ErrorKind::TimedOut.into())
}

fn read(mut stream: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.rewind()?;
    stream.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
