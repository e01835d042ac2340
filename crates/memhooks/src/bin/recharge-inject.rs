//! SessionStart after a compaction: gives Claude back the session's memory and the user's own words.

use memcore::injected::{self, Occasion};
use memcore::session::{Recharge, Shown};

fn main() {
    memhooks::by_hand::recharge_inject();
    memhooks::run("recharge-inject", |hook| {
        if !matches!(hook.input.source.as_str(), "compact" | "") {
            return String::new();
        }
        let mut recharge =
            Recharge::gather(&hook.layout, &hook.session, Some(&hook.transcript), |error| hook.log(error));
        recharge.notes.take_if(|_| hook.environment.session_opted_out());
        let settings = hook.settings();
        let text = recharge.render(&hook.project.directory, settings.session_memory.max_tokens);

        if !hook.is_excluded(&settings) && !hook.environment.session_opted_out() {
            let mut shown = Shown::default();
            shown.compacted_at = Some(hook.environment.now());
            shown.loaded_at = shown.compacted_at;
            shown.notes_line = recharge.notes.map_or(0, |notes| notes.last_line);
            shown.add(&text);
            hook.save_shown(&shown);
            injected::count(&hook.layout, hook.environment.now(), Occasion::Compaction, &text);
        }
        text
    });
}
