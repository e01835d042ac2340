//! Logs what became of each hold, in one file for each trigger. Lines are only appended, so no hook needs a lock.
//!
//! The log belongs to the trigger and not to the entry. So it outlasts a rewording, and a new trigger starts afresh.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use memcore::{Layout, SessionId, files, text};
use serde::Serialize;

use crate::activity::Catch;
use crate::trigger::Trigger;

/// A rule that is overridden in this many sessions running goes quiet.
pub(crate) const QUIET_AFTER: usize = 3;

/// The words that open the lines. After one of the first four come the session and the agent, and then
/// any hashes of a `Catch`.
const HELD: &str = "held";
/// The held call was made again as it was.
const OVERRIDDEN: &str = "overridden";
/// The held call was made again with other text, so the rule has had its effect.
const AMENDED: &str = "amended";
/// A call has met one of the exceptions, so a later one like the held call is a new mistake.
const KEPT: &str = "kept";
const ON: &str = "on";
const OFF: &str = "off";

pub struct HoldLog {
    path: PathBuf,
    text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub held: usize,
    pub followed: usize,
    pub overridden: usize,
}

/// The one who makes a call. A subagent has not read what the main agent was told.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub session: &'a SessionId,
    pub subagent: Option<&'a str>,
}

impl HoldLog {
    /// `owner` tells apart the same trigger in two projects. A log that cannot be read is empty.
    pub(crate) fn open(layout: &Layout, owner: &str, trigger: &Trigger) -> Self {
        let name = text::fingerprint(format!("{owner} {trigger}"));
        let path = layout.rules().join(format!("holds/{name}.log"));
        Self { text: String::from_utf8_lossy(&std::fs::read(&path).unwrap_or_default()).into_owned(), path }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn tally(&self) -> Tally {
        let [held, overridden] =
            [HELD, OVERRIDDEN].map(|wanted| self.events().filter(|(event, _)| *event == wanted).count());
        Tally { held, followed: held.saturating_sub(overridden), overridden }
    }

    /// Tells whether Claude overrode the rule in each of the last sessions in which it acted.
    pub fn has_gone_quiet(&self) -> bool {
        let mut sessions: Vec<(&str, bool)> = Vec::new();
        for (event, session) in self.events().rev().take_while(|(event, _)| *event != ON) {
            match sessions.iter().position(|(known, _)| *known == session) {
                Some(at) => sessions[at].1 |= event == OVERRIDDEN,
                None if sessions.len() == QUIET_AFTER => break,
                None => sessions.push((session, event == OVERRIDDEN)),
            }
        }
        sessions.len() == QUIET_AFTER && sessions.iter().all(|(_, is_overridden)| *is_overridden)
    }

    /// Tells whether the user has switched it off here. A lesson has no line in a rule file to say so.
    pub fn is_off(&self) -> bool {
        self.events().rfind(|(event, _)| [ON, OFF].contains(event)).is_some_and(|(event, _)| event == OFF)
    }

    /// Switching on also wakes a rule that has gone quiet.
    pub fn switch(&mut self, on: bool) -> io::Result<()> {
        self.append(if on { ON } else { OFF })
    }

    /// Tells whether a held call has been let through in this session.
    pub(crate) fn has_passed_in(&self, session: &SessionId) -> bool {
        let mut events = self.events().rev().take_while(|(event, _)| *event != ON);
        events.any(|(event, own)| own == session.as_str() && event != HELD)
    }

    pub(crate) fn has_held(&self, caller: Caller, catch: &Catch) -> bool {
        self.open_holds(caller).contains(&line(HELD, caller, &catch.call))
    }

    /// Notes that the rule has been kept, if a hold still waits for its repeat.
    pub(crate) fn close_holds(&mut self, caller: Caller) -> io::Result<()> {
        let is_waiting = self.open_holds(caller).contains(line(HELD, caller, "").trim_end());
        if is_waiting { self.append(&line(KEPT, caller, "")) } else { Ok(()) }
    }

    fn open_holds(&self, caller: Caller) -> &str {
        self.text.rsplit_once(&line(KEPT, caller, "")).map_or(&self.text, |(_, later)| later)
    }

    pub(crate) fn add_hold(&mut self, caller: Caller, catch: &Catch) -> io::Result<()> {
        self.append(&(line(HELD, caller, &catch.call) + &catch.input))
    }

    /// Notes that a held call was made again.
    pub(crate) fn add_repeat(&mut self, caller: Caller, catch: &Catch) -> io::Result<()> {
        let is_unchanged =
            self.open_holds(caller).contains(&(line(HELD, caller, &catch.call) + &catch.input));
        self.append(
            &(line(if is_unchanged { OVERRIDDEN } else { AMENDED }, caller, &catch.call) + &catch.input),
        )
    }

    /// Lists each line's event and session.
    fn events(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        let events = self.text.lines().map(|line| {
            let mut words = line.split(' ');
            (words.next().unwrap_or_default(), words.next().unwrap_or_default())
        });
        events.filter(|(event, _)| [HELD, OVERRIDDEN, AMENDED, ON, OFF].contains(event))
    }

    fn append(&mut self, line: &str) -> io::Result<()> {
        // A full disk may have cut the last line short.
        let start = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
        let line = format!("{start}{line}\n");
        files::open_private(&self.path)?.write_all(line.as_bytes())?;
        self.text += &line;
        Ok(())
    }
}

fn line(event: &str, Caller { session, subagent }: Caller, call: &str) -> String {
    format!("{event} {session} {} {call} ", subagent.map_or("main".into(), text::fingerprint))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(lines: &str) -> HoldLog {
        HoldLog { path: PathBuf::new(), text: lines.replace(", ", "\n") }
    }

    #[test]
    fn only_three_overriding_sessions_in_a_row_make_a_rule_quiet() {
        let two = "held a, overridden a, held b, overridden b";
        for (lines, is_quiet) in [
            (format!("held z, {two}, held c, overridden c"), true),
            (format!("{two}, held c, held c, overridden c, held c"), true),
            (two.to_owned(), false),
            (format!("{two}, held b, overridden b"), false),
            (format!("{two}, held c, held d, overridden d"), false),
            (format!("{two}, held c, amended c"), false),
            (format!("{two}, held c, overridden c, on"), false),
        ] {
            assert_eq!(log(&lines).has_gone_quiet(), is_quiet, "{lines}");
        }
    }

    #[test]
    fn a_hold_is_followed_unless_the_call_comes_again_unchanged() {
        let tally = log("held a, held a, overridden a, \0\0, held b, amended b, off").tally();
        assert_eq!(tally, Tally { held: 3, followed: 2, overridden: 1 });
    }
}
