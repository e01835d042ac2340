//! Works out what was run or changed after a command failed, and whether that helped.

use std::path::Path;

use memcore::text;
use memcore::transcript::{Kind, Turn, error_signature};
use memindex::Fix;

use crate::db::StoredTurn;

/// What is done more than this many turns after a failure is about something else.
pub(super) const LOOK_AHEAD: usize = 30;
const MAX_STEPS: usize = 4;
const STEP_CHARS: usize = 160;

/// Returns the fix for the first of `turns`, if that is a failure and one followed.
pub(super) fn after(turns: &[StoredTurn], root: &Path) -> Option<Fix> {
    let (failure, later) = turns.split_first().map(|(first, later)| (&first.turn, later))?;
    let error = (failure.kind == Kind::FailedCommand).then(|| error_signature(&failure.detail))??;
    let mut steps = Vec::new();
    let mut first_to_work = None;
    let mut has_user_spoken = false;
    for StoredTurn { turn, .. } in later.iter().take(LOOK_AHEAD) {
        let is_retry = invocation(&turn.text) == invocation(&failure.text);
        match turn.kind {
            // Nothing so far has helped. The later failure gets the fix, if there is one.
            Kind::FailedCommand if error_signature(&turn.detail).as_ref() == Some(&error) => return None,
            // A pipe hides the exit status, so this says nothing.
            Kind::Command if is_retry && turn.text.contains('|') && turn.text != failure.text => {}
            Kind::Command if is_retry && turn.text.trim() != failure.text.trim() && steps.is_empty() => {
                return Some(Fix { steps: vec![step(turn, root)], confirmed: false });
            }
            Kind::Command if is_retry => {
                steps.drain(..steps.len().saturating_sub(MAX_STEPS));
                return (!steps.is_empty()).then_some(Fix { steps, confirmed: true });
            }
            Kind::Command | Kind::Edit if !turn.is_read_only_command() => {
                let step = step(turn, root);
                steps.retain(|earlier| *earlier != step);
                steps.push(step);
                if turn.kind == Kind::Command
                    && !has_user_spoken
                    && steps.len() <= MAX_STEPS
                    && may_fix(&turn.text, failure)
                {
                    first_to_work.get_or_insert_with(|| steps.clone());
                }
            }
            kind => has_user_spoken |= kind.is_user(),
        }
    }
    first_to_work.map(|steps| Fix { steps, confirmed: false })
}

/// With no retry to prove it, a command must share a word with the failure, or set something up.
fn may_fix(command: &str, failure: &Turn) -> bool {
    const SETTING_UP: [&str; 10] =
        ["install", "add", "start", "restart", "up", "migrate", "generate", "login", "chmod", "kill"];
    let known = text::words(&format!("{} {}", failure.text, failure.detail));
    text::words(command)
        .iter()
        .any(|word| SETTING_UP.contains(&word.as_str()) || word.len() > 2 && known.contains(word))
}

fn step(turn: &Turn, root: &Path) -> String {
    let path = Path::new(&turn.text);
    let path = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
    match turn.kind {
        Kind::Edit => format!("edited {}", text::shorten(&path, STEP_CHARS)),
        _ => format!("ran `{}`", text::short_line(&turn.text, STEP_CHARS)),
    }
}

/// Returns a command's words, without options, variables, a leading `cd`, or what its output goes to.
fn invocation(command: &str) -> Vec<&str> {
    let before_pipe = command.split('|').next().unwrap_or_default();
    let parts = before_pipe.split("&&").filter(|part| !part.trim_start().starts_with("cd "));
    let is_plain = |word: &&str| !word.starts_with('-') && !word.contains(['=', '>']);
    parts.flat_map(str::split_whitespace).filter(is_plain).collect()
}
