//! Where a session's title comes from, and that it goes with the rest of the session's text.

use std::path::PathBuf;

use rusqlite::Connection;
use serde_json::json;
use testkit::{Home, Session, Task};

use crate::listed;

fn titled<'a, 'b>(session: &'a mut Session<'b>, title: &str) -> &'a mut Session<'b> {
    session.append(format!("{}\n", json!({"type": "ai-title", "aiTitle": title})))
}

fn titles(home: &Home) -> Vec<String> {
    listed(home, "title", &[])
}

#[test]
fn each_better_title_replaces_the_one_before() {
    let home = Home::new();
    let mut session = home.session();
    session.user("<command-name>/clear</command-name>").user("continue").user("the cart is slow");
    assert_eq!(titles(&home), ["the cart is slow"]);
    session.tool("ExitPlanMode", json!({"plan": "# Plan: Cache prices\n\nFirst…"}), Ok("approved"));
    assert_eq!(titles(&home), ["Cache prices"]);
    titled(&mut session, "Speed up\nthe cart with DB_PASSWORD=swordfish");
    assert_eq!(titles(&home), ["Speed up the cart with DB_PASSWORD=[redacted]"]);
    for name in ["cart", "basket", "cart"] {
        session.append(format!("{}\n", json!({"type": "custom-title", "customTitle": name})));
        titled(&mut session, "A later title");
        assert_eq!(titles(&home), [name]);
    }
}

#[test]
fn a_slash_command_is_a_request_and_a_skill_that_claude_chose_is_not() {
    let home = Home::new();
    home.session()
        .user("<command-message>review</command-message><command-name>/review</command-name>")
        .user("1");
    home.session().user("go on").tool("Skill", json!({"skill": "commit"}), Ok("")).user("add refunds");
    home.session().claude("The build is green.");
    assert_eq!(titles(&home), ["The build is green.", "add refunds", "/review"]);
}

#[test]
fn an_older_clients_summary_names_only_the_session_that_it_is_about() {
    let home = Home::new();
    let [mut first, mut second] = [home.session(), home.session()];
    let summary = json!({"type": "summary", "summary": "Cart speed", "leafUuid": first.user("the cart is slow").last_record});
    first.append(format!("{summary}\n"));
    second.append(format!("{summary}\n")).user("add refunds");
    assert_eq!(titles(&home), ["add refunds", "Cart speed"]);
}

#[test]
fn a_title_is_no_message() {
    let home = Home::new();
    let mut session = home.session();
    titled(&mut session, "Quokka work").exchange("The cart is slow.");
    titled(&mut session, "Quokka work").end();
    home.cli(&["flush"]).ok();
    assert_eq!(titles(&home), ["Quokka work"]);
    assert!(!home.calls(Task::Learn)[0].input.contains("Quokka") && !session.recharged().contains("Quokka"));
    assert_eq!(home.cli(&["expand", "t1", "--json"]).json()["turns"].as_array().unwrap().len(), 2);
}

#[test]
fn a_title_is_erased_with_its_session_and_stays_out_when_the_client_repeats_it() {
    let ways: [fn(&Home, &mut Session); 4] = [
        |home, session| _ = home.cli(&["forget", "--session", &session.id, "--purge", "--yes"]).ok(),
        |home, _| _ = home.cli(&["forget", "--everything", "--purge", "--yes"]).ok(),
        |_, session| _ = session.user("SKIP_MEMORY_EXTRACTION"),
        |home, _| home.configure("[history]\nenabled = false\n"),
    ];
    for (way, erase) in ways.into_iter().enumerate() {
        let home = Home::new();
        let mut session = home.session();
        titled(session.user("The merger is final."), "Merger with quokka");
        assert_eq!(titles(&home), ["Merger with quokka"]);
        erase(&home, &mut session);
        titled(&mut session, "Merger with quokka");
        home.cli(&["index"]).ok();
        assert_eq!((titles(&home), home.files_holding("quokka")), (vec![], Vec::<PathBuf>::new()), "{way}");
    }
}

#[test]
fn a_session_that_was_stored_without_its_title_gets_it_and_keeps_its_authors() {
    let home = Home::new();
    let [mut kept, mut gone] = [home.session(), home.session()];
    titled(kept.user("the cart is slow"), "Speed up the cart");
    titled(gone.user("add refunds"), "Partial refunds");
    home.cli(&["index"]).ok();
    std::fs::remove_file(&gone.transcript).unwrap();
    let as_upgraded = "DELETE FROM turns WHERE kind = 'title'; UPDATE turns SET author = 'relayed';
        INSERT INTO rereads (session, titles_only) SELECT id, 1 FROM sessions";
    Connection::open(home.config.join("memcore/state.db")).unwrap().execute_batch(as_upgraded).unwrap();
    assert_eq!(titles(&home), ["add refunds", "Speed up the cart"]);
    assert_eq!(crate::hits(&home, &["refunds"])[0]["author"], "relayed");
}

#[test]
fn the_clients_title_is_searched_but_not_kept_beside_private_or_purged_text() {
    let home = Home::new();
    titled(home.session().user("Fix the payroll <private>for Quokka</private>"), "Payroll for Quokka");
    assert_eq!(titles(&home), ["Fix the payroll [private]"]);

    let (home, secret) = (Home::new(), "The supplier in Lyon is being dropped for fraud.");
    let mut session = home.session();
    titled(session.user("Update the contacts page").user(secret), "Quokka fraud");
    assert_eq!(crate::texts(&home, &["quokka"]), ["Quokka fraud"]);
    home.cli(&["remember", secret]).ok();
    home.cli(&["forget", "--purge", "--yes", &home.id_of("Lyon")]).ok();
    titled(&mut session, "Quokka fraud, renamed");
    home.cli(&["index"]).ok();
    assert_eq!(titles(&home), ["Update the contacts page"]);
    assert_eq!(home.files_holding("quokka"), Vec::<PathBuf>::new());
}

#[test]
fn the_short_id_of_a_titled_session_opens_the_session_and_not_its_title() {
    let home = Home::new();
    let mut session = home.session();
    titled(session.user("The cart is slow.").claude("Prices are cached now."), "Speed up the cart");
    let expanded = |id: &str| home.cli(&["expand", id]).ok();
    assert!(expanded(&session.id[..8]).contains("Prices are cached now."));
    assert_eq!(expanded(&session.id[..8]), expanded(&session.id));
}
