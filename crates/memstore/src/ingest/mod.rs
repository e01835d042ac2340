//! Stores the turns of transcripts.

mod digest;
mod discover;
mod following;
pub mod held;
mod import;
mod limits;
mod prose;
mod reading;
mod register;
mod rereading;

pub use digest::{refresh_digests, save_digest};
pub use discover::all_projects;
use following::keep_as_old;
pub use import::{Import, Progress};
pub(crate) use limits::Limits;
pub use prose::{is_another_tools, is_worth_a_call, prose_chars};
use reading::Reading;
pub use reading::read_new_lines;
pub use register::{adopt, register};
pub use rereading::reread_all;
