//! Runs a hook. Whatever goes wrong, the hook logs it and exits 0.

mod hook;
mod input;
pub mod legacy_arguments;

pub use hook::{Hook, MAX_FILE_MB, run, run_reporting};

/// musl's own allocator maps and unmaps memory so often that it would take a third of the time.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;
