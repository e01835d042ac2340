//! What carries one session across compaction: the model's notes and the user's own words.

mod digest;
mod frame;
mod id;
mod message;
mod notes;
mod recharge;
mod shown;

pub use digest::Digest;
pub(crate) use frame::strip_frames;
pub use frame::{MAX_INJECTED_UNITS, RECALL_FRAME, disarm};
pub use id::SessionId;
pub use notes::{Notes, Revision};
pub use recharge::Recharge;
pub use shown::Shown;
