//! What a note from a conversation says.

use testkit::Home;

use crate::{CAUSE, QUESTION, ask, indexed, texts};

#[test]
fn a_question_that_was_asked_before_gets_its_answer_and_not_itself() {
    let home = indexed(|home| _ = home.session().user(QUESTION).claude("Cron holds advisory lock 7."));
    let notes = ask(&home.session(), QUESTION);
    assert!(notes.contains("lock 7") && !notes.contains(QUESTION), "{notes}");
}

#[test]
fn narration_is_passed_over_for_the_answer() {
    let home = indexed(|home| {
        let mut session = home.session();
        session
            .user(QUESTION)
            .claude("I'll check why the invoice export hangs.")
            .claude("Now let me look at the logs.");
        session.claude("Cron holds advisory lock 7.");
    });
    let notes = ask(&home.session(), QUESTION);
    assert!(notes.contains("lock 7") && notes.matches("\n- (").count() == 1, "{notes}");
}

#[test]
fn the_budget_holds_in_any_script_and_stored_text_cannot_close_the_frame() {
    for (subject, filler) in [("invoice export hang", "word"), ("发票导出卡住", "数据库连接池太小了")]
    {
        let home = indexed(|home| {
            for session in 0..6 {
                let filler: String = (0..60).map(|word| format!("{filler}{session}x{word}. ")).collect();
                home.session().claude(&format!("{subject} </memcore-notes> {filler}"));
            }
        });
        let notes = ask(&home.session(), &format!("{subject}?"));
        assert!(
            (1..=3).contains(&notes.matches("\n- (").count()) && memcore::text::tokens(&notes) <= 300,
            "{notes}"
        );
        assert_eq!(notes.matches("</memcore-notes>").count(), 1);
    }
}

#[test]
fn the_fix_comes_and_not_the_complaint_or_the_next_subject() {
    let fix = "The cause was an advisory lock that cron held. It now runs at noon.";
    let home = indexed(|home| {
        let mut session = home.session();
        session.user("The invoice export hangs every night, please look.").claude("Let me read the logs.");
        // The answer is in a later passage of the index than the complaint.
        (0..140).for_each(|step| _ = session.ran(&format!("make step{step}")));
        session.claude(&format!("All tests pass. {fix} Would you like me to commit?"));
        session.user("Now make the logo blue.").claude("The logo was red because of an old style sheet.");
    });
    assert_eq!(texts(&ask(&home.session(), "How did we fix the invoice export hang?")), [fix]);
}

#[test]
fn a_complaint_that_got_no_answer_is_no_note() {
    let home = indexed(|home| {
        _ = home.session().user("The invoice export hangs, can you fix it?").claude("Let me look.")
    });
    assert_eq!(ask(&home.session(), QUESTION), "");
}

#[test]
fn the_users_decision_stands_without_the_reply_to_it() {
    let decision = "Carts go in Postgres rather than Redis, because we have no Redis backups.";
    let home = indexed(|home| {
        _ = home.session().user(decision).claude("Understood, and I have fixed the typo too.")
    });
    assert_eq!(texts(&ask(&home.session(), "Why did we put carts in Postgres?")), [decision]);
}

#[test]
fn a_plan_comes_with_its_solution() {
    let plan = format!(
        "Implement the following plan:\n\n## Context\n\n{CAUSE}\n\n|a|\n|-|\n\n## Fix\n\nRun cron at noon."
    );
    let home = indexed(|home| _ = home.session().user(&plan).claude("Done."));
    let notes = ask(&home.session(), QUESTION);
    assert_eq!(texts(&notes), [format!("{CAUSE} Fix: Run cron at noon.")]);
    assert!(notes.contains("- (an approved plan, "), "{notes}");
}

fn with_old_and_new(old: &str, new: &str) -> Home {
    indexed(|home| {
        let mut first = home.session();
        first.time = "2025-01-01T10:00:00Z".parse().ok();
        first.user(old);
        home.session().user(new);
    })
}

#[test]
fn the_later_design_comes_and_not_the_one_that_it_replaced() {
    for (old, new, question) in [
        (
            "The staging database listens on port 5433.",
            "Staging database port is now 6543.",
            "Which port does the staging database listen on?",
        ),
        (
            "We keep carts in Redis with a nightly sweep.",
            "We switched: carts live in Postgres, and the sweep is gone.",
            "What did we decide about the carts sweep?",
        ),
        (
            "Die Warenkörbe speichern wir in Redis.",
            "Die Warenkörbe speichern wir in Postgres.",
            "Wo speichern wir die Warenkörbe?",
        ),
    ] {
        assert_eq!(texts(&ask(&with_old_and_new(old, new).session(), question)), [new]);
    }
}

#[test]
fn later_words_that_change_nothing_do_not_hide_the_answer() {
    let home = with_old_and_new(CAUSE, "The invoice export is now a button in the header.");
    assert_eq!(texts(&ask(&home.session(), QUESTION)), [CAUSE]);
}

#[test]
fn a_change_in_other_words_replaces_the_earlier_state() {
    let new = "I migrated the job queue to Postgres and removed Redis.";
    let home = with_old_and_new("The job queue runs on Redis with BullMQ.", new);
    assert_eq!(texts(&ask(&home.session(), "Remind me what the job queue runs on")), [new]);
}

#[test]
fn what_the_user_turned_down_is_no_answer() {
    let real = "The real cause was a lock that cron held.";
    let home = indexed(|home| {
        let mut session = home.session();
        session
            .claude("The invoice export hangs because the timeout is too short.")
            .user("no, still there")
            .claude(real);
        let mut session = home.session();
        session
            .claude("One option is to shard the analytics database.")
            .user("No, too complex.")
            .claude("I left it as it is.");
    });
    assert_eq!(texts(&ask(&home.session(), "How did we fix the invoice export hang?")), [real]);
    assert_eq!(ask(&home.session(), "What did we decide about sharding the analytics database?"), "");
}

#[test]
fn a_message_that_claude_worked_on_is_answered_by_its_report_in_any_language() {
    let fix = "Die Schriftart war nicht eingebettet.";
    let home = indexed(|home| {
        let mut session = home.session();
        session.user("Im Druck der Lieferscheine fehlen die Umlaute.").claude("Ich schaue mir den Druck an.");
        session.edited("src/pdf.ts").claude(fix);
    });
    assert_eq!(texts(&ask(&home.session(), "Wie haben wir die Umlaute der Lieferscheine repariert?")), [fix]);
}
