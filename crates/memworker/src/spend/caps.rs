//! The day's caps, and each kind of work's share of them.

use memcore::notice::Subject;
use memcore::settings::Spend;

use crate::model::Task;
use crate::store::{DayUsage, Usage};
use crate::{Context, Error, Result};

/// The rest of a day's cap is kept for session memory.
pub(crate) const SHARE_BESIDES_NOTES: f64 = 0.8;
const SHARE_UNATTENDED: f64 = 0.25;
const CAP_NOTICE_DAY: &str = "cap notice day";

/// Names the cap that forbids another call of this kind today.
pub(crate) fn cap_reached(usage: &DayUsage, task: Task, attended: bool, caps: &Spend) -> Option<String> {
    let reaches = |used: Usage, share: f64| {
        f64::from(used.calls) >= f64::from(caps.calls_per_day) * share || used.usd >= caps.usd_per_day * share
    };
    let daily = format!("daily cap of ${:.2} or {} calls", caps.usd_per_day, caps.calls_per_day);
    if caps.usd_per_call <= 0.0 {
        Some("the cap for one call is $0".into())
    } else if reaches(usage.all, 1.0) {
        Some(format!("the {daily} is reached"))
    } else if task != Task::SessionNotes && reaches(usage.besides_notes, SHARE_BESIDES_NOTES) {
        Some(format!("the {daily} is reached, but for the fifth that is kept for session memory"))
    } else if !attended && reaches(usage.unattended, SHARE_UNATTENDED) {
        Some(format!("unattended sessions have used their quarter of the {daily}"))
    } else {
        None
    }
}

/// Tells the user once a day.
pub(crate) fn report_cap(context: &Context, cap: &str) -> Result<()> {
    let today = context.day_number();
    if context.store.counter(None, CAP_NOTICE_DAY)? != today {
        context.store.set_counter(None, CAP_NOTICE_DAY, today)?;
        let message = format!("memcore has work waiting: {}", Error::Capped(cap.to_owned()));
        context.log(&message);
        Subject::general("capped").post(&context.layout, &message)?;
    }
    Ok(())
}
