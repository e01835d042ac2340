//! The day's caps, and each kind of work's share of them.

use memcore::notice::Subject;
use memcore::settings::Spend;
use memstore::Context;
use memstore::db::{DayUsage, Usage};

use crate::{Error, Result, Task};
use memstore::db::Property;

/// The rest of a day's cap is kept for session memory.
pub const SHARE_BESIDES_NOTES: f64 = 0.8;
const SHARE_UNATTENDED: f64 = 0.25;
const CALLS_ARE_OFF: &str = "model calls are off";
/// The day on which the user was last told of a cap. `None` once they have been told that calls are off.
const CAP_NOTICE_DAY: Property<Option<chrono::NaiveDate>> = Property::new("cap notice day");

/// Names the cap that forbids another call of this kind today.
pub fn cap_reached(usage: &DayUsage, task: Task, attended: bool, caps: &Spend) -> Option<String> {
    let reaches = |used: Usage, share: f64| {
        f64::from(used.calls) >= f64::from(caps.calls_per_day) * share || used.usd >= caps.usd_per_day * share
    };
    let daily = format!("daily cap of ${:.2} or {} calls", caps.usd_per_day, caps.calls_per_day);
    if caps.calls_per_day == 0 || caps.usd_per_day <= 0.0 {
        Some(format!("{CALLS_ARE_OFF}, by the {daily}"))
    } else if caps.usd_per_call <= 0.0 {
        Some(format!("{CALLS_ARE_OFF}, since the cap for one call is $0"))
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

/// The next step, for a text from `cap_reached`.
pub fn cap_advice(cap: &str) -> &'static str {
    if cap.starts_with(CALLS_ARE_OFF) {
        "Work waits until you raise the cap under [spend] in memcore/config.toml."
    } else {
        "Calls go on tomorrow, or when you raise the cap under [spend] in memcore/config.toml."
    }
}

/// Tells the user once a day, and of a cap of 0 only once.
pub fn report_cap(context: &Context, cap: &str) -> Result<()> {
    if context.store.set_property(
        None,
        &CAP_NOTICE_DAY,
        (!cap.starts_with(CALLS_ARE_OFF)).then(|| context.today()),
    )? {
        let message = format!("memcore has work waiting: {}", Error::Capped(cap.to_owned()));
        context.log(&message);
        Subject::general("capped").post(&context.layout, &message)?;
    }
    Ok(())
}
