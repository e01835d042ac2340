//! SessionStart: registers the session, tells Claude to keep its memory up, and passes on notices.

use memcore::session::Shown;
use memcore::spool::{self, Event};
use memcore::{notice, text};
use memhooks::{Hook, Response};

const MAX_PATH_CHARS: usize = 1000;

fn main() {
    memhooks::run("session-start", respond);
}

fn respond(hook: &Hook) -> String {
    let (layout, source) = (&hook.layout, hook.input.source.as_str());
    if source == "compact" || hook.is_excluded(&hook.settings()) {
        return String::new();
    }
    let opted_out = hook.environment.session_opted_out();
    let is_work_waiting = opted_out
        || layout.work_waiting().exists()
        || !spool::is_empty(layout)
        || !layout.search_index().exists();
    // Before the worker wakes, since a notice that it leaves now is for the next session.
    let notices =
        if hook.environment.session_attended() { notice::take(layout, &hook.project) } else { Vec::new() };
    hook.mark(if source == "resume" { Event::Resumed } else { Event::Started });
    if is_work_waiting {
        hook.wake_worker();
    }
    if source == "fork" {
        let mut shown = Shown::default();
        shown.is_fork = true;
        hook.save_shown(&shown);
    }

    // A resumed or forked session still has the instruction in its context.
    let context =
        if opted_out || matches!(source, "resume" | "fork") { String::new() } else { instruction(hook) };
    Response { context, notice: notices.join("\n") }.to_json("SessionStart")
}

fn instruction(hook: &Hook) -> String {
    let index = text::shorten(&text::one_line(&hook.project.index().to_string_lossy()), MAX_PATH_CHARS);
    format!(
        "Keep this project's memory up as you work: {index}\n\
         - Note at once what a later session needs: the user's corrections, decisions with their reason, and \
         causes found the hard way. Skip one-off requests and what the code already says.\n\
         - MEMORY.md is an index of one-line entries, and only its first 200 lines are loaded. Put detail in a \
         topic file beside it, linked as `- [Title](file.md) — summary`.\n\
         - Replace an outdated entry instead of appending a new one. Entries with 📌 are pinned by the user: \
         leave them as they are, and pin only when asked."
    )
}
