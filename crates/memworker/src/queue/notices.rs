//! Tells the user why work is waiting, without repeating itself.

use chrono::NaiveDate;
use memagents::claude_code::account::Obstacle;
use memcore::Project;
use memcore::notice::Subject;
use memmodel::Cap;
use memstore::Context;
use memstore::db::Property;

use crate::Result;

/// The day on which the user was last told of a cap. `None` once they have been told that calls are off.
const CAP_NOTICE_DAY: Property<Option<NaiveDate>> = Property::new("cap notice day");

/// Tells the user once a day, and of a cap of 0 only once.
pub(super) fn report_cap(context: &Context, cap: Cap) -> Result<()> {
    if context.store.set_property(None, &CAP_NOTICE_DAY, cap.ends_tomorrow().then(|| context.today()))? {
        let message = format!("memcore has work waiting: {}", memmodel::Error::Capped(cap));
        context.log(&message);
        Subject::general("capped").post(&context.layout, &message)?;
    }
    Ok(())
}

/// Tells the user once for each cause. A job of another account needs no notice, since that has its own worker.
pub(super) fn report_obstacle(context: &Context, obstacle: Obstacle, project: &Project) -> Result<()> {
    let told = Property::named(format_args!("told of account {}", obstacle.mark()));
    if obstacle != Obstacle::OtherAccount && context.store.set_property(None, &told, true)? {
        let message = format!(
            "memcore has not learnt from a session in {}, since {obstacle}. {}",
            project.name(),
            obstacle.advice()
        );
        context.log(&message);
        Subject::general(&format!("account-{}", obstacle.mark())).post(&context.layout, &message)?;
    }
    Ok(())
}
