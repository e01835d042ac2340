//! Lessons: rules that come from a project's own failures, with no model.
//!
//! They are worked out anew from the stored calls, so one ends as soon as its call has worked, and one from a
//! forgotten session goes with it.

mod advice;
mod destructive;
mod failure;
mod find;
mod fix;
mod preparation;
mod saved;
#[cfg(test)]
mod tests;

pub use advice::{ADVICE_LOOK_AHEAD, advice};
pub use find::find;
pub use saved::{Lesson, Lessons};
