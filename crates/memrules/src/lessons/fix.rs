//! Finds the call with which Claude put a failure right.

use memcore::text;
use memcore::transcript::Kind;

use super::destructive::{adds_force, is_destructive};
use super::failure::{Failure, is_lookup};
use crate::history::PastCall;
use crate::shell::{Command, program_name};

/// A call that comes later than this after a failure is about something else.
const LOOK_AHEAD: usize = 6;
const SHOWN_CHARS: usize = 160;

pub(super) struct Fix<'a> {
    past: &'a PastCall,
    /// The command that did it, if the call is a shell line.
    pub command: Option<&'a Command>,
}

impl<'a> Fix<'a> {
    /// `later` are the calls after the failure.
    pub fn after(failure: &Failure, later: &'a [PastCall]) -> Option<Self> {
        // After an edit, it may be the edit that helped.
        let is_near = |past: &&PastCall| past.session == failure.past.session && past.call.files.is_empty();
        let worked = later.iter().take(LOOK_AHEAD).take_while(is_near).filter(|past| past.error.is_none());
        let fix = worked.into_iter().find_map(|past| Self::in_call(failure, past))?;
        let forces =
            failure.command.zip(fix.command).is_some_and(|(failed, command)| adds_force(failed, command));
        (!forces && !is_destructive(fix.past)).then_some(fix)
    }

    fn in_call(failure: &Failure, past: &'a PastCall) -> Option<Self> {
        if past.call.tool.kind != Kind::Command {
            let is_fix = failure.command.is_none() && has_subject_of(failure, &tool_name(past));
            return is_fix.then_some(Self { past, command: None });
        }
        let is_fix = |command: &&Command| match failure.command {
            Some(failed) => does_the_same_job(failure, failed, command),
            None if is_lookup(command) => false,
            None => has_subject_of(failure, &command.plain_words().take(3).collect::<Vec<_>>().join(" ")),
        };
        Some(Self { past, command: Some(past.call.commands().iter().find(is_fix)?) })
    }

    pub fn shown(&self) -> String {
        self.command.map_or_else(|| tool_name(self.past), shown)
    }
}

/// Writes a command as Claude would type it, without free text such as a commit's message.
pub(super) fn shown(Command { variables, words, .. }: &Command) -> String {
    let shown = |word: &String| match word {
        _ if word.contains(char::is_whitespace) => "…".into(),
        _ if word.contains(['<', '>', '|', '&', ';']) => format!("'{word}'"),
        _ => word.clone(),
    };
    text::short_line(&variables.iter().chain(words).map(shown).collect::<Vec<_>>().join(" "), SHOWN_CHARS)
}

/// Names a tool as `--before-tool` takes it.
pub(super) fn tool_name(past: &PastCall) -> String {
    match &past.call.tool {
        tool if matches!(tool.kind, Kind::Skill | Kind::Agent) => format!("{}({})", tool.tool, tool.subject),
        tool => tool.tool.clone(),
    }
}

/// Tells whether another call names what the failed tool was for: `git commit` for the skill `commit`.
fn has_subject_of(failure: &Failure, other: &str) -> bool {
    let tool = &failure.past.call.tool;
    let own = if tool.subject.is_empty() {
        tool.tool.rsplit("__").next().unwrap_or_default()
    } else {
        &tool.subject
    };
    let (own, named) = (text::words(own), text::words(other));
    other != tool_name(failure.past) && own.iter().filter(|word| named.contains(word)).count() * 2 > own.len()
}

/// Tells whether the command is another way to say the failed one. Sharing some words is not enough, since what
/// usually follows a failure is a look at its cause.
fn does_the_same_job(failure: &Failure, failed: &Command, command: &Command) -> bool {
    let (old, new) = (Vec::from_iter(failed.plain_words()), Vec::from_iter(command.plain_words()));
    let (one, other) = (failed.program(), command.program());
    let arguments = old.get(1..).unwrap_or_default();
    if old == new && failed.variables == command.variables || is_lookup(command) && !is_lookup(failed) {
        return false;
    }
    // Another program on the same file does something else with it.
    let has_action = arguments.iter().any(|word| !word.contains(['.', '/']));
    let is_namesake = one.len().min(other.len()) >= 3 && (one.starts_with(other) || other.starts_with(one));
    let is_other_program = one != other && new.ends_with(arguments) && (has_action || is_namesake);
    let kept = old.iter().filter(|word| new.contains(word)).count();
    match failure.wrong_words.and_then(|count| failed.words.get(count - 1)) {
        _ if is_other_program => true,
        // Anything but a runner or a variable in front may only have narrowed the check.
        None if failure.may_be_finding() => new.ends_with(&old),
        None => kept == old.len(),
        Some(option) if option.starts_with('-') => kept * 2 > old.len(),
        Some(wrong) if program_name(wrong) == one => kept == old.len() || one != other && is_namesake,
        Some(wrong) => kept > 0 && new.iter().any(|word| word.contains(wrong.as_str())),
    }
}
