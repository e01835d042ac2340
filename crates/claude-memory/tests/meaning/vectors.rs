//! When vectors are made, kept and deleted.

use memcore::settings::EmbeddingModel;
use testkit::{Home, Task, converted_models, wait_until};

use crate::{ABOUT_REFUND, OTHERS, REFUND, add_backlog, embed, home_with, stored_vectors, texts};

#[test]
fn the_worker_embeds_after_it_has_learnt_and_then_exits() {
    let home = Home::with_meaning();
    add_backlog(&home, 40);
    let hold = home.hold_calls(Task::Learn);
    let worker = home.keep_worker_away();
    let mut session = home.session();
    session.exchange(REFUND).end();
    drop(worker);
    home.session().start();
    wait_until("the model is called", || !home.calls(Task::Learn).is_empty());
    assert_eq!(stored_vectors(&home).len(), 0);
    drop(hold);
    home.settle();
    assert_eq!((stored_vectors(&home).len() >= 42, embed(&home)), (true, 0));
}

#[test]
fn vectors_follow_their_text_through_edits_and_merges() {
    let home = home_with(&[]);
    let mut session = home.session();
    session.claude(REFUND);
    home.write_memory_md("- Use pnpm for every install.\n");
    assert_eq!(embed(&home), 2);
    // Each round writes the session and the file again, and every few rounds the segments are merged.
    for round in 0..7 {
        session.claude(&format!("Step {round} of the plan is finished now."));
        home.write_memory_md(home.memory_md() + &format!("- Service {round} runs in its own container.\n"));
        assert_eq!(embed(&home), 2, "{round}");
    }
    assert_eq!(texts(&home, &[ABOUT_REFUND])[0], REFUND);
}

#[test]
fn what_is_forgotten_is_not_found_and_what_is_purged_leaves_no_vector() {
    let session = "00000004-0000-4000-8000-000000000000";
    let before = stored_vectors(&home_with(&[]));
    for (is_entry, is_purge) in [(true, false), (true, true), (false, false), (false, true)] {
        let home = home_with(if is_entry { &[] } else { &[REFUND] });
        if is_entry {
            home.cli(&["remember", REFUND]).ok();
        }
        assert_eq!(texts(&home, &[ABOUT_REFUND]), [REFUND]);
        let target =
            if is_entry { vec![home.id_of(REFUND)] } else { vec!["--session".into(), session.into()] };
        let options = if is_purge { &["forget", "--purge", "--yes"][..] } else { &["forget"] };
        home.run(home.command("claude-memory").args(options).args(target), b"").ok();
        if is_purge {
            let left = stored_vectors(&home);
            assert!(
                left.len() == OTHERS.len() && left.iter().all(|vector| before.contains(vector)),
                "{is_entry}"
            );
        }
        assert_eq!((texts(&home, &[ABOUT_REFUND]), embed(&home)), (vec![], 0), "{is_entry} {is_purge}");
    }
}

#[test]
fn an_opt_out_takes_the_vectors_along() {
    for setting in [["history.enabled", "false"], ["privacy.excluded_projects", "[\"~/shop\"]"]] {
        let home = home_with(&[REFUND]);
        home.cli(&[&["config", "set"][..], &setting].concat()).ok();
        embed(&home);
        assert_eq!(
            (stored_vectors(&home), texts(&home, &["--all", ABOUT_REFUND])),
            (vec![], vec![]),
            "{setting:?}"
        );
    }
}

#[test]
#[ignore = "downloads the multilingual model, which is 480 MB"]
fn another_model_gets_vectors_of_its_own() {
    let home = home_with(&[REFUND]);
    let german = "Wann bekommt die Kundschaft ihr Geld zurück?";
    assert_eq!(texts(&home, &[german]), [""; 0]);
    home.cli(&[
        "config",
        "set",
        "semantic.model",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ])
    .ok();
    assert!(home.cli(&["search", "parcel"]).stderr.contains("L12-v2 cannot be used (it is missing)"));
    home.cli(&[
        "setup",
        "--semantic",
        "--from",
        converted_models(EmbeddingModel::Multilingual).to_str().unwrap(),
    ])
    .ok();
    assert_eq!((embed(&home), stored_vectors(&home).len()), (4, 4));
    assert_eq!(texts(&home, &["--rerank", german]), [REFUND]);
}
