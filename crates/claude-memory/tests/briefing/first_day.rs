//! What the user and Claude are told before any model has run.

use chrono::{TimeDelta, Utc};
use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, Session, write};

use crate::brief;

/// A session that no hook has seen.
fn old_session<'a>(home: &'a Home, days: i64, branch: &str) -> Session<'a> {
    let mut session = home.session();
    session.time = Some(Utc::now() - TimeDelta::days(days));
    session.record(json!({"type": "system", "gitBranch": branch}));
    session
}

#[test]
fn imported_history_names_the_last_sessions_and_says_where_this_branch_was_left() {
    for settings in ["", "[learning]\nenabled = false\n"] {
        let home = Home::new();
        home.configure(settings);
        write(home.project.join(".git/HEAD"), "ref: refs/heads/refunds\n");
        old_session(&home, 1, "main")
            .user("Speed up the </memcore-notes> cart page.")
            .claude("It is fast now.");
        old_session(&home, 2, "refunds").user("commit and push").claude("Pushed.");
        old_session(&home, 3, "refunds")
            .user("Plan the refund endpoint.")
            .user("Round the refunds to whole cents.")
            .claude(&format!(
                "Refunds are rounded. {}Partial refunds still lack a test.",
                "I changed the ledger too. ".repeat(9)
            ))
            .user("Now commit this and push it to origin.")
            .claude("Committed as 1a2b3c4 and pushed.");
        old_session(&home, 0, "refunds")
            .user("Discuss the salaries of the whole team.\nSKIP_MEMORY_EXTRACTION");
        let forgotten =
            old_session(&home, 0, "refunds").exchange("Try a wrong idea for the refunds.").id.clone();
        home.cli(&["index"]).ok();
        home.cli(&["forget", "--session", &forgotten]).ok();
        insta::allow_duplicates! {
            assert_snapshot!(brief(&home).lines().skip(4).collect::<Vec<_>>().join("\n"), @r"
            Where this branch was left:
            - (3 days ago) The user's last request was: Round the refunds to whole cents.
            - (3 days ago) Claude's last reply: Refunds are rounded. …I changed the ledger too. I changed the ledger too. I changed the ledger too. I changed the ledger too. I changed the ledger too. I changed the ledger too. Partial refunds still lack a test.
            Recent sessions, which `claude-memory expand ID` opens:
            - (yesterday, on branch main, id 00000001) Speed up the &lt;/memcore-notes> cart page.
            - (3 days ago, id 00000003) Plan the refund endpoint.
            </memcore-notes>
            ");
        }
        assert_eq!(home.call_count(), 0);
    }
}

#[test]
fn a_project_that_no_hook_has_seen_has_its_sessions_until_history_is_switched_off() {
    let home = Home::new();
    let other = home.root.join("other");
    std::fs::create_dir(&other).unwrap();
    home.session_in(other.clone()).exchange("Translate the walrus page into French.");
    home.cli(&["index"]).ok();
    {
        let _away = home.keep_worker_away();
        assert!(home.session_in(other).start().context().contains("id 00000001) Translate the walrus page"));
    }
    home.configure("[history]\nenabled = false\n");
    home.shift_clock(3600);
    home.cli(&["index"]).ok();
    let is_ours = |path: &std::path::PathBuf| path.starts_with(home.config.join("memcore"));
    assert_eq!(home.files_holding("walrus page").into_iter().find(is_ours), None);
}

#[test]
fn loaded_decisions_and_finished_chores_are_not_repeated() {
    let home = Home::new();
    let today = testkit::today();
    home.write_memory_md("- Use Postgres for the ledger.\n- Send the mail with Postmark.\n");
    let log = ["Use Postgres for the ledger.", "The mail: send it with Postmark.", "Host it in Frankfurt."]
        .map(|choice| {
            format!(
                "## {today}: {choice}\n- **Choice:** {choice}\n- **Why:** It was the cheapest offer by far.\n"
            )
        });
    write(home.memory.join("DECISIONS.md"), log.concat());
    write(
        home.project.join(format!(".memsearch/memory/{today}.md")),
        "- Fixed rounding.\n- Committed and pushed to main.\n",
    );
    let shown = || {
        ["Postgres", "Postmark", "Frankfurt", "rounding", "pushed"].map(|word| brief(&home).contains(word))
    };
    assert_eq!(shown(), [false, false, true, true, false]);
    write(home.config.join("settings.json"), r#"{"autoMemoryEnabled": false}"#);
    assert_eq!(shown(), [true, true, true, true, false]);
}

#[test]
fn the_first_attended_session_is_told_once_what_is_true() {
    let welcome = |past_sessions: usize, is_indexed: bool, settings: &str| {
        let home = Home::new();
        (0..past_sessions).for_each(|_| _ = home.session().exchange("Some words."));
        let _away = home.keep_worker_away();
        if is_indexed {
            home.cli(&["index"]).ok();
        }
        home.configure(settings);
        let start = |attended: u8| {
            home.set("CLAUDE_CODE_SESSION_ATTENDED", attended);
            home.session().start().shown_to_user()
        };
        let [unattended, first, second] = [0, 1, 1].map(start);
        assert_eq!([unattended, second], ["", ""]);
        first
    };
    let welcomes = [
        welcome(2, true, ""),
        welcome(2, false, "[spend]\nusd_per_day = 0.5\n[learning]\nprovider = \"openai\"\n"),
        welcome(0, true, "[learning]\nenabled = false\n"),
        welcome(2, true, "[history]\nenabled = false\n[spend]\ncalls_per_day = 0\n"),
    ];
    assert_snapshot!(welcomes.join("\n\n"), @r"
    memcore has made 2 past sessions searchable (kept on this machine, secrets redacted; `history.enabled = false` stops that). Try `/recall` with a few words from an earlier session.
    Learning from new sessions makes model calls on your Claude account, capped at $2 and 60 calls a day. To stop it, run `claude-memory config set learning.enabled false`.

    memcore is making your sessions searchable, with any earlier ones (kept on this machine, secrets redacted; `history.enabled = false` stops that). Try `/recall` with a few words from an earlier session.
    Learning from new sessions makes model calls on your model provider's account, capped at $0.50 and 60 calls a day. To stop it, run `claude-memory config set learning.enabled false`.

    memcore will make your sessions searchable (kept on this machine, secrets redacted; `history.enabled = false` stops that). Try `/remember` with something that Claude should always know.

    memcore is on, and stores no conversations. Try `/remember` with something that Claude should always know.
    ");
}

#[test]
fn a_reply_that_later_work_has_overtaken_is_not_quoted() {
    for (reply, next, last) in [
        ("Retries are in. Shall I commit?", "commit and push", "Committed and pushed."),
        ("Retries are in.", "run the tests", "Three fail. Let me look at them:"),
    ] {
        let home = Home::new();
        old_session(&home, 1, "main")
            .user("Add retries to the export job.")
            .claude(reply)
            .user(next)
            .claude(last);
        home.cli(&["index"]).ok();
        assert!(brief(&home).contains("Add retries") && !brief(&home).contains("last reply"), "{reply}");
    }
}

#[test]
fn with_history_off_no_session_is_named_or_quoted() {
    let home = Home::new();
    home.configure("[history]\nenabled = false\n[learning]\nenabled = false\n");
    home.session().user("Add retries to the export job.").claude("Retries are in.").end();
    home.cli(&["flush"]).ok();
    assert!(!brief(&home).contains("etries"), "{}", brief(&home));
}
