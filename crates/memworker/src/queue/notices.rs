//! Tells the user why work is waiting, without repeating itself.

use chrono::NaiveDate;
use memagents::claude_code::account::Obstacle;
use memcore::notice::Subject;
use memstore::Context;
use memstore::db::{Job, Property};

use super::JobStatus;
use crate::Result;

/// The day on which the user was last told of a cap. `None` once they have been told that calls are off.
const CAP_NOTICE_DAY: Property<Option<NaiveDate>> = Property::new("cap notice day");

/// Posts a notice if a cap or an account holds the job back.
pub(super) fn report_waiting(context: &Context, job: &Job, status: &JobStatus) -> Result<()> {
    let (is_new, subject, message) = match *status {
        // The user hears of a cap once a day, and of a cap of 0 only once.
        JobStatus::Capped(cap) => (
            context.store.set_property(
                None,
                &CAP_NOTICE_DAY,
                cap.ends_tomorrow().then(|| context.today()),
            )?,
            "capped".to_owned(),
            format!("memcore has work waiting: {cap}. {}", cap.advice()),
        ),
        // They hear once of each cause. Another account needs no notice, since it has its own worker.
        JobStatus::NoAccount(obstacle) if obstacle != Obstacle::OtherAccount => {
            let (mark, project, advice) = (obstacle.mark(), job.project.name(), obstacle.advice());
            (
                context.store.set_property(
                    None,
                    &Property::named(format!("told of account {mark}")),
                    true,
                )?,
                format!("account-{mark}"),
                format!("memcore has not learnt from a session in {project}, since {obstacle}. {advice}"),
            )
        }
        _ => return Ok(()),
    };
    if is_new {
        context.log(&message);
        Subject::general(&subject).post(&context.layout, &message)?;
    }
    Ok(())
}
