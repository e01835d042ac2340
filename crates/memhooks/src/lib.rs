//! Runs a hook. Whatever goes wrong, the hook logs it and exits 0.

mod hook;
mod input;
pub mod legacy_arguments;

pub use hook::{Hook, MAX_FILE_MB, run, run_reporting};
