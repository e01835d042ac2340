//! Finds another program, and runs it to a deadline.

use process_control::{ChildExt, Control};

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::Environment;
use crate::platform::ProcessGroup;

const MAX_OUTPUT_BYTES: u64 = 32 << 20;

pub struct Ended {
    pub succeeded: bool,
    pub output: String,
    pub errors: String,
}

/// Finds a program on the PATH. Relative folders are skipped, since they would lead into a repository.
pub fn on_path(name: &str, environment: &Environment) -> Option<PathBuf> {
    which::which_in_global(name, environment.path("PATH")).ok()?.find(|path| path.is_absolute())
}

pub fn is_program(path: &Path) -> bool {
    which::which(path).is_ok()
}

/// Runs a command with `text` as its input. Whatever it started ends with it.
///
/// The streams are nameless files in `folder`, not pipes: nothing can block on one, or hold one open.
pub fn run(command: &mut Command, text: &[u8], folder: &Path, timeout: Duration) -> io::Result<Ended> {
    let stream = || tempfile::tempfile_in(folder);
    let (mut input, output, errors) = (stream()?, stream()?, stream()?);
    input.write_all(text)?;
    input.rewind()?;
    let group = ProcessGroup::start()?;
    group.prepare(command).stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let mut child = command.spawn()?;
    group.adopt(child.id());
    let status = child.controlled().time_limit(timeout).terminate_for_timeout().wait();
    drop(group);
    let succeeded = status?.ok_or(io::ErrorKind::TimedOut)?.success();
    Ok(Ended { succeeded, output: read(output)?, errors: read(errors)? })
}

fn read(mut stream: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.rewind()?;
    stream.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
