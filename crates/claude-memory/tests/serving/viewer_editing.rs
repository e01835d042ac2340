//! Adding and editing entries and topic files in the viewer.

use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Home, read, write};

use crate::viewer_client::Viewer;

#[test]
fn an_edit_keeps_the_pin_shows_as_a_diff_and_is_refused_once_the_entry_has_changed() {
    let home = Home::new();
    let was = "📌 Staging listens on port 5000 behind the proxy.";
    home.write_memory_md(format!("- {was}\n"));
    let viewer = Viewer::start(&home);
    let id = home.id_of("Staging");
    let edit = json!({"action": "edit", "id": id, "was": was, "text": "Staging listens on port 6432 behind the proxy."});
    assert_eq!(viewer.change(edit.clone()).0, 200);
    assert_eq!(home.memory_md(), "- 📌 Staging listens on port 6432 behind the proxy.\n");
    let changes = viewer.api(&format!("GET /api/entry?id={}", home.id_of("Staging")), "").1["changes"].take();
    assert_snapshot!(changes[0]["diff"], @r#"[["same","📌 Staging listens on port "],["removed","5000"],["added","6432"],["same"," behind the proxy."]]"#);

    home.write_memory_md("- 📌 Staging listens on port 7000 behind the proxy.\n");
    let (status, refusal) = viewer.change(edit);
    assert!(
        status == 409
            && refusal["now"]["text"].as_str().unwrap().contains("7000")
            && home.memory_md().contains("7000"),
        "{refusal}"
    );
}

#[test]
fn an_edit_keeps_a_secret_in_the_file_and_out_of_every_answer_or_is_refused() {
    let home = Home::new();
    let line = "📌 Staging takes DB_PASSWORD=Zx81kQp27L for now.";
    home.write_memory_md(format!("- {line}\n"));
    let viewer = Viewer::start(&home);
    let was = line.replace("Zx81kQp27L", "[redacted]");
    let edit = |text: String| {
        viewer.change(json!({"action": "edit", "id": home.id_of("Staging"), "was": was, "text": text}))
    };
    for refused in [was.replace("DB_PASSWORD=", ""), was.replace("[redacted]", "mN04vB77aQ")] {
        assert_eq!((edit(refused).0, home.memory_md()), (400, format!("- {line}\n")));
    }
    let (status, answer) = edit(was.replace("takes", "still takes"));
    assert_eq!((status, home.memory_md()), (200, format!("- {}\n", line.replace("takes", "still takes"))));
    let shown = viewer.api(&format!("GET /api/entry?id={}", home.id_of("Staging")), "").1;
    assert!(!format!("{answer}{shown}").contains("Zx81"), "{shown}");
}

#[test]
fn each_action_can_name_one_of_equal_lines_unless_their_number_has_changed() {
    let memory_md = "## Staging\n- Port 80.\n\n## Production\n- Port 80.\n";
    let second = json!({"number": 2, "of": 2});
    for (action, last_line) in
        [("edit", "- Port 443.\n"), ("pin", "- 📌 Port 80.\n"), ("archive", ""), ("forget", "")]
    {
        let home = Home::new();
        home.write_memory_md(memory_md);
        let viewer = Viewer::start(&home);
        assert_eq!(viewer.api("GET /api/memory", "").1["files"][0]["entries"][1]["copy"], second);
        let request = json!({"action": action, "id": home.id_of("Port"), "copy": second, "was": "Port 80.", "text": "Port 443."});
        let (_, outcome) = viewer.change(request.clone());
        assert_eq!(home.memory_md(), format!("## Staging\n- Port 80.\n\n## Production\n{last_line}"));
        assert_eq!(viewer.change(json!({"action": "undo", "change": outcome["change"]})).0, 200);
        assert_eq!(home.memory_md(), memory_md);

        home.write_memory_md(format!("- Port 80.\n\n{memory_md}"));
        assert_eq!(viewer.change(request).0, 400);
    }
}

fn last_diff(viewer: &Viewer) -> Value {
    viewer.get("history")["changes"][0]["lines"][0]["diff"].take()
}

#[test]
fn an_entry_is_added_where_it_is_asked_for_and_only_once() {
    let home = Home::new();
    let viewer = Viewer::start(&home);
    let add = |text: &str, scope: &str| {
        viewer.change(
            json!({"action": "add", "text": text, "scope": scope, "kind": "feedback", "pinned": true}),
        )
    };
    assert_eq!(add("Use pnpm.", "project").1["lines"][0]["verb"], "added");
    assert_eq!(add("Use pnpm.", "project").1["lines"][0]["verb"], "confirmed");
    assert_eq!((add("Be brief.", "global").0, add(" \n", "project").0), (200, 400));
    assert!(home.memory_md().ends_with("## Feedback\n- 📌 Use pnpm.\n"), "{}", home.memory_md());
    assert!(read(home.global_path()).contains("Be brief."));
}

#[test]
fn an_entry_of_several_lines_keeps_its_layout_its_pin_and_its_secret() {
    let home = Home::new();
    let was = "📌 Deploy:\n  1. Set DB_PASSWORD=[redacted]\n  2. Push";
    let before = format!("- {}\n- Next.\n", was.replace("[redacted]", "Zx81kQp27L")).replace('\n', "\r\n");
    home.write_memory_md(&before);
    let viewer = Viewer::start(&home);
    let text = was.replace("📌 ", "").replace("Push", "Push the tag");
    let (status, outcome) =
        viewer.change(json!({"action": "edit", "id": home.id_of("Deploy"), "was": was, "text": text}));
    assert_eq!((status, home.memory_md()), (200, before.replace("Push", "Push the tag")));
    assert_snapshot!(last_diff(&viewer), @r#"[["same","📌 Deploy:\n  1. Set DB_PASSWORD=[redacted]\n  2. Push"],["added"," the tag"]]"#);
    viewer.change(json!({"action": "undo", "change": outcome["change"]}));
    assert_eq!(home.memory_md(), before);
}

#[test]
fn an_edit_that_would_swallow_the_next_entry_is_refused() {
    let home = Home::new();
    let (was, before) = ("```\nmake all\n```", "```\nmake all\n```\n\n- Next.\n");
    home.write_memory_md(before);
    let viewer = Viewer::start(&home);
    let id = viewer.get("memory")["files"][0]["entries"][0]["id"].take();
    let (status, refusal) =
        viewer.change(json!({"action": "edit", "id": id, "was": was, "text": "```\nmake"}));
    assert_eq!((status, home.memory_md().as_str()), (400, before), "{refusal}");
}

const TOPIC: &str = "---\nname: deploy\n---\n\nSet DB_PASSWORD=Zx81kQp27L first.\n\nThen push.\n";

fn home_with_topic(topic: &str) -> Home {
    let home = Home::new();
    home.write_memory_md("- [Deploy](deploy.md) — the steps\n- Plain.\n");
    write(home.memory.join("deploy.md"), topic);
    home
}

#[test]
fn a_topic_file_keeps_its_front_matter_line_endings_and_secret_and_its_edit_is_a_diff() {
    for topic in [TOPIC.to_owned(), TOPIC.replace('\n', "\r\n")] {
        let home = home_with_topic(&topic);
        let (viewer, id, path) = (Viewer::start(&home), home.id_of("Deploy"), home.memory.join("deploy.md"));
        let was = viewer.get(&format!("entry?id={id}"))["topic"].take();
        // A browser's text field has only line feeds.
        let text = "Set DB_PASSWORD=[redacted] first.\n\nThen tag.";
        let (status, outcome) =
            viewer.change(json!({"action": "edit_topic", "id": id, "was": was, "text": text}));
        assert_eq!((status, read(&path)), (200, topic.replace("push", "tag")), "{outcome}");

        let diff = last_diff(&viewer);
        assert_eq!(json!([diff[1], diff[2]]), json!([["removed", "push."], ["added", "tag."]]));
        let entry = viewer.get(&format!("entry?id={id}"));
        assert!(entry["changes"][0]["diff"] == diff && !entry.to_string().contains("Zx81"), "{entry}");
        assert_eq!(viewer.get("search?q=tag")["hits"][0]["id"], id);
        viewer.change(json!({"action": "undo", "change": outcome["change"]}));
        assert_eq!(read(&path), topic);
    }
}

#[test]
fn a_topic_file_is_left_alone_if_it_has_changed_or_the_edit_would_lose_something() {
    let home = home_with_topic(TOPIC);
    let (viewer, id) = (Viewer::start(&home), home.id_of("Deploy"));
    let was = "Set DB_PASSWORD=[redacted] first.\n\nThen push.";
    for (id, was, text, status) in [
        (&id, "An older text.", "Mine.", 409),
        (&id, was, " ", 400),
        (&id, was, "Set [redacted] first.", 400),
        (&id, was, "Set DB_PASSWORD=mN04vB77aQ first.", 400),
        (&home.id_of("Plain"), "", "Mine.", 400),
    ] {
        let answer = viewer.change(json!({"action": "edit_topic", "id": id, "was": was, "text": text}));
        assert_eq!((answer.0, read(home.memory.join("deploy.md")).as_str()), (status, TOPIC), "{text}");
    }
}

#[test]
fn a_purge_takes_the_earlier_text_of_an_edited_topic_file() {
    let home = home_with_topic("The canary runs on quokka.");
    let (viewer, id) = (Viewer::start(&home), home.id_of("Deploy"));
    let edit =
        json!({"action": "edit_topic", "id": id, "was": "The canary runs on quokka.", "text": "Gone."});
    assert_eq!(viewer.change(edit).0, 200);
    assert!(viewer.get("history").to_string().contains("quokka"));
    home.cli(&["forget", &id, "--purge", "--yes"]).ok();
    assert_eq!(home.files_holding("quokka"), Vec::<std::path::PathBuf>::new());
}
