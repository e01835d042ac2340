//! PreCompact and SessionEnd: makes the session due now, and tells the summariser what to keep.

use membrief::state::ProjectState;
use memcore::spool::Event;

/// Plain text, since the client hands PreCompact's output to the summariser as it is.
const FOR_THE_SUMMARISER: &str = "Keep in the summary: every rule and correction from the user, word for word; \
    each decision with its reason; approaches that failed; and the next step. \
    Where two instructions conflict, keep the later one.\n";

fn main() {
    memhooks::by_hand::capture_learnings();
    memhooks::run("capture-learnings", |hook| {
        let is_compacting = hook.event == "PreCompact";
        let settings = hook.settings();
        if !is_compacting && !hook.is_excluded(&settings) {
            // Without it, the brief after `/clear` only names an earlier session.
            let _ = ProjectState::note_end(&hook.layout, &hook.project, &hook.session);
        }
        hook.hand_over(if is_compacting { Event::Compacting } else { Event::Ended }, &settings);
        if is_compacting { FOR_THE_SUMMARISER.into() } else { String::new() }
    });
}
