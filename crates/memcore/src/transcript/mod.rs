//! Describes what was said and done in a session, whichever agent ran it.

mod error_lines;
pub mod paste;
mod read_only_command;
mod turn;

pub use error_lines::error_lines;
pub use turn::{Author, Cursor, Event, Kind, Turn, is_narration};
