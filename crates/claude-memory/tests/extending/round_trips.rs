//! Exports that go back and forth between two machines.

use serde_json::json;
use testkit::{Home, files_in, read, write};

use crate::exporting::{carry, export};
use crate::{DAY, SECRET, memory_hits, remember};

const RUNBOOK: &str = "# Shop\n\n## Deploys\n### Staging\nFirst run:\n\n```sh\nmake drain\n```\n\nThen run:\n\n```sh\nmake up\n```\n\n- Check the logs.\n\n### Production\n- Check the logs.\n";

fn topics(home: &Home) -> Vec<String> {
    let is_topic = |path: &std::path::PathBuf| !path.ends_with("MEMORY.md") && !path.ends_with("ARCHIVE.md");
    files_in(&home.memory).into_iter().filter(is_topic).map(read).collect()
}

#[test]
fn an_empty_memory_becomes_a_copy_and_any_other_keeps_the_order() {
    let old = Home::new();
    let empty = Home::new();
    let other = Home::new();
    old.write_memory_md(RUNBOOK);
    carry(&old, &empty);
    assert_eq!(empty.memory_md(), RUNBOOK);
    empty.write_memory_md(format!("{RUNBOOK}- Added later.\n"));
    empty.cli(&["undo"]).ok();
    assert!(
        empty.memory_md().contains("Added later.") && !empty.memory_md().contains("make"),
        "{}",
        empty.memory_md()
    );

    other.write_memory_md("## Mine\n- Alone.\n");
    carry(&old, &other);
    let places =
        ["Alone", "First", "drain", "Then", "make up", "Check"].map(|word| other.memory_md().find(word));
    assert!(places.is_sorted() && places[0].is_some(), "{}", other.memory_md());
}

#[test]
fn files_that_share_a_name_do_not_multiply() {
    let (one, other) = (Home::new(), Home::new());
    write(one.memory.join("notes.md"), "Locks.\n");
    write(other.memory.join("notes.md"), "Doors.\n");
    for round in 0..3 {
        write(one.memory.join("notes.md"), format!("Locks, version {round}.\n"));
        carry(&one, &other);
        carry(&other, &one);
    }
    for home in [&one, &other] {
        let mut texts = topics(home);
        texts.sort();
        assert_eq!(texts, ["Doors.\n", "Locks, version 2.\n"]);
    }
}

#[test]
fn a_correction_travels_and_an_old_or_deleted_text_does_not_return() {
    let (one, other) = (Home::new(), Home::new());
    let own = one.memory.join("ports.md");
    let theirs = other.memory.join("ports.md");
    one.write_memory_md("- [Ports](ports.md) — where things listen\n");
    write(&own, "Staging is on 8443.\n\nRedis is on 6379.\n");
    carry(&one, &other);
    write(&own, "Staging is on 9443.\n");
    assert!(carry(&other, &one).contains("Nothing changed"));
    carry(&one, &other);
    assert_eq!([read(&own), read(&theirs)], ["Staging is on 9443.\n"; 2]);
    assert!(other.files_holding("6379").iter().any(|path| path.ends_with("replaced/ports.md")));

    write(&own, read(&own) + "\nMine.\n");
    write(&theirs, read(&theirs) + "\nTheirs.\n");
    carry(&one, &other);
    carry(&other, &one);
    let merged = "Staging is on 9443.\n\nTheirs.\n\n## From an import\n\nMine.\n";
    assert_eq!([read(&own), read(&theirs)], [merged; 2]);

    std::fs::remove_file(&own).unwrap();
    assert!(carry(&other, &one).contains("--restore") && !own.exists());
    one.cli(&["import", &export(&other, &[]), "--restore"]).ok();
    assert_eq!(read(&own), merged);
}

#[test]
fn nothing_of_a_purged_project_returns_from_the_other_machine() {
    let (one, other) = (Home::new(), Home::new());
    remember(&one, "Quokkas need approval.");
    write(one.memory.join("quokka.md"), "The quokka ledger.\n");
    write(one.project.join("adr.md"), "Quokka carts expire.");
    one.cli(&["import", "adr.md"]).ok();
    carry(&one, &other);
    assert_eq!(memory_hits(&other, "quokka").len(), 3);
    one.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    carry(&other, &one);
    assert_eq!(json!(memory_hits(&one, "quokka")), json!([]));
}

