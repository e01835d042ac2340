//! Merges memory from elsewhere into a project.

mod arrival;
pub(crate) mod arriving_files;
mod folder;
mod versions;

pub use arrival::{Arrival, Arriving};
pub use arriving_files::ArrivingFile;
pub use folder::merge_folder;
pub use versions::Versions;
