//! Texts with the same words that say different things, and the keys that version 0.1.0 gave them.

use memcore::text::{fingerprint, normalise};
use serde_json::json;
use testkit::{Home, Task, read, write};

use crate::support::{add, home_with, learn};

const SAFE: &str = "Delete merged branches with git branch -d";
const FORCED: &str = "Delete merged branches with git branch -D";
const PNPM: &str = "For the storefront packages use pnpm, not npm";
const NPM: &str = "For the storefront packages use npm, not pnpm";

fn released_key(text: &str) -> String {
    fingerprint(normalise(text))
}

/// Stores every key of this entry as version 0.1.0 did, and returns the id that it had then.
fn store_as_released(home: &Home, text: &str) -> String {
    let database = rusqlite::Connection::open(home.config.join("memcore/state.db")).unwrap();
    let keys = [memcore::memory::entry_key(text), released_key(text)];
    database.execute("UPDATE entries SET key = ?2 WHERE key = ?1", keys.clone()).unwrap();
    database.execute("UPDATE changes SET effects = replace(effects, ?1, ?2)", keys).unwrap();
    memcore::memory::Scope::Project.id(&released_key(text))
}

#[test]
fn a_flag_in_another_case_is_another_entry_for_remember_clean_up_and_forget() {
    let home = Home::new();
    for text in [SAFE, FORCED, "delete MERGED branches with git branch -D."] {
        home.cli(&["remember", text]).ok();
    }
    home.cli(&["gc"]).ok();
    assert_eq!((home.memory_md().matches(" -d").count(), home.memory_md().matches(" -D").count()), (1, 1));
    home.cli(&["forget", &home.id_of(SAFE)]).ok();
    assert!(home.memory_md().contains(FORCED) && !home.memory_md().contains(SAFE), "{}", home.memory_md());
}

#[test]
fn a_model_can_correct_the_case_of_a_flag() {
    let home = home_with(format!("- {SAFE}\n"));
    let correction = json!([{"op": "supersede", "entry": "e1", "text": FORCED, "evidence": FORCED}]);
    home.answer_operations(Task::Learn, correction);
    home.hold_session(FORCED);
    assert_eq!(home.memory_md(), format!("- {FORCED}\n"));
}

#[test]
fn a_forgotten_entry_does_not_keep_its_opposite_out() {
    let home = home_with(format!("- {PNPM}\n"));
    let (away, mut session) = (home.keep_worker_away(), home.session());
    session.exchange(NPM).end();
    home.cli(&["forget", &home.id_of(PNPM)]).ok();
    home.answer_operations(Task::Learn, json!([add(NPM, NPM)]));
    drop(away);
    home.cli(&["flush"]).ok();
    assert!(home.memory_md().contains(NPM), "{}", home.memory_md());
}

#[test]
fn the_brief_and_recall_show_what_contradicts_a_loaded_entry() {
    for (loaded, other, prompt) in
        [(PNPM, NPM, "Which storefront packages tool?"), (SAFE, FORCED, "How do we delete merged branches?")]
    {
        let home = home_with(format!("- {loaded}\n"));
        write(home.memory.join("correction.md"), other);
        home.cli(&["index"]).ok();
        let recalled = home.session().hook("prompt-recall", "UserPromptSubmit", json!({"prompt": prompt}));
        assert!(recalled.context().contains(other), "{recalled}");
        assert!(home.session().start().context().contains(other));
    }
}

#[test]
fn an_import_neither_takes_one_spelling_for_the_other_nor_forgets_it() {
    let (there, here) = (Home::new(), home_with(format!("- {FORCED}\n")));
    let path = here.root.join("export.json");
    let import = || {
        write(&path, there.cli(&["export"]).ok());
        here.cli(&["import", path.to_str().unwrap()]).ok();
    };
    there.cli(&["remember", SAFE]).ok();
    import();
    assert!(here.memory_md().contains(SAFE) && here.memory_md().contains(FORCED), "{}", here.memory_md());
    there.cli(&["forget", &there.id_of(SAFE)]).ok();
    import();
    assert!(!here.memory_md().contains(SAFE) && here.memory_md().contains(FORCED), "{}", here.memory_md());
}

#[test]
fn a_released_key_keeps_its_id_its_source_and_its_undo() {
    let home = Home::new();
    learn(&home, FORCED, FORCED);
    let id = store_as_released(&home, FORCED);
    let history = home.cli(&["history"]).ok();
    assert!(home.cli(&["why", &id, "--json"]).json()["origin"]["evidence"] == FORCED);
    assert!(home.cli(&["expand", &id]).ok().contains(FORCED));
    assert_eq!(home.cli(&["history"]).ok(), history);

    // The other spelling now takes the key that this one was stored under.
    home.cli(&["remember", SAFE]).ok();
    assert!(home.cli(&["why", &home.id_of(FORCED), "--json"]).json()["origin"]["evidence"] == FORCED);
    home.cli(&["undo"]).ok();
    home.cli(&["undo"]).ok();
    assert!(!home.memory_md().contains("git branch"), "{}", home.memory_md());
}

#[test]
fn a_released_tombstone_still_works_in_an_export() {
    let (there, here) = (Home::new(), home_with(format!("- {FORCED}\n")));
    here.cli(&["show"]).ok();
    there.cli(&["remember", FORCED]).ok();
    there.cli(&["forget", &there.id_of(FORCED)]).ok();
    let mut export = there.cli(&["export"]).json();
    export.as_object_mut().unwrap().remove("whole_keys");
    export["projects"][0]["entries"][0]["key"] = released_key(FORCED).into();
    write(here.project.join("export.json"), export.to_string());
    here.cli(&["import", "export.json"]).ok();
    assert!(!here.memory_md().contains(FORCED) && read(here.memory.join("ARCHIVE.md")).contains(FORCED));
}
