//! Commands that write, each with the home that it starts from and what must hold once it has been cut short.

use std::path::PathBuf;

use serde_json::json;
use testkit::{Home, Task, files_in, fixture, read, write};

use crate::support::{ENTRY, JOURNAL_LINE, RULE, damage_table, damaged_copies, journal, messages};

const KEPT: &str = "Staging runs on port 8443.";
const REPLACED: &str = "Install packages with npm.";
const LINKED: &str = "Exports hang on the advisory lock.";
const DETAIL: &str = "Take lock 7 before the cursor.";
const REMEMBERED: &str = "Invoices are numbered by year.";
const OLD_TALK: &str = "The walrus build is slow.";

pub struct Scene {
    pub name: &'static str,
    /// Returns the command's arguments.
    pub prepare: fn(&Home) -> Vec<String>,
    /// After the next worker has run.
    pub check: fn(&Home),
}

pub const SCENES: &[Scene] = &[
    Scene { name: "first run", prepare: |home| learning(fresh(home)), check: is_learnt_once },
    Scene { name: "learning", prepare: |home| learning(used(home)), check: is_learnt_once },
    Scene {
        name: "remember",
        prepare: |home| command(used(home), &["remember", REMEMBERED]),
        check: |home| {
            assert!(home.memory_md().matches(REMEMBERED).count() <= 1);
            home.cli(&["remember", REMEMBERED]).ok();
            assert_eq!(home.memory_md().matches(REMEMBERED).count(), 1);
        },
    },
    Scene {
        name: "forget",
        prepare: |home| command(used(home), &["forget", &home.id_of(LINKED)]),
        check: is_in_one_place,
    },
    Scene {
        name: "undo",
        prepare: |home| {
            used(home).cli(&["forget", &home.id_of(LINKED)]).ok();
            command(home, &["undo"])
        },
        check: is_in_one_place,
    },
    Scene {
        name: "clean-up",
        prepare: |home| {
            let archive = json!({"op": "archive", "entry": "e3", "reason": "Fixed."});
            used(home).answer_operations(Task::CleanUp, json!([archive]));
            command(home, &["gc"])
        },
        check: is_in_one_place,
    },
    Scene {
        name: "purge",
        prepare: |home| {
            used(home).hold_session(REMEMBERED);
            home.cli(&["remember", REMEMBERED]).ok();
            command(home, &["forget", &home.id_of(REMEMBERED), "--purge", "--yes"])
        },
        check: |home| {
            if home.memory_md().contains(REMEMBERED) {
                home.cli(&["forget", &home.id_of(REMEMBERED), "--purge", "--yes"]).ok();
            }
            let mut left = home.files_holding(REMEMBERED);
            left.retain(|path| path.starts_with(&home.config));
            assert_eq!(left, [] as [PathBuf; 0]);
            assert!(!home.cli(&["search", "invoices"]).ok().contains("numbered by year"));
        },
    },
    Scene {
        name: "index",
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
        check: |home| {
            assert_eq!(messages(home, "Narwhal").len(), 5);
            let found = home.cli(&["search", "deploys"]).ok();
            assert!(found.contains("Fridays") && !found.contains("Tuesdays"), "{found}");
        },
    },
    Scene {
        name: "rebuild",
        prepare: |home| command(used(home), &["index", "--rebuild"]),
        check: |home| assert!(home.cli(&["search", "staging"]).ok().contains(KEPT)),
    },
    Scene {
        name: "damaged database",
        prepare: |home| {
            let arguments = learning(used(home));
            damage_table(home, "calls_by_day");
            arguments
        },
        check: |home| {
            is_learnt_once(home);
            assert_eq!(damaged_copies(home).len(), 1);
        },
    },
    Scene { name: "import", prepare: importing, check: is_imported_by_another_run },
    Scene { name: "migrate", prepare: migrating, check: is_migrated_by_another_run },
];

/// What holds in every scene at every moment, even before anything has recovered.
pub fn assert_nothing_is_lost(home: &Home) {
    let everything = home.memory_md() + &archive(home);
    for entry in [KEPT, REPLACED, LINKED] {
        assert!(everything.contains(entry), "{entry:?} is in neither memory nor the archive");
    }
    let is_markdown = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "md");
    assert!(home.files_holding(DETAIL).iter().any(is_markdown), "the topic file is gone");
}

pub fn assert_is_in_order(home: &Home) {
    assert_eq!(messages(home, "walrus"), [OLD_TALK]);
    assert_eq!(home.memory_md().matches(KEPT).count(), 1);
    assert_eq!(files_in(&home.project), [] as [PathBuf; 0]);
}

fn fresh(home: &Home) -> &Home {
    home.write_memory_md(format!(
        "## Key Facts\n- {KEPT}\n- {REPLACED}\n- [Exports](exports.md) — {LINKED}\n"
    ));
    write(home.memory.join("exports.md"), DETAIL);
    home.session().user(OLD_TALK);
    home
}

fn used(home: &Home) -> &Home {
    if !home.memory_md_path().exists() {
        fresh(home).cli(&["index"]).ok();
    }
    home
}

fn command(_prepared: &Home, arguments: &[&str]) -> Vec<String> {
    arguments.iter().map(ToString::to_string).collect()
}

fn learning(home: &Home) -> Vec<String> {
    let operations = json!([
        {"op": "supersede", "entry": "e2", "text": ENTRY, "evidence": "always use pnpm"},
        {"op": "add", "scope": "global", "kind": "feedback", "text": "Be brief.", "evidence": "Be brief everywhere"},
        {"op": "add", "scope": "project", "kind": "decision", "text": "Orders live in Postgres.",
         "why": "Reports need joins.", "evidence": "go with Postgres"},
    ]);
    home.answer(Task::Learn, json!({"operations": operations, "journal": [JOURNAL_LINE]}));
    home.answer(Task::Notes, json!({"goal": "Move to pnpm."}));
    let _away = home.keep_worker_away();
    let mut session = home.session();
    session.exchange(&format!("{RULE} Be brief everywhere. We go with Postgres.")).pre_compact();
    session.end();
    command(home, &["worker"])
}

fn is_learnt_once(home: &Home) {
    let notes: String = files_in(&home.config.join("session-memories")).iter().map(read).collect();
    for (file, text) in [
        (home.memory_md(), ENTRY),
        (archive(home), REPLACED),
        (read(home.global_path()), "Be brief."),
        (read(home.memory.join("DECISIONS.md")), "Reports need joins."),
        (journal(home), JOURNAL_LINE),
        (notes, "Move to pnpm."),
    ] {
        assert_eq!(file.matches(text).count(), 1, "{text:?} in:\n{file}");
    }
    assert!(!home.memory_md().contains(REPLACED));
    assert_eq!(messages(home, "pnpm").len(), 1);
}

fn importing(home: &Home) -> Vec<String> {
    command(used(home), &["import", fixture("exports/v1.json").to_str().unwrap()])
}

fn is_imported_by_another_run(home: &Home) {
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

fn migrating(home: &Home) -> Vec<String> {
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

fn is_migrated_by_another_run(home: &Home) {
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

fn is_in_one_place(home: &Home) {
    let (memory_md, archive) = (home.memory_md(), archive(home));
    assert_eq!(
        memory_md.matches(LINKED).count() + archive.matches(LINKED).count(),
        1,
        "{memory_md}\n{archive}"
    );
    assert!(!memory_md.contains(LINKED) || read(home.memory.join("exports.md")) == DETAIL);
}

fn archive(home: &Home) -> String {
    read(home.memory.join("ARCHIVE.md"))
}
