//! Runs the jobs: in what order, and what happens when one fails.

mod run;
mod serve;
mod sleep;
mod standing;

pub use run::run_now;
pub use run::{Outcome, Report, flush};
pub use serve::serve;
pub use standing::{Standing, standings};
