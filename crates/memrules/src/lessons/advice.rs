//! Works out what to tell Claude when a command fails as it did once before.
//!
//! Only commands are advice. An edit fixed that day's code, and says nothing about the next failure.

use memcore::text;
use memcore::transcript::{Kind, ToolCall, Turn, error_signature, is_same_command};

use super::destructive::is_destructive;
use super::failure::{Failure, is_check, is_lookup, was_not_its_fault, working_commands};
use super::fix::{Fix, shown};
use super::preparation::is_preparation;
use crate::call::Call;
use crate::history::PastCall;
use crate::shell::Command;

/// What is done more than this many turns after a failure is about something else.
pub const ADVICE_LOOK_AHEAD: usize = 20;
/// Among more steps than this, nothing shows which one helped.
const MAX_STEPS: usize = 2;
/// With one of these words, a command only reports.
const REPORTS: [&str; 13] = [
    "ps", "ls", "list", "status", "logs", "version", "help", "info", "show", "view", "inspect", "lsof",
    "curl",
];

/// Says in a sentence what helped, if `failure` is a failed command and the turns after it show that.
pub fn advice<'a>(failure: &Turn, later: impl Iterator<Item = &'a Turn>) -> Option<String> {
    if failure.kind != Kind::FailedCommand || was_not_its_fault(&failure.detail) {
        return None;
    }
    error_signature(&failure.detail)?;
    // Once the user has spoken, it may be they who put it right.
    let later: Vec<&Turn> = later
        .take(ADVICE_LOOK_AHEAD)
        .take_while(|turn| turn.kind != Kind::Edit && !turn.kind.is_user())
        .filter(|turn| matches!(turn.kind, Kind::Command | Kind::FailedCommand))
        .collect();
    with_steps_before(failure, &later).or_else(|| with_other_command(failure, &later))
}

/// Finds the commands after which the failed one worked.
fn with_steps_before(failure: &Turn, later: &[&Turn]) -> Option<String> {
    // A pipe hides the exit status, unless the same pipe has shown a failure.
    let is_retry = |turn: &&Turn| {
        is_same_command(&turn.text, &failure.text) && (!turn.text.contains('|') || turn.text == failure.text)
    };
    let retry = later.iter().position(is_retry).filter(|&at| later[at].kind == Kind::Command)?;
    let failed = past_call(failure)?;
    let mut steps = Vec::new();
    for turn in later[..retry].iter().filter(|turn| !turn.is_read_only_command()) {
        let past = past_call(turn)?;
        let mut commands = working_commands(&past);
        commands.retain(|command| changes_something(command) && !is_same_command(&turn.text, &failure.text));
        // A step that failed may have got halfway, and so have helped or not.
        let is_doubtful = |command: &&Command| turn.kind == Kind::FailedCommand || !is_preparation(command);
        if is_destructive(&past) || writes_file(&past) || commands.iter().any(is_doubtful) {
            return None;
        }
        let folder = subfolder(&past).filter(|&folder| Some(folder) != subfolder(&failed));
        let change = folder.map(|folder| format!("cd {folder} && ")).unwrap_or_default();
        steps.extend(commands.into_iter().map(|command| format!("{change}{}", shown(command))));
    }
    steps.dedup();
    (1..=MAX_STEPS).contains(&steps.len()).then(|| format!("It worked after `{}`.", steps.join("` and `")))
}

/// Finds another way to say the failed command.
fn with_other_command(failure: &Turn, later: &[&Turn]) -> Option<String> {
    // What follows a second failure may be about that one.
    let before_retry = later
        .iter()
        .take_while(|turn| turn.kind == Kind::Command || !is_same_command(&turn.text, &failure.text));
    let (failed, later) =
        (past_call(failure)?, Vec::from_iter(before_retry.filter_map(|turn| past_call(turn))));
    let failure = Failure::of(&failed)?;
    let fix = Fix::after(&failure, &later)?;
    // Added options may do something else, unless the command was called the wrong way.
    let (old, new) = (&failure.command?.words, &fix.command?.words);
    let is_same_work = match failure.wrong_words {
        Some(count) => {
            count == old.len()
                || old.iter().rfind(|word| !word.starts_with('-')).is_some_and(|last| new.contains(last))
        }
        // A wrapper may hide the status of a check, as a pipe does.
        None => !failure.may_be_finding() && new.ends_with(old.get(1..)?),
    };
    is_same_work.then(|| format!("`{}` worked instead.", fix.shown()))
}

