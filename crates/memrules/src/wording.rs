//! Words what Claude and the user read when a rule acts.

use memcore::session::{FINISH_OPENING, HOLD_OPENING, escape_frames};
use memcore::text;

use crate::holds::QUIET_AFTER;
use crate::rule::Rule;

const MAX_RULES: usize = 5;
const NOTICE_CHARS: usize = 80;

/// A rule that acts now, with its id and its words as they are now.
pub(crate) struct Reminder<'a> {
    pub rule: &'a Rule,
    pub id: String,
    pub words: String,
}

pub(crate) fn for_call(reminders: &[Reminder]) -> String {
    let closing = if reminders.iter().any(|reminder| reminder.rule.trigger.block) {
        "The user has blocked this call, so it will not pass if you repeat it. Do not work around that: follow the \
         rule, or ask the user."
    } else {
        "Change course if this applies. If it does not, or the user has asked for exactly this, make the same call \
         again and it will pass."
    };
    format!("{HOLD_OPENING}, so it has not run.\n{}{closing}", listed(reminders))
}

pub(crate) fn for_finish(reminders: &[Reminder]) -> String {
    let closing = "Do what is left of this now. If nothing is, say so in one line. You will not be asked again in this turn.";
    format!("{FINISH_OPENING} about the files that you edited in this turn.\n{}{closing}", listed(reminders))
}

/// Returns the one line that the user sees.
pub(crate) fn notice(reminders: &[Reminder], assistant: &str) -> String {
    let Some(Reminder { rule, id, words }) = reminders.first() else { return String::new() };
    let more = if reminders.len() > 1 { format!(" and {} more", reminders.len() - 1) } else { String::new() };
    let verb = if rule.trigger.block { "blocked a call".into() } else { format!("reminded {assistant}") };
    let words = quoted(words);
    format!("memcore {verb}: {words}{more}. To turn it off: `claude-memory rules off {id}`")
}

pub(crate) fn gone_quiet(Reminder { id, words, .. }: &Reminder) -> String {
    format!(
        "memcore: Claude overrode {} in {QUIET_AFTER} sessions in a row, so it no longer holds calls. To turn it back on: \
         `claude-memory rules on {id}`",
        quoted(words)
    )
}

fn quoted(words: &str) -> String {
    format!("\"{}\"", text::shorten(words.trim_end_matches('.'), NOTICE_CHARS))
}

fn listed(reminders: &[Reminder]) -> String {
    let line = |Reminder { rule, words, .. }: &Reminder| {
        let source = if rule.scope.is_some() { "Rule from memory" } else { "From earlier sessions" };
        format!("{source}: {}\n", escape_frames(words))
    };
    let mut list: String = reminders.iter().take(MAX_RULES).map(line).collect();
    if reminders.len() > MAX_RULES {
        list += &format!("({} more apply. `claude-memory rules` lists them.)\n", reminders.len() - MAX_RULES);
    }
    list
}
