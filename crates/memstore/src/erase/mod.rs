//! Takes text out of everything that memcore keeps.

mod closeness;
mod eraser;
mod extra_notes;
mod forget;
mod leftovers;
mod passages;
mod pending_cleanup;
mod purge;
pub mod retention;
mod secrets;
mod sentence;
mod withdraw;

pub use eraser::ErasedPassage;
pub use extra_notes::text_of;
pub(crate) use forget::forget_conversation;
pub use forget::{Target, forget};
pub use pending_cleanup::{finish_erasing, finish_interrupted, is_unfinished};
pub(crate) use purge::PURGED_FILES;
pub use purge::{PurgePlan, Purged, plan_purge, purge};
pub use withdraw::withdraw;
