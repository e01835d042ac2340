//! Keeps what a session needs after a compaction: the model's notes and the user's own words.

mod answered;
mod budget;
mod digest;
mod frame;
mod message;
mod notes;
mod plan;
mod recharge;
mod shown;
mod tasks;

pub use digest::Digest;
pub use frame::{
    BRIEF_OPENING, FINISH_OPENING, HOLD_OPENING, MAX_INJECTED_UNITS, RECALL_FRAME, SESSION_MEMORY_FRAME,
    escape_frames, strip_frames,
};
pub use notes::{Notes, clean_items};
pub use recharge::{BriefLine, Recharge};
pub use shown::Shown;
