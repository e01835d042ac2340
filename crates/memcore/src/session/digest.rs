//! Summarises a session without a model: the user's words, the plan, the open tasks, the files edited and the
//! commands that worked.
//!
//! The worker caches it with its cursor, so that a hook has only the transcript's tail to read.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::message::Message;
use super::plan::Plan;
use super::tasks::Tasks;
use crate::transcript::{Author, Cursor, Event, Kind, Routine, Turn, is_git_chore, is_narration};
use crate::{Layout, SessionId, files, text};

const COMMAND_CHARS: usize = 160;
/// This and `MAX_ACTIONS` are more than the largest injection can hold.
const MAX_MESSAGES: usize = 600;
const MAX_ACTIONS: usize = 200;
/// The limit for all the messages together. It too is more than an injection can hold.
const MAX_MESSAGE_CHARS: usize = 14_000;
/// This many of the newest messages are cut last, because they are what "go on" refers to.
const RECENT_MESSAGES: usize = 8;
/// Only this many of the newest long messages keep their longer versions. More would never have room.
const MAX_WITH_LONGER: usize = 16;
const REPLY_END_BYTES: usize = 6_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Action {
    seq: u64,
    pub is_edit: bool,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Digest {
    pub transcript: PathBuf,
    /// For a fork: the sessions whose turns it has copies of, each from a time on.
    #[serde(default)]
    pub inherited: Vec<(SessionId, crate::Time)>,
    #[serde(rename = "progress")]
    pub cursor: Cursor,
    pub(super) messages: Vec<Message>,
    pub(super) actions: Vec<Action>,
    pub(super) dropped_messages: usize,
    #[serde(default)]
    pub(super) dropped_long_messages: usize,
    pub(super) dropped_actions: usize,
    pub skipped_bytes: u64,
    pub(super) opted_out: bool,
    #[serde(default)]
    pub(super) plan: Option<Plan>,
    #[serde(default)]
    pub(super) tasks: Tasks,
    /// The number and the text of Claude's latest reply.
    #[serde(default)]
    reply: Option<(u64, String)>,
}

impl Digest {
    pub fn new(transcript: PathBuf, cursor: Cursor, turns: impl IntoIterator<Item = Turn>) -> Self {
        let mut digest = Self { transcript, cursor, ..Self::default() };
        turns.into_iter().for_each(|turn| digest.add(&turn));
        digest.prune();
        digest
    }

    /// Loads the cached digest. If that is missing or damaged, the digest starts at the transcript's start.
    pub fn load(layout: &Layout, session: &SessionId) -> Self {
        files::read_cache(&layout.digest(session))
    }

    pub fn save(&self, layout: &Layout, session: &SessionId) -> io::Result<()> {
        files::replace_cache(&layout.digest(session), &serde_json::to_vec(self)?)
    }

    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Turn(turn) => self.add(&turn),
            Event::Rewind { from_seq } => {
                self.messages.retain(|message| message.seq < from_seq);
                self.actions.retain(|action| action.seq < from_seq);
                self.plan.take_if(|plan| plan.seq >= from_seq);
                self.tasks.rewind(from_seq);
                self.reply.take_if(|(seq, _)| *seq >= from_seq);
            }
            Event::OptOut => self.opted_out = true,
            Event::ForkedFrom(_) => {}
        }
    }

    fn add(&mut self, turn: &Turn) {
        match turn.kind {
            kind if kind.is_user() && turn.author == Author::Machine => {}
            Kind::Prompt | Kind::Rejection | Kind::Answer => {
                self.messages.push(Message::new(turn, self.unanswered_reply()))
            }
            // An announcement adds nothing to the reply before it.
            Kind::Reply if self.unanswered_reply().is_none() || !is_narration(&turn.text) => {
                self.reply = Some((turn.seq, text::head_and_tail(&turn.text, REPLY_END_BYTES).into()));
            }
            Kind::Plan => {
                // A plan that came as a prompt is not listed as a message too.
                self.messages.pop_if(|message| {
                    message.line == turn.line && message.seq + 1 == turn.seq && message.is_from_others
                });
                self.plan = Some(Plan::from(turn));
            }
            Kind::Task => self.tasks.apply(turn),
            Kind::Edit => {
                self.actions.push(Action { seq: turn.seq, is_edit: true, text: text::one_line(&turn.text) })
            }
            Kind::Command if !turn.is_read_only_command() => {
                let text = text::shorten(without_output_filters(&text::one_line(&turn.text)), COMMAND_CHARS);
                self.actions.push(Action { seq: turn.seq, is_edit: false, text });
            }
            _ => {}
        }
        if self.messages.len() > 2 * MAX_MESSAGES || self.actions.len() > 2 * MAX_ACTIONS {
            self.prune();
        }
    }

    pub fn has_reply(&self) -> bool {
        self.reply.is_some()
    }

    /// Returns Claude's latest reply, unless the user has spoken since.
    pub(super) fn unanswered_reply(&self) -> Option<&str> {
        let (seq, reply) = self.reply.as_ref()?;
        self.messages.last().is_none_or(|message| message.seq < *seq).then_some(reply)
    }

    /// Looks for the plan's file in the agent's own folder, if only its name there is known.
    pub fn locate_plan(&mut self, folder: &Path) {
        if let Some(plan) = self.plan.as_mut().filter(|plan| Path::new(&plan.file).is_relative()) {
            let path = folder.join(&plan.file);
            plan.file = if path.is_file() { path.display().to_string() } else { String::new() };
        }
    }

    /// Tells for each action whether it is a git chore, or a check that was run again later.
    pub(super) fn routine_actions(&self) -> Vec<bool> {
        let mut routine = Routine::default();
        let is_routine = |action: &Action| {
            !action.is_edit && (is_git_chore(&action.text) || routine.repeats_checks(&action.text))
        };
        let mut marks: Vec<bool> = self.actions.iter().rev().map(is_routine).collect();
        marks.reverse();
        marks
    }

    /// Removes all but the latest copy of each repeated item, and enforces the limits.
    pub(super) fn prune(&mut self) {
        keep_last_copies(&mut self.messages, |message| {
            (message.occasion.clone(), message.answers.clone(), message.text.clone())
        });
        keep_last_copies(&mut self.actions, |action| action.text.clone());

        let (mut order, mut chars) = (self.cut_order(), 0);
        let has_room = |&at: &usize| {
            chars += self.messages[at].text.chars().count();
            chars <= MAX_MESSAGE_CHARS
        };
        let kept = order.iter().rev().take(MAX_MESSAGES).copied().take_while(has_room).count();
        order.truncate(order.len() - kept);
        let long = order.iter().filter(|&&at| self.messages[at].is_long).count();
        self.dropped_long_messages += long;
        self.dropped_messages += order.len() - long;
        let dropped: HashSet<u64> = order.iter().map(|&at| self.messages[at].seq).collect();
        self.messages.retain(|message| !dropped.contains(&message.seq));
        let with_longer = self.messages.iter_mut().rev().filter(|message| !message.longer.is_empty());
        with_longer.skip(MAX_WITH_LONGER).for_each(|message| message.longer.clear());

        let excess = self.actions.len().saturating_sub(MAX_ACTIONS);
        let routine = self.actions.iter().zip(self.routine_actions()).filter(|(_, is_routine)| *is_routine);
        let dropped: HashSet<u64> = routine.take(excess).map(|(action, _)| action.seq).collect();
        self.actions.retain(|action| !dropped.contains(&action.seq));
        self.actions.drain(..self.actions.len().saturating_sub(MAX_ACTIONS));
        self.dropped_actions += excess;
    }

    /// Returns the messages' positions in the order of cutting: long, then plain, then rules and recent ones.
    pub(super) fn cut_order(&self) -> Vec<usize> {
        let recent_from = self.messages.len().saturating_sub(RECENT_MESSAGES);
        let mut order: Vec<usize> = (0..self.messages.len()).collect();
        order.sort_by_key(|&at| (!self.messages[at].is_long, self.messages[at].is_rule || at >= recent_from));
        order
    }
}

/// Turns `make test 2>&1 | tail -20` into `make test`, so that it is listed once.
fn without_output_filters(mut command: &str) -> &str {
    while let Some((before, filter)) = command.rsplit_once(" | ")
        && let Some(count) = filter.strip_prefix("head").or_else(|| filter.strip_prefix("tail"))
        && count.chars().all(|character| character.is_ascii_digit() || " -n".contains(character))
    {
        command = before;
    }
    command.strip_suffix(" 2>&1").unwrap_or(command)
}

fn keep_last_copies<T, K: std::hash::Hash + Eq>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let mut seen = HashSet::new();
    items.reverse();
    items.retain(|item| seen.insert(key(item)));
    items.reverse();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_trimming_of_output_is_taken_off_a_command() {
        for trimmed in ["make test 2>&1 | tail -20", "make test | head -n 50 | tail", "make test 2>&1"] {
            assert_eq!(without_output_filters(trimmed), "make test");
        }
        for whole in ["make | tee log", "make | tail -1 && make install", "sh -c 'make | head -3'"] {
            assert_eq!(without_output_filters(whole), whole);
        }
    }
}
