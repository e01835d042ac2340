//! Other tools' memories and plain Markdown.

use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, files_in, read, write};

use crate::{SECRET, memory_hits, recalled};

fn service_export(home: &Home) {
    let memories = json!([
        {"content": "Decided to queue invoice exports in Postgres.", "tags": ["shop"], "memory_type": "decision", "created_at": 1768385760.25},
        {"content": format!("The blog deploys with {SECRET}."), "tags": "blog,ops", "memory_type": null, "created_at": 1768385760250_u64},
        {"content": "A deleted thought.", "deleted_at": 1768385761.0},
        {"content": "Refunds need two approvals.", "embedding": [0.1]},
    ]);
    write(home.project.join("theirs.json"), json!({"export_metadata": {}, "memories": memories}).to_string());
}

#[test]
fn an_mcp_memory_service_export_keeps_its_dates_and_comes_in_once() {
    let home = Home::new();
    service_export(&home);
    let runs = [
        &["import", "theirs.json", "--tag", "Shop"][..],
        &["import", "theirs.json"],
        &["import", "theirs.json"],
    ];
    assert_snapshot!(runs.map(|arguments| home.cli(arguments).to_string()).concat(), @"
    ~/shop
      added     1 imported memory from theirs.json
    `claude-memory undo` reverses this.
    --- stderr
    claude-memory: left out 3 memories as deleted, empty or without the tag.
    ~/shop
      added     2 imported memories from theirs.json
    1 item here already. `claude-memory undo` reverses this.
    --- stderr
    claude-memory: left out 1 memory as deleted, empty or without the tag.
    3 items here already. Nothing changed.
    --- stderr
    claude-memory: left out 1 memory as deleted, empty or without the tag.
    ");
    for query in ["invoice", "blog"] {
        let hit = memory_hits(&home, query).remove(0);
        assert_eq!(
            (&hit["timestamp"], &hit["origin"]),
            (&json!("2026-01-14T10:16:00Z"), &json!("mcp-memory-service"))
        );
    }
    assert_eq!(memory_hits(&home, "refunds")[0]["undated"], true);
    assert!(
        home.files_holding(SECRET) == [home.project.join("theirs.json")] && !home.memory_md_path().exists()
    );
    assert!(home.cli(&["brief"]).ok().contains("mcp-memory-service) Decided to queue"));

    let other = Home::new();
    write(other.project.join("export.json"), home.cli(&["export"]).ok());
    other.cli(&["import", "export.json"]).ok();
    assert_eq!(memory_hits(&other, "invoice")[0]["timestamp"], "2026-01-14T10:16:00Z");

    home.cli(&["forget", "--everything"]).ok();
    assert!(memory_hits(&home, "invoice").is_empty());
    home.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    assert_eq!(home.files_holding("two approvals"), [home.project.join("theirs.json")]);
}

#[test]
fn a_folder_of_markdown_is_ranked_by_section_and_a_changed_file_replaces_its_old_text() {
    let home = Home::new();
    let long = format!(
        "# Runbook\n\n## Backups\n\n{}\n\n## Failover\n\nPromote the replica with pg_ctl before repointing pgbouncer.\n",
        "Snapshots are kept. ".repeat(110)
    );
    for (name, text) in [
        ("runbook.md", long.as_str()),
        ("adr/1.MD", "Carts expire after 7 days."),
        (".git/x.md", "Hidden."),
        ("a.txt", "Plain."),
    ] {
        write(home.project.join("docs").join(name), text);
    }
    home.cli(&["index"]).ok();
    assert!(home.cli(&["import", "docs"]).ok().contains("2 imported memories"));
    let note = recalled(&home, "How do I promote the replica and repoint pgbouncer?");
    assert!(note.contains("(imported runbook.md, today") && !note.contains("Snapshots"), "{note}");
    assert!(home.cli(&["import", "docs"]).ok().contains("Nothing changed"));

    let section = memory_hits(&home, "pgbouncer")[0]["id"].as_str().unwrap().to_owned();
    assert!(home.cli(&["forget", &section]).ok().contains("runbook.md, with all its other sections"));

    write(home.project.join("docs/adr/1.MD"), "Carts expire after 30 days.");
    home.cli(&["import", "docs/adr/1.MD"]).ok();
    assert_eq!(
        memory_hits(&home, "carts").iter().map(|hit| &hit["text"]).collect::<Vec<_>>(),
        ["Carts expire after 30 days."]
    );
    home.cli(&["undo"]).ok();
    assert_eq!(memory_hits(&home, "carts")[0]["text"], "Carts expire after 7 days.");
}

#[test]
fn markdown_gives_the_same_however_it_was_saved_or_the_folder_is_refused_whole() {
    let text = "---\ntype: decision\n---\n\n# Café\n\n- Carts expire.\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let forms = [
        text.as_bytes().to_vec(),
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let stored = forms.map(|bytes| {
        let home = Home::new();
        write(home.project.join("a.md"), bytes);
        testkit::set_modified(&home.project.join("a.md"), std::time::UNIX_EPOCH);
        home.cli(&["import", "a.md"]).ok();
        read(files_in(&home.config.join("memcore/imported")).remove(0))
    });
    assert!(
        stored[0].contains("type: \"decision\"") && stored.iter().all(|other| *other == stored[0]),
        "{stored:?}"
    );

    let home = Home::new();
    write(home.project.join("a.md"), text);
    write(home.project.join("b.md"), b"Fine.\ncaf\xe9\n");
    assert!(home.cli(&["import", "."]).failure().contains("b.md is not UTF-8 (see line 2)"));
    assert!(!home.config.join("memcore/imported").exists());
}
