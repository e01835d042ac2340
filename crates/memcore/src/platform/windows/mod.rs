//! Implements `platform` for Windows. `unix` says what each item is for, and the comments here say what differs.
#![expect(unsafe_code, reason = "the functions of the system are all foreign")]

mod calls;
mod files;
mod names;
mod process;
mod process_info;

pub use files::*;
pub use names::*;
pub use process::*;
pub(crate) use process_info::*;
