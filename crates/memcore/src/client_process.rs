//! What the system tells about the Claude Code process that runs us, which `CLAUDE_PID` names.
//! Each answer is `None` outside a session, and where the system does not tell.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::Environment;

/// The client gives this to the Bash tool's commands, but not to hooks.
pub const PROGRAM_VARIABLE: &str = "CLAUDE_CODE_EXECPATH";

/// Without the program's name.
pub fn arguments(environment: &Environment) -> Option<Vec<String>> {
    let line = system::arguments(id(environment)?)?;
    Some(String::from_utf8_lossy(&line).split_terminator('\0').skip(1).map(str::to_owned).collect())
}

/// The variables that it was started with, including those that it keeps from hooks.
pub(crate) fn environment(environment: &Environment) -> Option<Environment> {
    let variables = system::variables(id(environment)?).filter(|variables| !variables.is_empty())?;
    Some(Environment::from_pairs(&variables))
}

/// The client's own binary, for hosts that put none on the PATH.
pub fn program(environment: &Environment) -> Option<PathBuf> {
    let running = || Some(PathBuf::from(OsStr::from_bytes(&system::program(id(environment)?)?)));
    [running(), environment.path(PROGRAM_VARIABLE)].into_iter().flatten().find(|path| is_client(path))
}

/// Where the session started. Hooks are told, and the Bash tool's commands are not.
pub(crate) fn directory(environment: &Environment) -> Option<PathBuf> {
    let named = environment.path("CLAUDE_PROJECT_DIR");
    named.or_else(|| Some(format!("/proc/{}/cwd", id(environment)?).into()))?.canonicalize().ok()
}

fn id(environment: &Environment) -> Option<u32> {
    environment.text("CLAUDE_PID")?.parse().ok()
}

/// An older client is run by `node`, and an id may have gone to another program since.
fn is_client(path: &Path) -> bool {
    let is_named = path.file_stem().is_some_and(|name| name == "claude")
        || path.parent().is_some_and(|folder| folder.ends_with("claude/versions"));
    is_named && path.is_absolute() && path.is_file()
}

#[cfg(not(target_os = "macos"))]
mod system {
    pub fn arguments(id: u32) -> Option<Vec<u8>> {
        std::fs::read(format!("/proc/{id}/cmdline")).ok()
    }

    pub fn variables(id: u32) -> Option<Vec<u8>> {
        std::fs::read(format!("/proc/{id}/environ")).ok()
    }

    pub fn program(id: u32) -> Option<Vec<u8>> {
        Some(std::fs::read_link(format!("/proc/{id}/exe")).ok()?.into_os_string().into_encoded_bytes())
    }
}

#[cfg(target_os = "macos")]
mod system {
    use std::ffi::{c_int, c_uint, c_void};

    const CTL_KERN: c_int = 1;
    const KERN_PROCARGS2: c_int = 49;
    /// The system's limit on arguments and variables together.
    const ARG_MAX: usize = 1 << 20;

    pub fn program(id: u32) -> Option<Vec<u8>> {
        Some(super::split_process_arguments(&read(id)?)?[0].to_vec())
    }

    pub fn arguments(id: u32) -> Option<Vec<u8>> {
        Some(super::split_process_arguments(&read(id)?)?[1].to_vec())
    }

    pub fn variables(id: u32) -> Option<Vec<u8>> {
        Some(super::split_process_arguments(&read(id)?)?[2].to_vec())
    }

    #[expect(unsafe_code)]
    fn read(id: u32) -> Option<Vec<u8>> {
        unsafe extern "C" {
            fn sysctl(
                name: *mut c_int,
                length: c_uint,
                old: *mut c_void,
                old_size: *mut usize,
                new: *mut c_void,
                new_size: usize,
            ) -> c_int;
        }
        let mut name = [CTL_KERN, KERN_PROCARGS2, id.try_into().ok()?];
        let (mut bytes, mut size) = (vec![0_u8; ARG_MAX], ARG_MAX);
        // SAFETY: `name` has three parts, and the call writes at most `size` bytes, which `bytes` has.
        let status = unsafe {
            sysctl(name.as_mut_ptr(), 3, bytes.as_mut_ptr().cast(), &mut size, std::ptr::null_mut(), 0)
        };
        bytes.truncate(size);
        (status == 0).then_some(bytes)
    }
}

/// macOS gives the number of arguments, the program, padding, the arguments, and the variables.
#[cfg(any(target_os = "macos", test))]
fn split_process_arguments(bytes: &[u8]) -> Option<[&[u8]; 3]> {
    let (count, rest) = bytes.split_first_chunk()?;
    let (program, rest) = rest.split_at(rest.iter().position(|&byte| byte == 0)?);
    let rest = &rest[rest.iter().position(|&byte| byte != 0)?..];
    let arguments = rest.split_inclusive(|&byte| byte == 0).take(u32::from_ne_bytes(*count) as usize);
    let (arguments, variables) = rest.split_at(arguments.map(<[u8]>::len).sum());
    Some([program, arguments, variables])
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_macos_record_is_split_by_its_count_of_arguments() {
        let record = [&3_u32.to_ne_bytes()[..], b"/bin/claude\0\0\0claude\0\0A=b\0HOME=/h\0"].concat();
        let expected: [&[u8]; 3] = [b"/bin/claude", b"claude\0\0A=b\0", b"HOME=/h\0"];
        assert_eq!(super::split_process_arguments(&record), Some(expected));
        assert_eq!(super::split_process_arguments(&record[..3]), None);
    }
}
