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

/// Gives an entry the proposed trigger, in place of any that a model gave it before.
pub(super) fn attach(
    change: &mut Change,
    (scope, key): (Scope, &str),
    proposed: serde_json::Value,
    history: &History,
) -> Result<()> {
    let trigger = ProposedTrigger::checked(proposed).ok_or(Refusal::BadTrigger)?;
    let is_users = |setting: &Setting| !setting.is_learnt || setting.switch == Switch::Off;
    require(!change.triggers(scope, key)?.iter().any(is_users), Refusal::UsersTrigger)?;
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

    let learnt = |trigger, switch| Setting { trigger, switch, is_learnt: true };
    let reminder =
        (!trigger.is_finish()).then(|| learnt(Trigger { block: false, ..trigger.clone() }, Switch::On));
    let suggestion = (trigger.is_finish() || trigger.block).then(|| learnt(trigger, Switch::Suggested));
    Ok(change.set_triggers(scope, key, &Vec::from_iter(reminder.into_iter().chain(suggestion)))?)
}

/// Takes from an entry that is about to be superseded the triggers that would work against its new text.
pub(super) fn drop_outdated(change: &mut Change, scope: Scope, old: &Entry, new: &str) -> Result<()> {
    let mut settings = change.triggers(scope, &old.key)?;
    settings.retain(|Setting { trigger, .. }| {
        let program =
            if let Before::Command(words) = &trigger.before { words.split(' ').next() } else { None };
        !evidence::reverses(&old.text, new, program.unwrap_or_default())
    });
    Ok(change.set_triggers(scope, &old.key, &settings)?)
}
