//! SessionStart after a compaction: gives Claude back the session's memory and the user's own words.

use memcore::session::Recharge;

fn main() {
    memhooks::run("recharge-inject", |hook| {
        if !matches!(hook.source.as_str(), "compact" | "") {
            return String::new();
        }
        let mut recharge =
            Recharge::gather(&hook.layout, &hook.session, Some(&hook.transcript), |error| hook.log(error));
        recharge.notes.take_if(|_| hook.environment.session_opted_out());
        recharge.render(&hook.project.directory, hook.settings().session_memory.max_tokens)
    });
}
