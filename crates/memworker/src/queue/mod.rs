//! Runs the jobs: in what order, and what happens when one fails.

mod notices;
mod run;
mod serve;
mod sleep;
mod status;

pub use run::run_now;
pub use run::{Outcome, Report, flush};
pub use serve::serve;
pub use status::{JobStatus, job_statuses};
