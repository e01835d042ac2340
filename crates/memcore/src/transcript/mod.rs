//! Describes what was said and done in a session, whichever agent ran it.

mod error_lines;
mod error_signature;
mod failed_run;
mod invocation;
pub mod paste;
mod read_only_command;
mod routine;
mod task;
mod tool_call;
mod turn;
mod usage_error;

pub use error_lines::error_lines;
pub use error_signature::error_signature;
pub use invocation::is_same_command;
pub use routine::{Routine, is_git_chore};
pub use task::{TaskChange, TaskStatus};
pub use tool_call::ToolCall;
pub use turn::{Author, Cursor, Event, Kind, Turn, is_narration};
pub use usage_error::{hides_failure, shows_failure, usage_error};
