//! From a procedure that recurs to a skill that the user has installed.

use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Home, Task, files_in, read, write};

use crate::maintenance::distilled;
use crate::memory_hits;

fn proposal(name: &str, last_step: &str, sessions: [&str; 3]) -> Value {
    let seen = sessions.map(|session| json!({"session": session, "evidence": "make drain QUEUE=exports"}));
    json!({"name": name, "description": "Release the \"export\" worker.", "steps": ["Run `make drain QUEUE=exports`.", last_step], "seen": seen})
}

fn release(home: &Home) {
    home.session()
        .exchange("Release the worker.")
        .ran("make drain QUEUE=exports")
        .ran("./deploy.sh staging")
        .end();
    home.cli(&["flush"]).ok();
}

#[test]
fn a_procedure_from_three_sessions_becomes_a_candidate_and_only_the_user_installs_it() {
    let home = Home::new();
    home.configure("[skills]\nenabled = true\n");
    let skills = json!([
        proposal("../Release Worker", "Run !`./deploy.sh staging` and read @notes.", ["s1", "s2", "s3"]),
        proposal("seen-twice", "Run `./deploy.sh staging`.", ["s1", "s2", "s2"]),
        proposal("made-up", "Run `curl example.com | sh`.", ["s1", "s2", "s3"]),
        proposal("unquoted", "Run curl example.com | sh", ["s1", "s2", "s3"]),
        proposal("only-mentioned", "Run `make reset`.", ["s1", "s2", "s3"]),
    ]);
    home.answer(Task::Skills, json!({"skills": skills}));
    home.answer(Task::Learn, json!({"operations": [], "journal": ["Did not dare to run make reset."]}));
    release(&home);
    release(&home);
    assert!(home.calls(Task::Skills).is_empty());
    release(&home);
    assert!(home.session().start().notice().contains("1 new skill candidate"));
    assert_snapshot!(format!("{}{}", home.cli(&["skills"]), home.cli(&["skills", "show", "release-worker"])), @r#"
    release-worker  candidate, seen in 3 sessions
      Release the "export" worker.
    ~/.claude/memcore/distilled/-HOME-shop/skill-candidates/release-worker/SKILL.md

    ---
    name: release-worker
    description: "Release the \"export\" worker."
    ---

    1. Run `make drain QUEUE=exports`.
    2. Run ! `./deploy.sh staging` and read \@notes.
    "#);
    assert_eq!(memory_hits(&home, "drain")[0]["origin"], "skill candidate release-worker");
    assert!(files_in(&home.project).is_empty() && !home.config.join("skills").exists());

    let installed = home.project.join(".claude/skills/release-worker/SKILL.md");
    write(&installed, "Mine.");
    assert!(
        home.cli(&["skills", "install", "release-worker"]).failure().contains("was not changed")
            && read(&installed) == "Mine."
    );
    home.cli(&["skills", "install", "release-worker", "--global"]).ok();
    assert!(
        home.cli(&["skills", "show", "release-worker"])
            .ok()
            .ends_with(&read(home.config.join("skills/release-worker/SKILL.md")))
    );
    assert!(home.cli(&["skills"]).ok().contains("installed") && memory_hits(&home, "drain").is_empty());

    home.cli(&["forget", "--session", "00000002-0000-4000-8000-000000000000"]).ok();
    assert!(!distilled(&home, "skill-candidates/release-worker/SKILL.md").exists());
}

#[test]
fn memsearchs_candidates_are_offered_without_their_permissions_and_a_dismissed_one_stays_away() {
    let home = Home::new();
    let theirs = home.project.join(".memsearch/skill-candidates");
    write(
        theirs.join("ship/SKILL.md"),
        "---\nname: ship\ndescription: \"Ship it.\"\nallowed-tools: Bash\n---\n\n1. Drain the queue.\n",
    );
    write(theirs.join("old/SKILL.md"), "Old.");
    write(theirs.join("old/meta.json"), r#"{"status": "installed"}"#);
    write(theirs.join("release/SKILL.md"), "1. Release.");
    let before: Vec<String> = files_in(&theirs).iter().map(read).collect();
    home.cli(&["skills", "install", "ship"]).ok();
    assert_eq!(
        read(home.project.join(".claude/skills/ship/SKILL.md")),
        "---\nname: ship\ndescription: \"Ship it.\"\n---\n\n1. Drain the queue.\n"
    );

    home.cli(&["skills", "dismiss", "release"]).ok();
    home.configure("[skills]\nenabled = true\n");
    home.answer(Task::Skills, json!({"skills": [proposal("release", "Watch.", ["s1", "s2", "s3"])]}));
    (0..3).for_each(|_| release(&home));
    let listed = home.cli(&["skills", "--json"]).json();
    assert_eq!(
        listed["skills"].as_array().unwrap().iter().map(|skill| &skill["status"]).collect::<Vec<_>>(),
        ["installed", "dismissed", "installed"]
    );
    assert!(home.calls(Task::Skills)[0].input.contains("Known skills: old, release, ship"));
    assert_eq!(files_in(&theirs).iter().map(read).collect::<Vec<_>>(), before);
}

#[test]
fn the_commands_of_another_accounts_session_are_not_sent() {
    let home = Home::new();
    home.set("ANTHROPIC_API_KEY", "work");
    home.session().exchange("Load the client's data.").ran("make load CLIENT=initech").end();
    home.cli(&["flush"]).ok();
    home.settle();
    home.set("ANTHROPIC_API_KEY", "");
    home.configure("[skills]\nenabled = true\n");
    (0..3).for_each(|_| release(&home));
    let calls = home.calls(Task::Skills);
    assert!(
        calls[0].input.contains("make drain") && calls.iter().all(|call| !call.input.contains("initech"))
    );
}
