//! Reads extra notes: Markdown that is searched and ranked for the brief, but never loaded whole. They are
//! imports, the copy of the team's service, the project review, the user profile and skill candidates.

mod note;
mod of_clone;
mod skill;
mod source;
mod summary;

pub use note::ExtraNote;
pub use skill::{Skill, SkillStatus};
pub use source::NoteSource;
pub use summary::Summary;
