//! Takes text out of everything that memcore keeps.

mod closeness;
mod eraser;
mod forget;
mod leftovers;
mod passages;
mod pending_cleanup;
mod purge;
pub mod retention;
mod secrets;
mod sentence;
mod supplements;
mod withdraw;

pub use eraser::ErasedPassage;
pub use forget::{Target, forget};
pub use pending_cleanup::{finish_erasing, finish_interrupted, is_unfinished};
pub use purge::{PurgePlan, Purged, plan_purge, purge};
pub use supplements::text_of;
pub use withdraw::withdraw;
