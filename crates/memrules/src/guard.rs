//! Decides whether a tool call, or the end of a turn, must wait for a rule. Any fault lets it through.

use std::cell::LazyCell;
use std::io;

use memcore::transcript::ToolCall;
use memcore::{Environment, Layout, Project, SessionId, Settings, files, notice, text};

use crate::activity::{Activity, Catch, is_about};
use crate::call::{Call, checkouts};
use crate::holds::{Caller, HoldLog};
use crate::rule::{Rule, Rules};
use crate::wording::{self, Reminder};

pub struct Guard<'a> {
    pub layout: &'a Layout,
    pub environment: &'a Environment,
    pub project: &'a Project,
    pub session: &'a SessionId,
    pub subagent: Option<&'a str>,
    /// The agent's id for the current turn, if it gives one.
    pub turn: Option<&'a str>,
    /// What the user calls the one who is held, such as Claude.
    pub assistant: &'a str,
}

#[derive(Debug, Default)]
pub struct Verdict {
    /// What Claude must read first. It is empty if Claude may go on.
    pub reason: String,
    /// For the user.
    pub notices: Vec<String>,
    /// For the log.
    pub problems: Vec<String>,
}

/// One decision in the making.
struct Check<'a, F> {
    guard: &'a Guard<'a>,
    rules: &'a Rules<'a>,
    /// Read only once there is something to say or to store, which most calls never get to.
    settings: LazyCell<Settings, F>,
    activity: Activity,
    reminders: Vec<Reminder<'a>>,
    verdict: Verdict,
}

impl Guard<'_> {
    pub fn before_call(&self, tool: ToolCall) -> Verdict {
        self.decide(Moment::Call(Call::new(tool, || checkouts(self.project))))
    }

    /// `was_sent_back` says that a hook, ours or another, has already made this turn go on.
    pub fn before_finish(&self, was_sent_back: bool) -> Verdict {
        self.decide(Moment::Finish { was_sent_back })
    }

    fn decide(&self, moment: Moment) -> Verdict {
        let rules = Rules::load(self.layout, self.project);
        let path = self.layout.session_caches().join(format!("{}.rules.json", self.session));
        let looks_back = rules.all.iter().any(|rule| rule.trigger.looks_back());
        let keeps_activity = looks_back || !rules.problems.is_empty();
        let before: Activity = if keeps_activity { files::read_cache(&path) } else { Activity::default() };
        let mut check = Check {
            guard: self,
            rules: &rules,
            settings: LazyCell::new(|| Settings::read(self.layout, Some(self.project), self.environment)),
            activity: before.clone(),
            reminders: Vec::new(),
            verdict: Verdict::default(),
        };
        check.activity.enter_turn(self.turn.filter(|_| looks_back && self.subagent.is_none()));
        match moment {
            Moment::Call(call) => check.call(&call),
            Moment::Finish { was_sent_back } => check.finish(was_sent_back),
        }
        check.tell_of_problems();
        if keeps_activity && check.activity != before && check.is_on() {
            let json = serde_json::to_vec(&check.activity).map_err(io::Error::from);
            check.succeeds(json.and_then(|json| files::replace_cache(&path, &json)));
        }
        check.verdict
    }
}

enum Moment {
    Call(Call),
    Finish { was_sent_back: bool },
}

impl<'a, F: FnOnce() -> Settings> Check<'a, F> {
    fn call(&mut self, call: &Call) {
        let (rules, caller) = (self.rules, self.caller());
        let concerned = rules.all.iter().filter(|rule| is_about(&rule.trigger, call));
        // The logs are read before any is written, since two rules with one trigger share theirs.
        let concerned = Vec::from_iter(concerned.map(|rule| (rule, rules.log_of(rule))));
        let mut repeats = Vec::new();
        for (rule, mut log) in concerned {
            let Some(catch) = self.activity.catches(&rule.trigger, call) else {
                self.succeeds(log.close_holds(caller));
                continue;
            };
            if !self.may_act(rule, &log) || !rule.trigger.block && log.has_passed_in(caller.session) {
                continue;
            }
            if log.has_held(caller, &catch) && !rule.trigger.block {
                repeats.push((rule, catch, log));
            } else {
                self.hold(rule, &catch, log);
            }
        }
        if self.reminders.is_empty() {
            repeats.dedup_by(|(one, ..), (other, ..)| one.shares_log_with(other));
            repeats.into_iter().for_each(|(rule, catch, log)| self.let_pass(rule, &catch, log));
            self.activity.note(call, rules.all.iter().map(|rule| &rule.trigger));
        } else {
            self.remind(wording::for_call);
        }
    }

