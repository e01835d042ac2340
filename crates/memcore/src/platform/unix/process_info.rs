//! Asks the system about another process. Each function returns `None` if the system does not answer.

use std::path::PathBuf;

use crate::platform::ProcessInfo;

/// Returns the working directory of a process. Only Linux answers.
pub(crate) fn process_directory(id: u32) -> Option<PathBuf> {
    super::names::canonicalize(format!("/proc/{id}/cwd").as_ref()).ok()
}

#[cfg(not(target_os = "macos"))]
pub(crate) fn process_info(id: u32, info: ProcessInfo) -> Option<Vec<u8>> {
    let path = format!("/proc/{id}/{}", ["exe", "cmdline", "environ"][info as usize]);
    match info {
        ProcessInfo::Program => Some(std::fs::read_link(path).ok()?.into_os_string().into_encoded_bytes()),
        _ => std::fs::read(path).ok(),
    }
}

#[cfg(target_os = "macos")]
pub(crate) fn process_info(id: u32, info: ProcessInfo) -> Option<Vec<u8>> {
    /// The system's limit on arguments and variables together.
    const ARG_MAX: usize = 1 << 20;
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, id.try_into().ok()?];
    let (mut bytes, mut size) = (vec![0_u8; ARG_MAX], ARG_MAX);
    // SAFETY: `name` has three parts, and the call writes at most `size` bytes, which `bytes` has.
    #[expect(unsafe_code)]
    let status = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, bytes.as_mut_ptr().cast(), &mut size, std::ptr::null_mut(), 0)
    };
    bytes.truncate(size);
    split_process_arguments(&bytes).filter(|_| status == 0).map(|parts| parts[info as usize].to_vec())
}

/// Splits the macOS record: the number of arguments, the program, padding, the arguments, and the variables.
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
