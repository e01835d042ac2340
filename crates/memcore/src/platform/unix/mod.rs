//! Implements `platform` for Linux and macOS.

mod files;
mod names;
mod process;
mod process_info;

pub use files::*;
pub use names::*;
pub use process::*;
pub(crate) use process_info::*;
