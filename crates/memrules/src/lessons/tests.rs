use super::find;
use crate::history::tests::history;

const NO_PYTHON: &str = "python a.py => Exit code 127\nzsh: command not found: python";

fn lessons(sessions: &[&[&str]]) -> Vec<String> {
    find(&history(sessions))
        .into_iter()
        .map(|lesson| format!("{}: {}", lesson.options, lesson.text))
        .collect()
}

/// Returns the trigger of the lesson from two sessions that both went this way.
fn twice(steps: &[&str]) -> Option<String> {
    find(&history(&[steps, steps])).pop().map(|lesson| lesson.options)
}

#[test]
fn a_failure_in_two_sessions_is_a_lesson_with_its_fix() {
    let other = "cd tools && python b.py --fast | tail => zsh: command not found: python";
    assert_eq!(
        lessons(&[&[NO_PYTHON, "ls", "python3 a.py"], &[other]]),
        [
            "--before python: `python` fails here, and `python3 a.py` worked instead. It failed in 2 sessions with: zsh: \
          command not found: python"
        ]
    );
}

#[test]
fn one_session_another_error_or_no_fix_is_not_enough() {
    assert_eq!(lessons(&[&[NO_PYTHON, NO_PYTHON, "python3 a.py"]]), [""; 0]);
    assert_eq!(
        lessons(&[&[NO_PYTHON, "python3 a.py"], &["python a.py => KeyError: no such user here"]]),
        [""; 0]
    );
    for steps in [
        ["python x.py => KeyError: no user is named so", "cat x.py"],
        ["shellcheck run.sh => zsh: command not found: shellcheck", "bash run.sh"],
        ["npm run docs => npm error Missing script: \"docs\"", "npm run deploy"],
        ["gh run watch 12 => the run has ended badly", "gh run view 12"],
        ["tool mcp__db__query {} => column total does not exist", "grep query src/a.ts"],
    ] {
        assert_eq!(twice(&steps), None, "{}", steps[0]);
    }
    assert_eq!(twice(&[NO_PYTHON, "git status", "make docs"]), None);
    assert_eq!(lessons(&[&[NO_PYTHON], &[NO_PYTHON], &["python3 a.py"]]), [""; 0]);
}

#[test]
fn a_lesson_ends_when_the_call_works_or_gets_further() {
    let failed: &[&str] = &[NO_PYTHON, "python3 a.py"];
    assert_eq!(lessons(&[failed, failed, &["python c.py"]]), [""; 0]);
    assert_eq!(lessons(&[failed, failed, &["python c.py => KeyError: no such user here"]]), [""; 0]);
    assert_eq!(lessons(&[failed, failed, &["make && python c.py => make: Error 2 in target all"]]).len(), 1);
    assert_eq!(lessons(&[&["python c.py"], failed, failed]).len(), 1);
}

#[test]
fn what_has_mostly_worked_needs_a_third_session() {
    let (worked, failed): (&[&str], &[&str]) = (&["python c.py"; 5], &[NO_PYTHON, "python3 a.py"]);
    assert_eq!(lessons(&[worked, failed, failed]), [""; 0]);
    assert_eq!(lessons(&[worked, failed, failed, failed]).len(), 1);
}

#[test]
fn the_trigger_ends_at_the_word_that_was_wrong() {
    for (failure, fix, trigger) in [
        ("npm test => This project is set up for pnpm", "pnpm test", "--before 'npm test'"),
        ("tsc -p . => sh: 1: tsc: not found", "npx tsc -p .", "--before tsc"),
        ("wrap yarn test a => error: unrecognized subcommand 'yarn'", "yarn test a", "--before 'wrap yarn'"),
        (
            "npm run e2e -- a => npm error Missing script: \"e2e\"",
            "npm run test:e2e -- a",
            "--before 'npm run e2e'",
        ),
        ("ls | grep -oP x y => grep: invalid option -- P", "ls | grep -oE x y", "--before 'grep -oP'"),
        (
            "docker-compose up => sh: 1: docker-compose: not found",
            "docker compose up",
            "--before docker-compose",
        ),
        (
            "pytest -x => ModuleNotFoundError: No module named 'shop'",
            "uv run pytest -x",
            "--before 'pytest -x'",
        ),
        (
            "make ship => Error: no profile was given",
            "PROFILE=dev make ship",
            "--before 'make ship' --unless-has 'PROFILE='",
        ),
        (
            "tool Skill commit => Unknown skill: commit",
            "git add . && git commit -m 'Remove it'",
            "--before-tool 'Skill(commit)'",
        ),
        (
            "tool mcp__hub__create_pr {} => 403 token lacks scope",
            "gh pr create --fill",
            "--before-tool mcp__hub__create_pr",
        ),
    ] {
        assert_eq!(twice(&[failure, fix]).as_deref(), Some(trigger), "{failure}");
    }
}

#[test]
fn what_failures_have_in_common_is_the_trigger() {
    let error = "error: externally-managed-environment";
    let [one, other] = ["flask", "rich"].map(|name| format!("pip install {name} => {error}"));
    let found = find(&history(&[&[&one], &[&other, "uv pip install rich"]]));
    assert_eq!(found[0].options, "--before 'pip install'");
}

#[test]
fn a_failing_check_a_lookup_or_a_refusal_is_no_lesson() {
    for steps in [
        ["go test ./... => cart_test.go:12: the total is wrong", "go test ./... -run Price"],
        ["npm run lint => 'total' is never used here", "npm run lint -- --quiet"],
        ["./ci.sh all => --- FAIL: TestCart in package cart", "./ci.sh all --fast"],
        ["cargo test => test cart::total FAILED", "UPDATE=1 cargo test"],
        ["ls -la docs/a => ls: docs/a: No such file or directory", "ls -la docs"],
        ["make ship now => Permission to use Bash has been denied.", "make ship now --dry-run"],
    ] {
        assert_eq!(twice(&steps), None, "{}", steps[0]);
    }
    assert_eq!(
        twice(&["node gen.js => TypeError: a is not a function", "edit /shop/gen.js", "node gen.js -v"]),
        None
    );
}

#[test]
fn a_destructive_command_is_never_the_fix() {
    let rejected = "git push origin main => ! [rejected] main -> main (fetch first)";
    assert!(twice(&[rejected, "git push -u origin main"]).is_some());
    for fix in [
        "git push -f origin main",
        "git push -uf origin main",
        "HOOKS=0 git push origin main",
        "git push origin main --accept-data-loss",
        "git push --force-with-lease origin main",
        "git push --no-verify origin main",
        "git push -u origin +main",
        "git reset --hard && git push -u origin main",
        "rm -rf .git/hooks; git push -u origin main",
        "sudo git push -u origin main",
        "SKIP=lint git push origin main",
    ] {
        assert_eq!(twice(&[rejected, fix]), None, "{fix}");
    }
}
