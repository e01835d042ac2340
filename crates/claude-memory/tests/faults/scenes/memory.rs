//! Scenes in which a command changes the memory files or the search index.

use std::path::PathBuf;

use serde_json::json;
use testkit::{Home, Task, fixture, read, write};

use super::base::{
    DETAIL, KEPT, LINKED, LINKED_COMMAND, Outcome, REMEMBERED, Scene, Step, archive, assert_is_purged,
    command, triggers, used,
};
use crate::support::messages;

pub const SCENES: &[Scene] = &[
    Scene {
        name: "remember",
        writes: &["/memory/"],
        prepare: |home| command(used(home), &["remember", REMEMBERED]),
        check: |home, _| {
            assert!(home.memory_md().matches(REMEMBERED).count() <= 1);
            home.cli(&["remember", REMEMBERED]).ok();
            assert_eq!(home.memory_md().matches(REMEMBERED).count(), 1);
        },
    },
    Scene {
        name: "forget",
        writes: &["/memory/", "memcore/rules/"],
        prepare: |home| command(used(home), &["forget", &home.id_of(LINKED)]),
        check: is_in_one_place,
    },
    Scene {
        name: "undo",
        writes: &["/memory/", "memcore/rules/"],
        prepare: |home| {
            used(home).cli(&["forget", &home.id_of(LINKED)]).ok();
            command(home, &["undo"])
        },
        check: is_in_one_place,
    },
    Scene {
        name: "clean-up",
        writes: &["/memory/", "memcore/rules/"],
        prepare: |home| {
            let archive = json!({"op": "archive", "entry": "e3", "reason": "Fixed."});
            used(home).answer_operations(Task::CleanUp, json!([archive]));
            command(home, &["gc"])
        },
        check: is_in_one_place,
    },
    Scene {
        name: "purge",
        writes: &["/memory/", "memcore/rules/"],
        prepare: |home| {
            used(home).hold_session(REMEMBERED);
            home.cli(&["remember", REMEMBERED, "--before", "make invoices"]).ok();
            command(home, &["forget", &home.id_of(REMEMBERED), "--purge", "--yes"])
        },
        check: |home, outcome| {
            assert_is_purged(home, outcome, REMEMBERED);
            assert_eq!(triggers(home), ["make exports: on"]);
            assert!(!home.cli(&["search", "invoices"]).ok().contains("numbered by year"));
        },
    },
    Scene {
        name: "index",
        writes: &["index/"],
        prepare: |home| {
            for number in 0..4 {
                used(home).session().user(&format!("Narwhal number {number}."));
            }
            write(home.memory.join("deploys.md"), "Deploys go out on Tuesdays.\n");
            home.cli(&["search", "--exact", "Tuesdays"]).ok();
            write(home.memory.join("deploys.md"), "Deploys go out on Fridays.\n");
            home.session().user("Narwhal number 4.");
            command(home, &["index"])
        },
        check: |home, _| {
            assert_eq!(messages(home, "Narwhal").len(), 5);
            let found = home.cli(&["search", "deploys"]).ok();
            assert!(found.contains("Fridays") && !found.contains("Tuesdays"), "{found}");
        },
    },
    Scene {
        name: "rebuild",
        writes: &["index/"],
        prepare: |home| command(used(home), &["index", "--rebuild"]),
        check: |home, _| assert!(home.cli(&["search", "staging"]).ok().contains(KEPT)),
    },
    Scene { name: "import", writes: &["/memory/"], prepare: importing, check: is_imported_by_another_run },
    Scene {
        name: "migrate",
        writes: &["settings.json"],
        prepare: migrating,
        check: is_migrated_by_another_run,
    },
];

fn importing(home: &Home) -> Step {
    command(used(home), &["import", fixture("exports/v1.json").to_str().unwrap()])
}

fn is_imported_by_another_run(home: &Home, _: &Outcome) {
    home.cli(&["import", fixture("exports/v1.json").to_str().unwrap()]).ok();
    for (file, text) in [
        (home.memory_md_path(), "Never force-push."),
        (home.memory.join("DECISIONS.md"), "Choice"),
        (home.global_path(), "Answer briefly."),
    ] {
        assert_eq!(
            read(&file).lines().filter(|line| line.starts_with("- ") && line.contains(text)).count(),
            1,
            "{}",
            read(&file)
        );
    }
}

/// Returns the memory folder that cc-simple-memory used for a project with `_` in its name, and the right one.
fn misnamed(home: &Home) -> [PathBuf; 2] {
    let project = home.root.join("my_shop");
    let names = [project.to_str().unwrap().replace(['/', '.'], "-"), memcore::encode_path(&project)];
    names.map(|name| home.config.join("projects").join(name).join("memory"))
}

fn migrating(home: &Home) -> Step {
    let [wrong, right] = misnamed(used(home));
    std::fs::create_dir_all(home.root.join("my_shop/.git")).unwrap();
    for name in ["MEMORY.md", "DECISIONS.md", "ARCHIVE.md", "invoice-export.md"] {
        write(wrong.join(name), read(fixture("legacy").join(name)));
    }
    write(right.join("MEMORY.md"), format!("- {REMEMBERED}\n"));
    for name in ["settings.json", "hooks/config.json", "commands/session-recharge.md"] {
        let text = std::fs::read_to_string(fixture("legacy-home/dot-claude").join(name)).unwrap();
        write(home.config.join(name), text.replace("/home/dev", home.root.to_str().unwrap()));
    }
    command(home, &["migrate", "--yes"])
}

fn is_migrated_by_another_run(home: &Home, _: &Outcome) {
    home.cli(&["migrate", "--yes"]).ok();
    assert!(home.cli(&["migrate", "--dry-run"]).ok().contains("Nothing needs changing"));
    let settings = read(home.config.join("settings.json"));
    assert!(settings.contains("check-command.sh") && !settings.contains("extract.sh"), "{settings}");
    assert!(read(home.config.join("memcore/config.toml")).contains("last-2-weeks"));
    let [wrong, right] = misnamed(home);
    assert_eq!(read(right.join("MEMORY.md")).matches(REMEMBERED).count(), 1);
    for name in ["MEMORY.md", "DECISIONS.md", "ARCHIVE.md", "invoice-export.md"] {
        let old = read(fixture("legacy").join(name));
        let merged = read(right.join(name));
        assert_eq!(read(wrong.join(name)), old);
        for line in old.lines().filter(|line| line.starts_with("- ")) {
            assert_eq!(merged.matches(line).count(), old.matches(line).count(), "{line} in:\n{merged}");
        }
    }
}

fn is_in_one_place(home: &Home, _: &Outcome) {
    let (memory_md, archive) = (home.memory_md(), archive(home));
    assert_eq!(
        memory_md.matches(LINKED).count() + archive.matches(LINKED).count(),
        1,
        "{memory_md}\n{archive}"
    );
    assert!(!memory_md.contains(LINKED) || read(home.memory.join("exports.md")) == DETAIL);
    // The trigger leaves with its entry, and comes back with it.
    if !memory_md.contains(LINKED) {
        assert_eq!(triggers(home), [""; 0]);
        let id = memcore::memory::Scope::Project
            .id(&memcore::memory::entry_key(&format!("[Exports](exports.md) — {LINKED}")));
        home.cli(&["restore", &id]).ok();
    }
    assert_eq!(triggers(home), [format!("{LINKED_COMMAND}: on")]);
}
