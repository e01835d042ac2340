//! Tells the user, at their first session, what memcore keeps and what it spends.
//!
//! The hook words it from the settings of that moment, so it is true, and it comes before the first model call.

use std::io;

use crate::settings::Provider;
use crate::{Layout, Settings, files, platform, text};

const TRY_REMEMBER: &str = "Try `/remember` with something that Claude should always know.";
const TRY_SEARCH: &str = "Try `/recall` with a few words from an earlier session.";

pub fn is_due(layout: &Layout) -> bool {
    !layout.welcomed().exists()
}

/// Leaves the number of searchable sessions for the hook, which cannot count them.
pub fn record_sessions(layout: &Layout, count: usize) -> io::Result<()> {
    files::update_cache(&layout.searchable_sessions(), count.to_string().as_bytes())
}

/// Returns the message, unless it has been shown.
pub fn take(layout: &Layout, settings: &Settings) -> Option<String> {
    // Only one of two sessions can make the file. Where none can, silence beats a notice at every start.
    files::create_folder(&layout.data()).ok()?;
    platform::private_file_options().write(true).create_new(true).open(layout.welcomed()).ok()?;
    let sessions = fs_err::read_to_string(layout.searchable_sessions()).ok();
    let history = history_line(settings, sessions.and_then(|count| count.parse().ok()));
    Some(history + &spending_line(settings))
}

/// `sessions` is `None` until the worker has looked through the transcripts.
fn history_line(settings: &Settings, sessions: Option<usize>) -> String {
    let (what, hint) = match sessions {
        _ if !settings.history.enabled => {
            return format!("memcore is on, and stores no conversations. {TRY_REMEMBER}");
        }
        Some(0) => ("will make your sessions searchable".into(), TRY_REMEMBER),
        Some(count) => (format!("has made {} searchable", text::count(count, "past session")), TRY_SEARCH),
        None => ("is making your sessions searchable, with any earlier ones".into(), TRY_SEARCH),
    };
    format!(
        "memcore {what} (kept on this machine, secrets redacted; `history.enabled = false` stops that). {hint}"
    )
}

fn spending_line(Settings { learning, spend, .. }: &Settings) -> String {
    if !learning.enabled || spend.calls_per_day == 0 || spend.usd_per_day <= 0.0 {
        return String::new();
    }
    let account = if learning.task.provider == Provider::Client { "Claude" } else { "model provider's" };
    let cents = (spend.usd_per_day * 100.0).round() as u64;
    let dollars = format!("{}.{:02}", cents / 100, cents % 100).replace(".00", "");
    format!(
        "\nLearning from new sessions makes model calls on your {account} account, capped at ${dollars} and {} a day. To stop it, \
         run `claude-memory config set learning.enabled false`.",
        text::count(spend.calls_per_day as usize, "call"),
    )
}
