//! Holds a project's past tool calls, and tries a trigger on them.

use memcore::Project;
use memcore::transcript::{Kind, ToolCall, Turn};
use serde::Serialize;

use crate::activity::Activity;
use crate::call::{Call, checkouts};
use crate::trigger::{Before, Trigger};

/// A trigger that would have held more of the past calls than this is a nuisance.
pub const MAX_HELD_PERCENT: usize = 2;
/// In a short history this many may be held all the same, since the mistakes that led to a rule are among them.
const MIN_HELD_ALLOWED: usize = 3;
const MAX_EXAMPLES: usize = 5;

pub struct PastSession {
    /// Claude's replies and the text of the user's messages are not needed.
    pub turns: Vec<Turn>,
    /// Counts, for each tool, the calls that give no turn.
    pub other_calls: Vec<(String, u32)>,
}

pub(crate) struct PastCall {
    pub call: Call,
    /// The first lines of the error, if it failed.
    pub error: Option<String>,
    /// The session's place in the history.
    pub session: usize,
    /// Counts the user's messages before it in the session.
    pub turn: usize,
}

pub struct History {
    /// Oldest first.
    pub(crate) calls: Vec<PastCall>,
    other_calls: Vec<(usize, Call, usize)>,
    sessions: usize,
}

/// What a trigger would have caught. It counts every match, although a rule that is overridden stays quiet.
#[derive(Debug, Default, Serialize)]
pub struct Trial {
    pub sessions: usize,
    pub calls: usize,
    pub held: usize,
    /// How many of the held calls went on to fail.
    pub held_and_failed: usize,
    pub held_in_sessions: usize,
    pub too_broad: bool,
    /// The latest calls that differ from each other.
    pub examples: Vec<String>,
}

impl History {
    /// `sessions` are oldest first.
    pub fn new(project: &Project, sessions: Vec<PastSession>) -> Self {
        let checkouts = checkouts(project);
        let mut history = Self { calls: Vec::new(), other_calls: Vec::new(), sessions: sessions.len() };
        for (session, PastSession { turns, other_calls }) in sessions.into_iter().enumerate() {
            let mut messages = 0;
            for turn in turns {
                messages += usize::from(turn.kind == Kind::Prompt);
                let Some(tool) = ToolCall::of(&turn) else { continue };
                let error =
                    matches!(turn.kind, Kind::FailedCommand | Kind::FailedTool).then_some(turn.detail);
                history.calls.push(PastCall {
                    call: Call::new(tool, || checkouts.clone()),
                    error,
                    session,
                    turn: messages,
                });
            }
            history.other_calls.extend(other_calls.into_iter().map(|(tool, count)| {
                (session, Call::new(ToolCall::named(&tool), Default::default), count as usize)
            }));
        }
        history
    }

    pub fn trial(&self, trigger: &Trigger) -> Trial {
        let mut trial = Trial { sessions: self.sessions, calls: self.calls.len(), ..Trial::default() };
        let mut held: Vec<(usize, String)> = Vec::new();
        for session in self.calls.chunk_by(|one, other| one.session == other.session) {
            let mut activity = Activity::default();
            for turn in session.chunk_by(|one, other| one.turn == other.turn) {
                for PastCall { call, error, session, .. } in turn {
                    if activity.catches(trigger, call).is_some() || is_same_kind_of_edit(trigger, call) {
                        held.push((*session, call.shown()));
                        trial.held_and_failed += usize::from(error.is_some());
                    }
                    activity.note(call, [trigger].into_iter());
                }
                if let Before::Finish(glob) = &trigger.before
                    && activity.is_unfinished(trigger)
                    && let Some(last) = turn.iter().rfind(|past| past.call.edits(glob))
                {
                    held.push((last.session, format!("the end of a turn, after: {}", last.call.shown())));
                }
                activity.end_turn();
            }
        }
        trial.held = held.len();
        for (session, call, count) in &self.other_calls {
            trial.calls += count;
            if matches!(&trigger.before, Before::Tool(name) if call.is_of_tool(name)) {
                trial.held += count;
                held.push((*session, call.shown()));
            }
        }
        held.sort_by_key(|(session, _)| *session);
        trial.held_in_sessions = held.chunk_by(|one, other| one.0 == other.0).count();
        trial.too_broad = trial.held > MIN_HELD_ALLOWED && trial.held * 100 > trial.calls * MAX_HELD_PERCENT;
        for (_, example) in held.into_iter().rev() {
            if trial.examples.len() < MAX_EXAMPLES && !trial.examples.contains(&example) {
                trial.examples.push(example);
            }
        }
        trial
    }
}

