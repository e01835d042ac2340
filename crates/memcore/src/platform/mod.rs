//! Holds all the code that differs by operating system. `unix` and `windows` have the same items.

mod questions;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
#[cfg_attr(unix, allow(dead_code))]
mod windows_text;

pub(crate) use questions::ProcessInfo;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
pub(crate) use windows_text::is_device_name;

/// Returns the name of a program's file, which on Windows ends in `.exe`.
pub fn program_file(name: &str) -> String {
    [name, std::env::consts::EXE_SUFFIX].concat()
}

#[cfg(test)]
mod tests;