    fn finish(&mut self, was_sent_back: bool) {
        let rules = self.rules;
        let finish_rules = rules.all.iter().filter(|rule| rule.trigger.is_finish());
        let hash = |rule: &Rule| text::fingerprint(rule.trigger.to_string());
        let catch = Catch { call: "finish".into(), input: "finish".into() };
        let is_due = !was_sent_back
            && self.activity.reminded_of.is_empty()
            && self.guard.subagent.is_none()
            && self.guard.environment.session_attended();
        for rule in finish_rules {
            let Activity { reminded_of, is_idle_since_reminder, .. } = &self.activity;
            let has_exceptions =
                !rule.trigger.unless_ran.is_empty() || !rule.trigger.unless_edited.is_empty();
            let is_ignored =
                if has_exceptions { !self.activity.excuses(&rule.trigger) } else { *is_idle_since_reminder };
            if reminded_of.contains(&hash(rule)) && is_ignored {
                self.let_pass(rule, &catch, rules.log_of(rule));
            } else if is_due && self.activity.is_unfinished(&rule.trigger) {
                let log = rules.log_of(rule);
                if self.may_act(rule, &log) {
                    self.hold(rule, &catch, log);
                }
            }
        }
        self.activity.end_turn();
        self.activity.reminded_of = self.reminders.iter().map(|reminder| hash(reminder.rule)).collect();
        self.activity.is_idle_since_reminder = !self.reminders.is_empty();
        if !self.reminders.is_empty() {
            self.remind(wording::for_finish);
        }
    }

    fn is_on(&self) -> bool {
        self.settings.rules.enabled && !self.settings.excludes(self.guard.project, self.guard.environment)
    }

    fn may_act(&self, rule: &Rule, log: &HoldLog) -> bool {
        (rule.trigger.block || !log.has_gone_quiet())
            && self.is_on()
            && (rule.scope.is_some() || self.settings.rules.lessons && !log.is_off())
    }

    fn hold(&mut self, rule: &'a Rule, catch: &Catch, mut log: HoldLog) {
        let Some((id, words)) = self.rules.current(rule) else { return };
        let shares_log = self.reminders.iter().any(|other| other.rule.shares_log_with(rule));
        // A hold that is not on record could never be passed.
        let is_logged = shares_log || self.succeeds(log.add_hold(self.caller(), catch));
        if is_logged || rule.trigger.block {
            // Of one entry's triggers, a blocking one decides what Claude is told.
            self.reminders.retain(|other| other.id != id || other.rule.trigger.block);
            if self.reminders.iter().all(|other| other.id != id) {
                self.reminders.push(Reminder { rule, id, words });
            }
        }
    }

    fn let_pass(&mut self, rule: &Rule, catch: &Catch, mut log: HoldLog) {
        self.succeeds(log.add_repeat(self.caller(), catch));
        if !rule.trigger.block
            && log.has_gone_quiet()
            && let Some((id, words)) = self.rules.current(rule)
        {
            let subject = format!("rule-{id}");
            self.tell(&subject, wording::gone_quiet(&Reminder { rule, id, words }));
        }
    }

    fn remind(&mut self, reason: fn(&[Reminder]) -> String) {
        self.verdict.reason = reason(&self.reminders);
        self.verdict.notices.push(wording::notice(&self.reminders, self.guard.assistant));
    }

    /// Tells of a damaged rule file once in a session, and not at every call.
    fn tell_of_problems(&mut self) {
        let Some(first) = self.rules.problems.first() else { return };
        let hash = text::fingerprint(first);
        if self.activity.told_of != hash && self.is_on() {
            self.activity.told_of = hash;
            self.verdict.problems.push(first.clone());
            self.tell("rule-file", format!("memcore: a rule cannot be read, so it is ignored. {first}"));
        }
    }

    /// Shows a message now, or at the start of the next session that a person attends.
    fn tell(&mut self, subject: &str, message: String) {
        let Guard { layout, environment, project, .. } = self.guard;
        if environment.session_attended() {
            self.verdict.notices.push(message);
        } else {
            self.succeeds(notice::Subject::of_project(subject, project).post(layout, &message));
        }
    }

    fn caller(&self) -> Caller<'a> {
        Caller { session: self.guard.session, subagent: self.guard.subagent }
    }

    fn succeeds(&mut self, result: io::Result<()>) -> bool {
        result.map_err(|error| self.verdict.problems.push(error.to_string())).is_ok()
    }
}
