//! How the commands that run jobs tell what came of them.

use memapi::{Outcome, Report};
use serde_json::{Value, json};

use crate::exit::Status;
use crate::output::printable;

pub fn report_json(report: &Report) -> Value {
    let jobs = report.jobs.iter().map(|(job, outcome)| {
        let (status, detail) = describe(outcome);
        json!({"job": job.to_string(), "session": job.session, "status": status, "detail": detail})
    });
    let errors: Vec<String> = report.errors.iter().map(ToString::to_string).collect();
    json!({"jobs": jobs.collect::<Vec<_>>(), "errors": errors, "still_queued": report.left})
}

/// Describes the jobs that did not fail. `check_report` puts the failures on standard error.
pub fn report_lines(report: &Report) -> Vec<String> {
    job_lines(report, |outcome| !matches!(outcome, Outcome::Failed(_)))
}

pub fn job_lines(report: &Report, is_wanted: impl Fn(&Outcome) -> bool) -> Vec<String> {
    let line = |(job, outcome): &(_, Outcome)| {
        let (status, detail) = describe(outcome);
        printable(&format!("{status}: {job}: {detail}"))
    };
    report.jobs.iter().filter(|(_, outcome)| is_wanted(outcome)).map(line).collect()
}

pub fn check_report(report: &Report) -> anyhow::Result<()> {
    let failed = report.jobs.iter().filter_map(|(job, outcome)| match outcome {
        Outcome::Failed(error) => Some(format!("{job}: {error}")),
        _ => None,
    });
    let causes: Vec<String> = report.errors.iter().map(ToString::to_string).chain(failed).collect();
    anyhow::ensure!(
        causes.is_empty(),
        Status::Unfinished
            .because(format!("{}\nNothing is lost. `claude-memory flush` tries again.", causes.join("\n")))
    );
    Ok(())
}

fn describe(outcome: &Outcome) -> (&'static str, String) {
    match outcome {
        Outcome::Done(result) => ("done", result.clone()),
        Outcome::Waiting(error) => ("waiting", error.to_string()),
        Outcome::Failed(error) => ("failed", error.to_string()),
    }
}
