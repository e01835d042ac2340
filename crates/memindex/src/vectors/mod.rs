//! Keeps the vectors of the items' chunks, beside the segment that has the items.
//!
//! A vector is found only through its item, so it is hidden when that is removed, and deleted with its segment.
//! Embedding is slow, and so vectors follow their text when that is indexed again or merged into a new segment.

mod carry;
mod file;
mod store;

pub(crate) use carry::{SegmentState, carry_over, segment_states};
pub(crate) use file::verify;
pub(crate) use store::{ClosestChunk, Place};
pub use store::{Pending, Vectors};