fn has_word(command: &Command, wanted: &[&str]) -> bool {
    command.plain_words().flat_map(text::words).any(|word| wanted.contains(&word.as_str()))
}

fn changes_something(command: &Command) -> bool {
    is_preparation(command) || !(is_lookup(command) || is_check(command) || has_word(command, &REPORTS))
}

/// Returns the folder that the line first goes to, unless that is given as a whole path.
fn subfolder(past: &PastCall) -> Option<&String> {
    let change = past.call.commands().iter().find(|command| command.program() == "cd")?;
    change.words.get(1).filter(|folder| !folder.starts_with(['/', '~']))
}

/// Tells whether the line sends output to a file, or edits one in place.
fn writes_file(past: &PastCall) -> bool {
    let (line, commands) = (&past.call.tool.subject, past.call.commands());
    let count = |text: &str, marks: &str| text.matches(marks).count();
    let in_words: usize = commands.iter().map(|command| count(&command.text(), ">")).sum();
    let harmless = count(line, ">&") + count(&line.replace(' ', ""), ">/dev/null");
    count(line, ">") > in_words + harmless
        || commands.iter().any(|command| ["sed", "tee"].contains(&command.program()))
}

fn past_call(turn: &Turn) -> Option<PastCall> {
    let error = (turn.kind == Kind::FailedCommand).then(|| turn.detail.clone());
    Some(PastCall { call: Call::new(ToolCall::of(turn)?, Default::default), error, session: 0, turn: 0 })
}

#[cfg(test)]
mod tests {
    use crate::history::tests::turn;

    const LINT: &str = "npm run lint => × Formatter would have printed the following content";

    fn advice(steps: &[&str]) -> Option<String> {
        let turns: Vec<_> = steps.iter().map(|step| turn(step)).collect();
        super::advice(&turns[0], turns[1..].iter())
    }

    #[test]
    fn a_command_after_which_the_failed_one_worked_is_advice() {
        let steps =
            [LINT, "git status", "cd /shop && npm run lint:fix 2>&1 | tail", "npm test", "npm run lint 2>&1"];
        assert_eq!(advice(&steps).unwrap(), "It worked after `npm run lint:fix`.");
        let steps =
            [LINT, "docker ps", "cp .env.example .env", "cd api && pip install 'a>=2'", "npm run lint"];
        assert_eq!(
            advice(&steps).unwrap(),
            "It worked after `cp .env.example .env` and `cd api && pip install 'a>=2'`."
        );
    }

    #[test]
    fn another_way_to_say_the_command_is_advice() {
        let steps = ["python app.py => sh: python: command not found", "python3 app.py"];
        assert_eq!(advice(&steps).unwrap(), "`python3 app.py` worked instead.");
        let pull = "git pull => error: Your local changes would be overwritten by merge";
        assert_eq!(advice(&[pull, "git checkout a.ts && git pull --rebase"]), None);
        assert_eq!(
            advice(&["rtk bun run test => error: unrecognized subcommand 'bun'", "bun run lint"]),
            None
        );
        assert_eq!(advice(&[LINT, "rtk lint npm run lint"]), None);
        let lost = "npm run lint => error: Missing script: \"lint\"";
        assert_eq!(advice(&[lost, &format!("cd web && {LINT}"), "cd web && npm run lint:fix"]), None);
    }

    #[test]
    fn an_edit_a_guess_or_a_destructive_step_is_not() {
        for between in [
            &["npm run lint:fix", "edit /shop/a.ts"][..],
            &["sed -i s/a/b/ src/add.ts"],
            &["rm -rf node_modules && npm install"],
            &["git checkout --theirs a.ts", "git add a.ts"],
            &["> I have fixed it", "npm install"],
            &["git stash"],
            &["echo 'a' > a.ts && npm run build"],
            &["./mystery.sh", "npm install"],
            &["python3 -c 'rewrite(\"a.ts\", now)'"],
            &["npm ci", "npm run build", "npm install"],
            &["docker ps"],
            &["npm run lint:fix => × The variable total is never used"],
            &["npm install", LINT],
            &["npm test"],
            &[],
        ] {
            assert_eq!(advice(&[&[LINT], between, &["npm run lint"]].concat()), None, "{between:?}");
        }
        assert_eq!(advice(&[LINT, "npm run lint:fix"]), None);
        assert_eq!(advice(&[LINT, "npm run lint:fix", "npm run lint | tail"]), None);
    }
}
