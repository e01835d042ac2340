//! Finds the calls that failed the same way in two sessions, have not worked since, and were put right by another.

use std::collections::{BTreeSet, HashMap, HashSet};

use memcore::text;

use super::failure::{Failure, signature, was_not_its_fault, working_commands};
use super::fix::{Fix, tool_name};
use super::saved::Lesson;
use crate::activity::Activity;
use crate::history::History;
use crate::shell::Command;
use crate::trigger::{Before, Trigger};

const MIN_SESSIONS: usize = 2;
const ERROR_CHARS: usize = 160;

/// Lists the lessons, with the latest failure first.
pub fn find(history: &History) -> Vec<Lesson> {
    let failures =
        history.calls.iter().enumerate().rev().filter_map(|(at, past)| Some((at, Failure::of(past)?)));
    let failures: Vec<(usize, Failure)> = failures.collect();
    let mut alike = HashMap::<&str, Vec<&Failure>>::new();
    failures.iter().for_each(|(_, failure)| alike.entry(&failure.signature).or_default().push(failure));

    let (mut tried, mut found) = (HashSet::new(), Vec::<(Trigger, Lesson)>::new());
    for (at, failure) in &failures {
        let elsewhere =
            alike[&*failure.signature].iter().filter(|other| other.past.session != failure.past.session);
        let is_covered = found
            .iter()
            .any(|(trigger, _)| Activity::default().catches(trigger, &failure.past.call).is_some());
        if !is_covered
            && let Some(fix) = Fix::after(failure, &history.calls[at + 1..])
            && let Some(trigger) = trigger_for(failure, elsewhere.copied(), &fix)
            && tried.insert((trigger.to_string(), &failure.signature))
            && let Some(sessions) = failing_sessions(history, &trigger, failure)
        {
            let lesson =
                Lesson { options: trigger.to_string(), text: wording(&trigger, failure, &fix, sessions) };
            found.push((trigger, lesson));
        }
    }
    found.into_iter().map(|(_, lesson)| lesson).collect()
}

/// Makes the narrowest trigger that covers the failure and one in another session, but not the fix.
fn trigger_for<'a>(
    failure: &Failure,
    elsewhere: impl Iterator<Item = &'a Failure<'a>>,
    fix: &Fix,
) -> Option<Trigger> {
    let Some(failed) = failure.command else {
        return Trigger::new(Before::Tool(tool_name(failure.past))).checked().ok();
    };
    let common = |other: &Command| {
        failed
            .words
            .iter()
            .zip(&other.words)
            .take_while(|(one, other)| one == other && !one.contains(' '))
            .count()
    };
    let shared = elsewhere.filter_map(|other| other.command).map(common).max()?;
    let start = &failed.words[..failure.wrong_words.unwrap_or(shared)];
    let mut trigger = Trigger::new(Before::Command(shlex::try_join(start.iter().map(String::as_str)).ok()?));
    if let Some(fix) = fix.command.filter(|fix| fix.starts_with(start)) {
        // It is the same command, so what it needs is the variable or the option that the fix has added.
        let variables = fix.variables.iter().filter_map(|variable| variable.split_inclusive('=').next());
        let options =
            fix.plain_words().filter(|word| word.starts_with('-')).filter_map(|word| word.split('=').next());
        let added = variables.chain(options).find(|word| !failed.text().contains(word))?;
        trigger.unless_has.push(added.to_owned());
    }
    trigger.checked().ok()
}

/// Counts the sessions in which such a call has failed this way since one last worked, if they are enough.
fn failing_sessions(history: &History, trigger: &Trigger, failure: &Failure) -> Option<usize> {
    let (mut sessions, mut failures, mut successes) = (BTreeSet::new(), 0, 0);
    for past in
        history.calls.iter().rev().filter(|past| Activity::default().catches(trigger, &past.call).is_some())
    {
        match &past.error {
            Some(lines) if signature(lines).as_ref() == Some(&failure.signature) => {
                if successes == 0 {
                    sessions.insert(past.session);
                    failures += 1;
                }
            }
            // The command may not have been reached.
            Some(lines) if was_not_its_fault(lines) || working_commands(past).len() > 1 => {}
            // With another error it has at least got further.
            _ => successes += 1,
        }
    }
    // What has mostly worked may have failed twice by chance, as in the wrong folder.
    let needed = MIN_SESSIONS + usize::from(successes > failures);
    (sessions.len() >= needed).then_some(sessions.len())
}

fn wording(trigger: &Trigger, failure: &Failure, fix: &Fix, sessions: usize) -> String {
    let (Before::Command(what) | Before::Tool(what) | Before::Edit(what) | Before::Finish(what)) =
        &trigger.before;
    let without = trigger.unless_has.first().map(|added| format!(" without `{added}`")).unwrap_or_default();
    format!(
        "`{what}`{without} fails here, and `{}` worked instead. It failed in {sessions} sessions with: {}",
        fix.shown(),
        text::short_line(failure.error, ERROR_CHARS)
    )
}
