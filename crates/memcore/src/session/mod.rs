//! Keeps what a session needs after a compaction: the model's notes and the user's own words.

mod digest;
mod frame;
mod message;
mod notes;
mod recharge;
mod shown;

pub use digest::Digest;
pub use frame::{HOLD_OPENING, MAX_INJECTED_UNITS, RECALL_FRAME, escape_frames, strip_frames};
pub use notes::{Notes, clean_items};
pub use recharge::Recharge;
pub use shown::Shown;
