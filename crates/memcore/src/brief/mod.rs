//! The brief that a session starts with.

use crate::Settings;

/// What fits under the client's cap on a hook's output.
const MOST_TOKENS: usize = 2_400;

/// Says so if the budget is more than the client allows.
pub fn budget_notice(settings: &Settings) -> Option<String> {
    let wanted = settings.session_start.max_tokens;
    (wanted > MOST_TOKENS).then(|| format!("session_start.max_tokens = {wanted} is clamped to {MOST_TOKENS}, since Claude Code takes only 10,000 characters from a hook."))
}
