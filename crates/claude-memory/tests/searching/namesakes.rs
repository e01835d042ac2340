//! Folders that the client encodes alike share MEMORY.md, and nothing else.

use std::path::{Path, PathBuf};

use serde_json::json;
use testkit::{Home, Output, Task, files_in, read, write};

const PAIRS: [[&str; 2]; 3] = [["客户", "个人"], ["my_app", "my-app"], ["a/b", "a-b"]];
const TOPICS: [&str; 2] = ["quokka", "wombat"];

fn cli(home: &Home, folder: &Path, arguments: &[&str]) -> Output {
    home.cli(&[arguments, &["--project", folder.to_str().unwrap()]].concat())
}

fn fact(topic: &str) -> String {
    format!("The {topic} export hangs because cron holds advisory lock seven.")
}

/// One session in each folder, with a journal line, about its own topic.
fn work_in(home: &Home, names: [&str; 2]) -> [PathBuf; 2] {
    let folders = names.map(|name| home.root.join(name));
    for (folder, topic) in folders.iter().zip(TOPICS) {
        home.answer(
            Task::Learn,
            json!({"operations": [], "journal": [format!("Mended the {topic} export.")]}),
        );
        let mut session = home.session_in(folder.clone());
        session.start();
        session.exchange(&fact(topic)).end();
        home.cli(&["flush"]).ok();
        home.settle();
    }
    folders
}

#[track_caller]
fn assert_parted(home: &Home, folders: &[PathBuf; 2]) {
    for (own, other) in [(0, 1), (1, 0)] {
        let folder = &folders[own];
        let prompt = json!({"prompt": "Why does the export hang while cron holds advisory lock seven?"});
        let shown = [
            cli(home, folder, &["search", "export"]).ok(),
            cli(home, folder, &["search", "export", "--kind", "journal"]).ok(),
            cli(home, folder, &["brief"]).ok(),
            home.session_in(folder.clone()).hook("prompt-recall", "UserPromptSubmit", prompt).context(),
        ];
        for text in shown {
            assert!(text.contains(TOPICS[own]) && !text.contains(TOPICS[other]), "{folder:?}: {text}");
        }
    }
}

#[test]
fn each_has_its_own_history_and_both_have_the_shared_memory() {
    for names in PAIRS {
        let home = Home::new();
        let folders = work_in(&home, names);
        assert_parted(&home, &folders);
        cli(&home, &folders[0], &["remember", "Deploy with the numbat script."]).ok();
        for folder in &folders {
            assert!(cli(&home, folder, &["search", "deploy"]).ok().contains("numbat"));
        }
        for (folder, [own, other]) in folders.iter().zip([TOPICS, [TOPICS[1], TOPICS[0]]]) {
            let name = folder.with_file_name(format!("{own}.md"));
            write(&name, fact(&format!("imported {own}")));
            cli(&home, folder, &["import", name.to_str().unwrap()]).ok();
            let exported = cli(&home, folder, &["export"]).ok();
            assert!(exported.contains(own) && !exported.contains(other), "{exported}");
        }
        let everywhere = home.cli(&["search", "--all", "numbat", "--json"]).json();
        assert_eq!(everywhere["hits"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn purging_or_excluding_one_leaves_the_other() {
    for (gone, purges) in [(0, true), (1, true), (0, false), (1, false)] {
        let home = Home::new();
        let folders = work_in(&home, PAIRS[0]);
        if purges {
            cli(&home, &folders[gone], &["forget", "--everything", "--purge", "--yes"]).ok();
        } else {
            write(folders[gone].join(".claude/memcore.toml"), "[privacy]\ncapture = false\n");
        }
        home.cli(&["index"]).ok();
        for kind in ["message", "journal"] {
            let found = home.cli(&["search", "--all", "export", "--kind", kind]).ok();
            assert!(found.contains(TOPICS[1 - gone]) && !found.contains(TOPICS[gone]), "{found}");
        }
    }
}

#[test]
fn a_first_command_backfills_only_its_own_folder() {
    for own in [0, 1] {
        let home = Home::new();
        let folders = PAIRS[0].map(|name| home.root.join(name));
        for (folder, topic) in folders.iter().zip(TOPICS) {
            home.session_in(folder.clone()).exchange(&fact(topic));
        }
        cli(&home, &folders[own], &["extract", "--backfill", "--yes"]).ok();
        let sent: String = home.calls(Task::Learn).into_iter().map(|call| call.input).collect();
        assert!(sent.contains(TOPICS[own]) && !sent.contains(TOPICS[1 - own]), "{sent}");
    }
}

#[test]
fn a_journal_that_all_projects_share_goes_by_the_session() {
    let home = Home::new();
    let folders = PAIRS[0].map(|name| home.root.join(name));
    let mut day = String::new();
    for (folder, topic) in folders.iter().zip(TOPICS) {
        let mut session = home.session_in(folder.clone());
        session.exchange(&fact(topic));
        let anchor =
            format!("<!-- session:{} turn:1 transcript:{} -->", session.id, session.transcript.display());
        day += &format!("### 00:00\n{anchor}\n- Mended the {topic} export.\n");
    }
    write(home.root.join(format!(".memsearch/memory/{}.md", testkit::today())), day);
    home.cli(&["index"]).ok();
    assert_parted(&home, &folders);
}

#[test]
fn what_the_first_release_stored_together_is_parted() {
    let home = Home::new();
    let folders = work_in(&home, PAIRS[0]);
    // Back to how that release stored them: one key, and one journal.
    let (data, name) = (home.config.join("memcore"), memcore::encode_path(&folders[0]));
    let days = files_in(&data.join("journal"));
    let journal: String = days.iter().map(read).collect();
    for folder in ["keys", "journal", "index", "cache"] {
        let _ = std::fs::remove_dir_all(data.join(folder));
    }
    write(data.join("journal").join(&name).join(days[0].file_name().unwrap()), &journal);
    let marked = |at: usize| {
        format!(
            "- Owns the {} export. <!-- session:{:08}-0000-4000-8000-000000000000 -->\n",
            TOPICS[at],
            at + 1
        )
    };
    write(
        data.join("distilled").join(&name).join("PROJECT.md"),
        format!("## Decisions\n{}{}", marked(0), marked(1)),
    );
    let sql = format!(
        "UPDATE sessions SET project_key = '{name}', project = json_remove(project, '$.is_namesake');
         UPDATE changes SET project_key = '{name}'"
    );
    rusqlite::Connection::open(data.join("state.db")).unwrap().execute_batch(&sql).unwrap();

    assert_parted(&home, &folders);
    let lines = |text: &str| {
        let mut lines: Vec<String> =
            text.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect();
        lines.sort();
        lines
    };
    assert_eq!(lines(&files_in(&data.join("journal")).iter().map(read).collect::<String>()), lines(&journal));
}
