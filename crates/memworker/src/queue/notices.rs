//! Tells the user why work is waiting, without repeating itself.

use chrono::NaiveDate;
use memagents::claude_code::account::Obstacle;
use memcore::notice::Subject;
use memstore::Context;
use memstore::db::{Job, Property};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::JobStatus;
use crate::Result;

/// The day on which the user was last told of a cap. `None` once they have been told that calls are off.
const CAP_NOTICE_DAY: Property<Option<NaiveDate>> = Property::new("cap notice day");

/// Posts a notice if a cap or an account holds the job back.
pub(super) fn report_waiting(context: &Context, job: &Job, status: &JobStatus) -> Result<()> {
    match *status {
        // The user hears of a cap once a day, and of a cap of 0 only once.
        JobStatus::Capped(cap) => {
            let message = format!("memcore has work waiting: {cap}. {}", cap.advice());
            tell_once(
                context,
                "capped",
                &message,
                &CAP_NOTICE_DAY,
                cap.ends_tomorrow().then(|| context.today()),
            )
        }
        // They hear once of each cause. Another account needs no notice, since it has its own worker.
        JobStatus::NoAccount(obstacle) if obstacle != Obstacle::OtherAccount => {
            let (mark, project, advice) = (obstacle.mark(), job.project.name(), obstacle.advice());
            let message =
                format!("memcore has not learnt from a session in {project}, since {obstacle}. {advice}");
            let told = Property::named(format!("told of account {mark}"));
            tell_once(context, &format!("account-{mark}"), &message, &told, true)
        }
        _ => Ok(()),
    }
}

/// Posts the notice unless `told` has this value. That is set last, so that a kill loses no notice.
fn tell_once<T>(context: &Context, subject: &str, message: &str, told: &Property<T>, value: T) -> Result<()>
where
    T: Serialize + DeserializeOwned + PartialEq,
{
    if context.store.property(None, told)?.as_ref() != Some(&value) {
        context.log(message);
        Subject::general(subject).post(&context.layout, message)?;
        context.store.set_property(None, told, value)?;
    }
    Ok(())
}
