//! Keeps what triggers need to know about a session so far, and decides whether a trigger applies.
//!
//! It holds only hashes of the triggers' own commands and globs, so its size does not grow with the session.

use memcore::text::fingerprint;
use memcore::transcript::{Kind, ToolCall};
use serde::{Deserialize, Serialize};

use crate::call::Call;
use crate::shell::Command;
use crate::trigger::{Before, Trigger};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Activity {
    /// The commands that have run since the last edit.
    ran: Vec<String>,
    /// The globs under which a file was edited since the last commit.
    uncommitted: Vec<String>,
    /// The globs under which a file was edited in this turn.
    edited_in_turn: Vec<String>,
    /// The agent's id for that turn. One that the user interrupts has no end that a hook hears of.
    turn: Option<String>,
    /// Whether Claude has been sent back, and has called no tool since.
    pub is_idle_since_reminder: bool,
    /// The finish rules that sent it back, by the hashes of their triggers.
    pub reminded_of: Vec<String>,
    /// The hash of the problems in the rule files that the user has been told of.
    pub told_of: String,
}

/// What a trigger has caught.
pub(crate) struct Catch {
    /// Is equal for two tries of the same call, even if a message or the text of an edit has changed.
    pub call: String,
    /// Is equal only if nothing has changed.
    pub input: String,
}

/// Tells whether a trigger would catch the call if it had no exceptions.
pub(crate) fn is_about(trigger: &Trigger, call: &Call) -> bool {
    match &trigger.before {
        Before::Command(start) => !call.running(start).is_empty(),
        Before::Edit(glob) => call.edits(glob),
        Before::Tool(name) => call.is_of_tool(name),
        Before::Finish(_) => false,
    }
}

impl Activity {
    /// Returns what the trigger catches in this call, unless one of its exceptions holds.
    pub fn catches(&self, trigger: &Trigger, call: &Call) -> Option<Catch> {
        let has = |text: &str| trigger.unless_has.iter().any(|wanted| text.contains(wanted));
        let (same, input) = match &trigger.before {
            Before::Command(start) => {
                let ran_before = |at: usize| {
                    let mut earlier = trigger.unless_ran.iter().flat_map(|start| call.running(start));
                    earlier.any(|(own, _)| own < at)
                };
                let is_caught = |(at, command): &(usize, &Command)| !has(&command.text()) && !ran_before(*at);
                // What the session has done says nothing about a scratch repository.
                let commands = if trigger.looks_back() && !trigger.block {
                    call.running_here(start)
                } else {
                    call.running(start)
                };
                let (_, command) = commands.into_iter().find(is_caught)?;
                (command.plain_words().collect::<Vec<_>>().join(" "), command.text())
            }
            _ if is_about(trigger, call) && !has(&call.tool.input) => {
                // The other calls of one reply are made before Claude has read anything, so they must not be the same.
                let ToolCall { subject, replaces, input, .. } = &call.tool;
                (
                    if subject.is_empty() { input.clone() } else { format!("{subject}\n{replaces}") },
                    input.clone(),
                )
            }
            _ => return None,
        };
        (!self.excuses(trigger)).then(|| Catch { call: fingerprint(same), input: fingerprint(input) })
    }

    /// Tells whether a finish trigger applies to the turn that is about to end.
    pub fn is_unfinished(&self, trigger: &Trigger) -> bool {
        matches!(&trigger.before, Before::Finish(glob) if self.edited_in_turn.contains(&fingerprint(glob)))
            && !self.excuses(trigger)
    }

    pub fn excuses(&self, trigger: &Trigger) -> bool {
        trigger.unless_ran.iter().any(|start| self.ran.contains(&fingerprint(start)))
            || trigger.unless_edited.iter().any(|glob| self.uncommitted.contains(&fingerprint(glob)))
    }

    /// Notes a call that is let through.
    pub fn note<'a>(&mut self, call: &Call, triggers: impl Iterator<Item = &'a Trigger>) {
        self.is_idle_since_reminder = false;
        if !call.files.is_empty() {
            self.ran.clear();
        }
        if call.tool.kind == Kind::Command
            && !self.uncommitted.is_empty()
            && !call.running_here("git commit").is_empty()
        {
            self.uncommitted.clear();
        }
        for trigger in triggers {
            let ran = trigger.unless_ran.iter().filter(|start| !call.running(start).is_empty());
            ran.for_each(|start| add(&mut self.ran, start));
            let edited = trigger.unless_edited.iter().filter(|glob| call.edits(glob));
            edited.for_each(|glob| add(&mut self.uncommitted, glob));
            if let Before::Finish(glob) = &trigger.before
                && call.edits(glob)
            {
                add(&mut self.edited_in_turn, glob);
            }
        }
    }

    /// Forgets the edits of an earlier turn, if the agent says that this is another.
    pub fn enter_turn(&mut self, turn: Option<&str>) {
        let Some(turn) = turn else { return };
        if self.turn.replace(turn.to_owned()).is_some_and(|earlier| earlier != turn) {
            self.end_turn();
        }
    }

    pub fn end_turn(&mut self) {
        self.edited_in_turn.clear();
        self.reminded_of.clear();
    }
}

fn add(hashes: &mut Vec<String>, text: &str) {
    let hash = fingerprint(text);
    if !hashes.contains(&hash) {
        hashes.push(hash);
    }
}
