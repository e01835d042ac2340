//! Stores the turns of transcripts.
//!
//! `register` starts to watch a session that a hook reports, and `import` takes in those that `discover`
//! finds on disk. Both read through `new_lines`. The caller plans jobs, or withdraws a session that opted out.

mod backlog;
mod checkouts;
mod digest;
mod discover;
pub mod held;
mod import;
mod limits;
mod new_lines;
mod prose;
mod register;
mod rereading;
mod unhooked;

pub use digest::{refresh_digests, save_digest};
pub use discover::all_projects;
pub use import::{Import, Progress};
pub(crate) use limits::Limits;
pub use new_lines::read_new_lines;
pub use prose::{has_only_machine_prompts, is_worth_a_call, prose_chars};
pub use register::{adopt, register};
pub use rereading::reread_all;
pub use unhooked::report_unhooked;
