//! Checks the triggers that a learning call proposes. A trigger interrupts Claude, so the bar is higher than for an
//! entry: the user must have typed the rule, and it must not have held much of their past work.

use memcore::memory::{Entry, Scope};
use memcore::redact;
use memrules::file::{Setting, Switch};
use memrules::{Before, History, Trigger};
use memstore::edit::Change;

use super::answer::ProposedTrigger;
use crate::Result;
use crate::conversation::escape_tags;
use crate::evidence;
use crate::refusal::{Refusal, require};

/// These would hold all work, however short the history is on which they are tried.
const EVERYDAY_TOOLS: [&str; 7] = ["Bash", "PowerShell", "Read", "Edit", "Write", "Grep", "Glob"];

/// Returns the lines that show a model an entry's triggers.
pub(super) fn note(settings: &[Setting]) -> String {
    settings
        .iter()
        .map(|setting| format!("  trigger: {}\n", escape_tags(&redact(&setting.trigger.to_string()))))
        .collect()
}

/// Tells whether the user has set or switched off one of these, so that no model may change them.
pub(super) fn are_users(settings: &[Setting]) -> bool {
    settings.iter().any(|setting| !setting.is_learnt || setting.switch == Switch::Off)
}

/// Returns what the proposed trigger makes of an entry's `current` ones. It replaces any that a model gave before.
pub(super) fn checked(
    proposed: serde_json::Value,
    current: &[Setting],
    history: &History,
) -> Result<Vec<Setting>, Refusal> {
    let trigger = ProposedTrigger::checked(proposed).ok_or(Refusal::BadTrigger)?;
    require(!are_users(current), Refusal::UsersTrigger)?;
    let covers_everything = match &trigger.before {
        Before::Tool(name) => {
            EVERYDAY_TOOLS.contains(&name.as_str()) || !name.contains(char::is_alphanumeric)
        }
        Before::Edit(glob) => !glob.contains(char::is_alphanumeric),
        Before::Command(_) | Before::Finish(_) => false,
    };
    // A finish rule is only suggested, and the user is shown what it would have caught.
    require(
        trigger.is_finish() || !covers_everything && !history.trial(&trigger).too_broad,
        Refusal::BroadTrigger,
    )?;

    let learnt = |trigger, switch| Setting { trigger, switch, is_learnt: true, is_promoted: false };
    let reminder =
        (!trigger.is_finish()).then(|| learnt(Trigger { block: false, ..trigger.clone() }, Switch::On));
    let suggestion = (trigger.is_finish() || trigger.block).then(|| learnt(trigger, Switch::Suggested));
    Ok(reminder.into_iter().chain(suggestion).collect())
}

/// Returns the triggers of an entry that is about to be superseded, without those that would work against its new text.
pub(super) fn inherited(change: &mut Change, scope: Scope, old: &Entry, new: &str) -> Result<Vec<Setting>> {
    let mut settings = change.triggers(scope, &old.key)?;
    settings.retain(|Setting { trigger, .. }| {
        let program =
            if let Before::Command(words) = &trigger.before { words.split(' ').next() } else { None };
        !evidence::reverses(&old.text, new, program.unwrap_or_default())
    });
    Ok(settings)
}