/// A stored edit does not say which tool made it, so it counts for any tool that writes.
fn is_same_kind_of_edit(trigger: &Trigger, call: &Call) -> bool {
    call.tool.kind == Kind::Edit
        && matches!(&trigger.before, Before::Tool(name) if name == "Write" || name == "MultiEdit")
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// A step is `> MESSAGE`, `edit PATH`, `tool TEXT` or a shell line. ` => ERROR` makes a call fail.
    pub fn turn(step: &str) -> Turn {
        let (step, error) = step.split_once(" => ").map_or((step, None), |(step, error)| (step, Some(error)));
        let (kind, text) = match (step.split_once(' ').unwrap_or_default(), error) {
            ((">", text), _) => (Kind::Prompt, text),
            (("edit", path), _) => (Kind::Edit, path),
            (("tool", text), None) => (Kind::Tool, text),
            (("tool", text), Some(_)) => (Kind::FailedTool, text),
            (_, None) => (Kind::Command, step),
            (_, Some(_)) => (Kind::FailedCommand, step),
        };
        let (uuid, author, detail) = (String::new(), Default::default(), error.unwrap_or_default().into());
        Turn { seq: 0, line: 0, uuid, part: 0, timestamp: None, kind, author, text: text.into(), detail }
    }

    pub fn history(sessions: &[&[&str]]) -> History {
        let session = |steps: &&[&str]| PastSession {
            turns: steps.iter().map(|step| turn(step)).collect(),
            other_calls: vec![("Read".into(), 2)],
        };
        let root = std::path::PathBuf::from("/shop");
        let project = Project { directory: root.clone(), memory: root.clone(), root, is_namesake: false };
        History::new(&project, sessions.iter().map(session).collect())
    }

    fn held(options: &str, steps: &[&str]) -> usize {
        history(&[steps]).trial(&options.parse().unwrap()).held
    }

    #[test]
    fn unless_has_looks_at_the_matching_command_only() {
        let rule = "--before 'gh pr create' --unless-has --draft";
        assert_eq!(held(rule, &["gh pr create --draft -t x", "gh pr list"]), 0);
        assert_eq!(held(rule, &["echo --draft && gh pr create", "gh pr create --draft; gh pr create"]), 2);
    }

    #[test]
    fn unless_ran_needs_a_run_since_the_last_edit_or_earlier_in_the_line() {
        let rule = "--before 'git commit' --unless-ran 'make test'";
        assert_eq!(held(rule, &["edit /shop/a", "make test -j2", "edit /notes/plan.md", "git commit"]), 0);
        assert_eq!(held(rule, &["edit /shop/a", "make test && git commit"]), 0);
        assert_eq!(held(rule, &["make test", "edit /shop/a", "git commit"]), 1);
        assert_eq!(held(rule, &["git commit && make test"]), 1);
    }

    #[test]
    fn unless_edited_needs_an_edit_since_the_last_commit() {
        let rule = "--before 'git commit' --unless-edited CHANGELOG.md";
        assert_eq!(held(rule, &["edit /shop/CHANGELOG.md", "edit /shop/a", "git commit -m a"]), 0);
        assert_eq!(
            held(rule, &["edit /shop/CHANGELOG.md", "git commit -m a", "edit /shop/a", "git commit -m b"]),
            1
        );
    }

    #[test]
    fn a_commit_in_a_scratch_repository_is_not_the_projects() {
        let rule = "--before 'git commit' --unless-edited NEWS";
        let scratch = "cd /tmp && mkdir t && cd t && git init && git commit -m a";
        assert_eq!(held(rule, &[scratch, "edit /shop/NEWS", scratch, "git commit"]), 0);
        assert_eq!(
            held(
                rule,
                &["cd /shop/web && git commit", "(cd /tmp; ls); git commit", "cd /tmp; cd -; git commit"]
            ),
            3
        );
        assert_eq!(held("--before 'git commit'", &[scratch]), 1);
    }

    #[test]
    fn a_finish_trigger_counts_the_turns_that_edited_such_a_file() {
        let steps = [
            "edit /shop/a.go",
            "edit /shop/b.go",
            "> next",
            "ls",
            "> next",
            "edit /shop/a.go",
            "go vet",
            "> docs",
            "edit /shop/a.md",
        ];
        assert_eq!(held("--before-finish '*.go'", &steps), 2);
        assert_eq!(held("--before-finish '*.go' --unless-ran 'go vet'", &steps), 1);
    }

    #[test]
    fn too_broad_means_over_two_percent_of_all_calls_and_more_than_a_few() {
        let trial = |options: &str, matching: usize, others: usize| {
            let steps = [vec!["make"; matching], vec!["ls"; others]].concat();
            history(&[&steps]).trial(&options.parse().unwrap())
        };
        assert!(!trial("--before make", 4, 194).too_broad);
        assert!(trial("--before make", 4, 193).too_broad);
        assert!(!trial("--before make", 3, 0).too_broad);
        assert_eq!(trial("--before-tool Read", 0, 5).held, 2);
    }
}
