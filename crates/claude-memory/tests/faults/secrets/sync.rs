//! Git keeps whatever was once pushed, so a secret must be in no object at all.

use serde_json::json;
use testkit::{Home, Remote, Task, read, write};

use super::planted::{
    PASSWORD, REDACTED, assert_has_no_secret, assert_is_only_in, assert_is_redacted, leaky,
};
use crate::support::{data, rule_file};

/// Plants secrets in all that is synced. Returns the words that stand before them.
fn plant(home: &Home) -> Vec<&'static str> {
    home.write_memory_md(format!(
        "## {}\n- {}\n- {}\n",
        leaky("A heading with"),
        leaky("An entry typed with"),
        leaky("One that is reworded has")
    ));
    write(home.global_path(), format!("- {}\n", leaky("A global entry with")));
    write(
        home.memory.join("topic.md"),
        format!("---\ndescription: {}\n---\n{}\n", leaky("Front matter with"), leaky("A topic with")),
    );
    write(home.memory.join(format!("{PASSWORD}.md")), "Only its name has a secret.\n");
    write(home.memory.join("ARCHIVE.md"), format!("- {}\n", leaky("Archived long ago with")));
    write(home.root.join("notes.md"), leaky("An import with"));
    home.cli(&["import", "../notes.md"]).ok();
    home.cli(&["remember", &leaky("Remembered with"), "--tag", PASSWORD, "--before", "deploy"]).ok();
    let by_hand = format!("{} --before 'make {PASSWORD}'\n", home.id_of("An entry typed"));
    write(rule_file(home), read(rule_file(home)) + &by_hand);

    let said = leaky("We go with Postgres and");
    let add = json!({"op": "add", "kind": "decision", "text": said, "why": leaky("A reason with"), "evidence": "We go with Postgres"});
    home.answer_operations(Task::Learn, json!([add]));
    let mut session = home.session();
    session
        .exchange(&said)
        .user(&leaky("A reason with"))
        .claude(&leaky("A reply with"))
        .ran(&leaky("echo"))
        .failed("deploy", &leaky("error:"));
    session.edited(&format!("a file {PASSWORD}")).tool(
        "mcp__db__query",
        json!({"sql": leaky("A query with")}),
        Ok(""),
    );
    session.record(json!({"type": "custom-title", "customTitle": leaky("A title with")})).end();
    home.settle();
    assert_is_redacted(
        &read(home.memory.join("DECISIONS.md")),
        &["We go with Postgres and", "A reason with"],
    );
    vec![
        "A heading with",
        "An entry typed with",
        "One that is reworded has",
        "A global entry with",
        "Front matter with",
        "A topic with",
        "Archived long ago with",
        "An import with",
        "Remembered with",
        "--before 'make",
        "We go with Postgres and",
        "A reason with",
        "A reply with",
        "echo",
        "error:",
        "a file",
        "A query with",
        "A title with",
    ]
}

#[test]
fn no_secret_reaches_a_commit_an_object_or_the_other_machine() {
    let remote = Remote::new();
    let [laptop, desktop] = [(); 2].map(|()| remote.machine("history = true\n"));
    let planted = plant(&laptop);
    let sync = || {
        for home in [&laptop, &desktop] {
            let synced = home.cli(&["sync"]);
            assert_has_no_secret(&(synced.ok() + &synced.stderr));
            assert_has_no_secret(&home.git_objects(data(home, "sync")));
        }
    };
    sync();
    // What leaves memory is sent from its record, and not from the files.
    laptop.write_memory_md(laptop.memory_md().replace("is reworded has", "is reworded now has"));
    laptop.answer_operations(
        Task::CleanUp,
        json!([{"op": "archive", "entry": "e1", "reason": leaky("Fixed with")}]),
    );
    laptop.cli(&["gc"]).ok();
    assert!(!laptop.memory_md().contains("An entry typed"));
    laptop.cli(&["forget", &laptop.id_of("A global entry")]).ok();
    sync();
    laptop.cli(&["undo"]).ok();
    write(laptop.memory.join("topic.md"), leaky("A new topic with"));
    sync();

    assert!(remote.commits() >= 3);
    assert!(laptop.cli(&["sync"]).stderr.contains("DB_PASSWORD=[redacted].md looks like a secret"));
    let objects = laptop.git_objects(remote.url());
    assert_is_redacted(
        &objects,
        &[&planted[..], &["reworded now has", "Fixed with", "A new topic with"]].concat(),
    );
    assert_is_redacted(&desktop.memory_md(), &["Remembered with", "reworded now has"]);
    assert_is_only_in(&desktop, &[]);
}

#[test]
fn a_secret_that_another_program_has_pushed_is_neither_stored_nor_sent_on() {
    let remote = Remote::new();
    let [laptop, desktop] = [(); 2].map(|()| remote.machine("history = true\n"));
    let planted = plant(&laptop);
    laptop.cli(&["sync"]).ok();
    remote.edit(".json", |file| {
        *file = serde_json::from_str(&file.to_string().replace(REDACTED, PASSWORD)).unwrap()
    });
    assert!(remote.latest().matches(PASSWORD).count() >= planted.len());

    let synced = desktop.cli(&["sync", "--json"]);
    assert_is_redacted(&(synced.ok() + &synced.stderr), &["Remembered with"]);
    assert_is_redacted(&desktop.cli(&["search", "reply", "--json"]).ok(), &["A reply with"]);
    assert_is_only_in(&desktop, &[]);
    assert_is_redacted(&remote.git(&["show", "memcore"]), &["Remembered with", "A topic with"]);
}
