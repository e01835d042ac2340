//! What is searched, and for whom.

use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, Task, fixture, read, write};

use crate::{hits, texts};

#[test]
fn every_kind_of_file_is_searched_and_an_entry_is_one_hit_with_its_topic_and_decision() {
    let home = Home::new();
    home.write_memory_md("- [Exports](exports.md) — walrus notes\n- Keep the walrus in Postgres.\n");
    write(home.memory.join("exports.md"), "---\nname: exports\n---\nThe walrus job runs nightly.\n");
    write(home.memory.join("orphan.md"), "---\ndescription: Walrus care\n---\nFeed it.\n");
    write(
        home.memory.join("DECISIONS.md"),
        "# Log\n## 2026-01-01: Storage\n- **Choice:** Walrus in Redis.\n\
        ## 2026-02-01: Keep the walrus in Postgres\n- **Choice:** Keep the walrus in Postgres.\n- **Replaces:** Walrus in Redis.\n",
    );
    write(home.memory.join("ARCHIVE.md"), "\n## Archived 2026-01-02 03:04:05\n\n- An old walrus.\n");
    write(home.global_path(), "- Spell walrus with one l.\n");
    write(
        home.project.join(".memsearch/memory/2026-01-13.md"),
        "### 10:00\n- Fed the walrus.\n### 11:00\n- Memory summary unavailable: walrus\n",
    );
    home.answer(Task::Learn, json!({"operations": [], "journal": ["Washed the walrus."]}));
    home.answer(Task::Notes, json!({"goal": "Tame the walrus."}));
    home.session().exchange("Where is the walrus?").ran("make walrus").edited("walrus.rs").pre_compact();
    home.cli(&["flush"]).ok();

    let line = |hit: &serde_json::Value| home.shorten(&format!("{} {}", hit["kind"], hit["text"]));
    let found = hits(&home, &["walrus", "--limit", "20"]);
    assert_eq!(found[0]["kind"], "memory");
    let mut lines: Vec<String> = found.iter().map(line).collect();
    lines.sort();
    assert_snapshot!(lines.join("\n"), @r#"
    "archive" "An old walrus."
    "archive" "Storage: Walrus in Redis."
    "command" "edited ~/shop/walrus.rs"
    "command" "make walrus"
    "journal" "Fed the walrus."
    "journal" "Washed the walrus."
    "memory" "Keep the walrus in Postgres.\n\nReplaces: Walrus in Redis."
    "memory" "Spell walrus with one l."
    "memory" "Walrus care\n\nFeed it."
    "memory" "[Exports](exports.md) — walrus notes\n\nThe walrus job runs nightly."
    "message" "Where is the walrus?"
    "session" "Tame the walrus."
    "#);
    assert_eq!(texts(&home, &["walrus", "--kind", "session"]), ["Tame the walrus."]);
    for hit in found {
        let expanded = home.cli(&["expand", "--json", hit["id"].as_str().unwrap()]).json();
        assert!(
            expanded["turns"].as_array().unwrap().iter().any(|turn| turn["text"] == hit["text"]),
            "{hit}"
        );
    }
    assert_eq!(hits(&home, &["nightly"])[0]["id"], home.id_of("Exports"));
}

#[test]
fn a_project_has_its_worktrees_and_all_has_every_project() {
    let home = Home::new();
    home.git(&["init", "-q"]);
    home.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    home.git(&["worktree", "add", "-q", "../feature"]);
    for folder in ["shop/src", "feature", "shop-two"] {
        home.session_in(home.root.join(folder)).user(&format!("A walrus in {folder}"));
    }
    write(home.config.join("projects/-long-gone/memory/MEMORY.md"), "- A walrus in a deleted project\n");
    assert_eq!(texts(&home, &["walrus"]).len(), 2);
    assert_eq!(texts(&home, &["walrus", "--all"]).len(), 4);
    assert_eq!(texts(&home, &["walrus"]).len(), 2);
}

#[test]
fn a_transcript_belongs_to_the_folder_that_it_is_in_and_a_fork_counts_once() {
    let home = Home::new();
    home.session().append(read(fixture("transcripts/interactive.jsonl")));
    assert!(!texts(&home, &["postgres"]).is_empty());

    let mut session = home.session();
    session.user("A walrus.");
    testkit::wait_for_later_file_time();
    home.session().append(read(&session.transcript)).user("More.");
    let [hit] = &hits(&home, &["walrus"])[..] else { panic!() };
    assert_eq!(hit["session_id"], session.id);
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_rest_is_searched() {
    let home = Home::new();
    home.write_memory_md("- A walrus.\n");
    write(home.memory.join("old.md"), b"caf\xe9");
    let output = home.cli(&["search", "walrus"]);
    assert!(output.ok().contains("A walrus.") && output.stderr.contains("old.md is not UTF-8"));
}

#[test]
fn a_search_does_not_find_itself_and_a_short_session_id_will_do() {
    let home = Home::new();
    let mut session = home.session();
    session.exchange("Go on.").ran("\"/a home/bin/claude-memory\" search quokka").ran("make quokka");
    let hits = home.cli(&["search", "quokka", "--json"]).json()["hits"].clone();
    assert_eq!((&hits[0]["text"], hits.get(1)), (&"make quokka".into(), None));
    assert!(home.cli(&["forget", "--session", "ffffffff"]).failure().contains("no known session"));
    assert!(home.cli(&["forget", "--session", &session.id[..8]]).ok().contains(&session.id));
}
