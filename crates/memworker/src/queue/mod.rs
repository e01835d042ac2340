//! Decides in what order the jobs run, and what happens when one fails.

mod notices;
mod projects;
mod run;
mod serve;
mod sleep;
mod status;

pub use run::{Outcome, Report, flush, run_now};
pub use serve::serve;
pub use status::{JobStatus, job_statuses};
