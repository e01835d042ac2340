//! Describes a session from what is stored of it: its title, when it was active, and what it changed.

mod activity;
mod title;

pub use activity::{Activity, Checkouts};
pub use title::title;
