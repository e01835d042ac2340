//! How far a `<private>` tag reaches in Markdown and in a message.

use testkit::{Home, write};

fn export_and_hits(home: &Home) -> [String; 2] {
    [home.cli(&["export"]).ok(), home.cli(&["search", "walrus", "--limit", "50", "--json"]).ok()]
}

#[test]
fn an_unclosed_tag_ends_with_its_entry_in_every_markdown_file() {
    let home = Home::new();
    let list = |name: &str| format!("- Mark it <private> unseen\n- The {name} walrus\n");
    home.write_memory_md(list("index"));
    write(home.global_path(), list("global"));
    write(home.memory.join("tags.md"), "Mark it <private> unseen\nunseen too\n\nThe topic walrus\n");
    write(home.memory.join("DECISIONS.md"), format!("## 2026-01-05: Tags\n{}", list("decision")));
    write(home.project.join("notes.md"), list("imported"));
    home.cli(&["import", "notes.md"]).ok();
    for shown in export_and_hits(&home) {
        for name in ["index", "global", "topic", "decision", "imported"] {
            assert!(
                shown.contains(&format!("The {name} walrus")) && !shown.contains("unseen"),
                "{name}: {shown}"
            );
        }
    }
    assert!(home.cli(&["decisions"]).ok().contains("The decision walrus"));

    let other = Home::new();
    write(other.project.join("export.json"), home.cli(&["export"]).ok());
    other.cli(&["import", "export.json"]).ok();
    assert!(
        other.memory_md().contains("The index walrus") && other.files_holding("The topic walrus").len() > 1
    );

    let session = home.session();
    let journal = home.config.join("memcore/journal").join(memcore::encode_path(&home.project));
    write(journal.join("2026-01-05.md"), format!("## 10:00\n{}", list("journal")));
    let notes = format!("## Key Decisions Made\n{}", list("notes"));
    write(home.config.join(format!("session-memories/{}.md", session.id)), notes);
    let hits = home.cli(&["search", "walrus", "--all", "--limit", "50", "--json"]).ok();
    assert!(hits.contains("The journal walrus") && hits.contains("The notes walrus"), "{hits}");
    assert!(!hits.contains("unseen"), "{hits}");
}

#[test]
fn a_closed_span_hides_every_entry_and_section_inside_it() {
    let home = Home::new();
    home.write_memory_md("- First walrus <private>\n- An unseen walrus\n- unseen</private>\n- Last walrus\n");
    let filler = "An unseen walrus, again and again.\n\n".repeat(100);
    write(
        home.memory.join("long.md"),
        format!("We decided on a walrus.\n\n<private>\n\n{filler}</private>\n"),
    );
    let [export, hits] = export_and_hits(&home);
    for shown in [export, hits, home.cli(&["show"]).ok()] {
        assert!(shown.contains("Last walrus") && !shown.contains("unseen"), "{shown}");
    }
    let brief = home.session().start().context();
    assert!(brief.contains("We decided on a walrus") && !brief.contains("unseen"), "{brief}");
}

#[test]
fn in_a_message_it_runs_to_the_end_unless_it_is_in_code() {
    let home = Home::new();
    home.session()
        .user("One walrus <private>unseen\n\nunseen too")
        .user("Run `grep -c <private>` for the other walrus");
    let [_, hits] = export_and_hits(&home);
    assert!(hits.contains("One walrus [private]") && hits.contains("for the other walrus"), "{hits}");
    assert!(!hits.contains("unseen"), "{hits}");
}
