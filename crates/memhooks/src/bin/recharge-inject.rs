//! SessionStart after a compaction: gives Claude back the session's memory and the user's own words.

use memagents::{Response, StartCause, load_recharge};
use memcore::injected::{self, Occasion};
use memcore::session::Shown;

fn main() {
    memhooks::legacy_arguments::recharge_inject();
    memhooks::run("recharge-inject", |hook| {
        if hook.start_cause().is_some_and(|cause| cause != StartCause::Compacted) {
            return Response::Nothing;
        }
        let transcript = Some((hook.agent, hook.transcript.as_path()));
        let mut recharge = load_recharge(&hook.session, transcript, &hook.layout, |error| hook.log(error));
        recharge.notes.take_if(|_| hook.environment.session_opted_out());
        let settings = hook.settings();
        let uses_memory = !hook.is_excluded(&settings) && !hook.environment.session_opted_out();
        if uses_memory {
            recharge.brief = membrief::lines_to_repeat(&hook.brief_request(&settings));
        }
        let text = recharge.render(&hook.project.directory, settings.session_memory.max_tokens);

        if uses_memory {
            let mut shown = Shown::default();
            shown.compacted_at = Some(hook.environment.now());
            shown.loaded_at = shown.compacted_at;
            shown.notes_line = recharge.notes.map_or(0, |notes| notes.last_line);
            shown.add(&text);
            hook.save_shown(&shown);
            injected::count(&hook.layout, hook.environment.now(), Occasion::Compaction, &text);
        }
        Response::SessionMemory(text)
    });
}
