//! Describes a session from what is stored of it: its title, when it was active, and what it changed.

mod activity;
mod editors;
mod title;

pub use activity::{Activity, first_files};
pub use editors::editors_of;
pub(crate) use title::plan_heading;
pub use title::title;