#[test]
fn the_archive_keeps_its_dates_and_an_overfull_memory_is_named() {
    let (old, new) = (Home::new(), Home::new());
    let archive = "\n## Archived 2025-03-01 10:00:00\n\n### Key Facts\n- Old one.\n\n- Old two.\n";
    write(old.memory.join("ARCHIVE.md"), archive);
    old.shift_clock(-DAY);
    old.write_memory_md((0..150).map(|number| format!("- Theirs {number}.\n")).collect::<String>());
    let own: String = (0..100).map(|number| format!("- Mine {number}.\n")).collect();
    new.write_memory_md(&own);
    assert!(carry(&old, &new).contains("50 entries past what Claude Code loads"));
    assert!(new.memory_md().starts_with(&own));
    assert_eq!(read(new.memory.join("ARCHIVE.md")), archive);
}

#[test]
fn a_new_link_a_copy_and_a_bare_description_each_arrive_as_themselves() {
    let (one, other) = (Home::new(), Home::new());
    one.write_memory_md("- [Staging](staging.md) — how to deploy\n");
    write(one.memory.join("staging.md"), "make staging\n");
    write(one.memory.join("db.md"), "---\ndescription: Postgres\n---\n");
    carry(&one, &other);
    write(one.memory.join("prod.md"), "make staging\n");
    export(&one, &[]);
    write(one.memory.join("prod.md"), "make prod\n");
    write(one.memory.join("mail.md"), "---\ndescription: Postmark\n---\n");
    write(one.memory.join(format!("{SECRET}.md")), "A key.\n");
    assert!(!read(export(&one, &[])).contains(SECRET));
    std::fs::remove_file(one.memory.join(format!("{SECRET}.md"))).unwrap();
    one.write_memory_md("- [The stage](staging.md) — how to deploy\n- [Prod](prod.md) — how to deploy\n");
    carry(&one, &other);
    assert_eq!((other.memory_md(), topics(&other)), (one.memory_md(), topics(&one)));
    assert!(
        carry(&one, &other).contains("Nothing changed") && carry(&other, &one).contains("Nothing changed")
    );
}

#[test]
fn what_was_purged_or_deleted_does_not_return_inside_something_newer() {
    let (one, other) = (Home::new(), Home::new());
    one.cli(&["remember", "--kind", "decision", "Bill the quokka client monthly."]).ok();
    let lines = "- [Client](client.md) — wombat terms\n- Ask numbat before each release of the shop.\n";
    one.write_memory_md(format!("{lines}\n{}", one.memory_md()));
    write(one.memory.join("client.md"), "Dingo rates.\n");
    write(one.memory.join("notes.md"), "First.\n\nThe bilby paragraph.\n");
    carry(&one, &other);
    write(one.memory.join("client.md"), "Emu rates.\n");
    carry(&one, &other);
    for word in ["quokka", "wombat", "numbat"] {
        other.cli(&["forget", &other.id_of(word), "--purge", "--yes"]).ok();
    }
    write(other.memory.join("notes.md"), "First.\n");

    let edited = one.memory_md().replace("[Client]", "[Terms]").replace("Ask numbat", "Ask");
    one.write_memory_md(edited.replace("- Bill the quokka client monthly.\n", ""));
    write(one.memory.join("notes.md"), read(one.memory.join("notes.md")) + "\nLast.\n");
    carry(&one, &other);
    assert!(
        other.memory_md().contains("Ask before") && read(other.memory.join("notes.md")).contains("Last.")
    );
    for word in ["quokka", "wombat", "numbat", "Dingo", "Emu"] {
        assert_eq!(other.files_holding(word), Vec::<std::path::PathBuf>::new(), "{word}");
    }
    assert!(!read(other.memory.join("notes.md")).contains("bilby"));
}
