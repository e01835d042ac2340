//! PreCompact and SessionEnd: makes the session due now, and tells the summariser what to keep.

use memagents::spool::Event;
use memagents::{HookEvent, Response};
use membrief::state::ProjectState;

const INSTRUCTIONS: &str = "Keep in the summary: every rule and correction from the user, word for word; \
    each decision with its reason; approaches that failed; and the next step. \
    Where two instructions conflict, keep the later one.\n";

fn main() {
    memhooks::legacy_arguments::capture_learnings();
    memhooks::run_reporting("capture-learnings", |hook| {
        let is_compacting = hook.event == HookEvent::Compacting;
        let settings = hook.settings();
        if !is_compacting && !hook.is_excluded(&settings) {
            // Without it, the brief after `/clear` only names an earlier session.
            let _ = ProjectState::record_end(&hook.layout, &hook.project, &hook.session);
        }
        hook.send_to_worker(if is_compacting { Event::Compacting } else { Event::Ended }, &settings);
        if is_compacting { Response::CompactionInstructions(INSTRUCTIONS.into()) } else { Response::Nothing }
    });
}
