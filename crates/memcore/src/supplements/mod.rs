//! Reads supplements: Markdown that is searched and ranked for the brief, but never loaded whole. They are
//! imports, the copy of the team's service, the project review, the user profile and skill candidates.

mod imported;
mod skill;
mod source;
mod summary;

pub use imported::Imported;
pub use skill::{Skill, SkillStatus};
pub use source::{NoteSource, Supplement};
pub use summary::Summary;
