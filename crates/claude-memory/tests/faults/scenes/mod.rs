//! Commands that write, each with the home that it starts from and what must hold once it has been cut short.

mod base;
mod learning;
mod memory;
mod review;
mod rules;
mod sync;
mod vectors;

pub use base::{Outcome, Scene, Step, assert_is_in_order, assert_nothing_is_lost};

pub fn all() -> impl Iterator<Item = &'static Scene> {
    [learning::SCENES, memory::SCENES, rules::SCENES, review::SCENES, vectors::SCENES, sync::SCENES]
        .into_iter()
        .flatten()
}
