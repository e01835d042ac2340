//! A memory folder that the user chose holds their own files too, and those are not ours.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;
use testkit::{Home, files_in, read, write};

use crate::support::*;

const USERS_FILES: [(&str, &str); 6] = [
    ("diary.md", "Saw a walrus today.\n"),
    ("work/plans.md", "Ask the walrus about taxes.\n"),
    ("CLAUDE.md", "Mind the walrus.\n"),
    (".obsidian/help.md", "A walrus plugin.\n"),
    ("ARCHIVE.md", "# Old letters\n\n- A letter from the walrus.\n- A letter from the walrus.\n"),
    ("DECISIONS.md", "# Life\n\n## 2020-01-01: Adopt a walrus\n\nIt went well.\n"),
];
const INDEX: &str = "- [Tax](topics/tax.md) — rounding\n- [Rules](CLAUDE.md) — how to work\n";

fn fill(home: &mut Home, folder: PathBuf) {
    home.memory = folder;
    USERS_FILES.iter().for_each(|(name, text)| write(home.memory.join(name), text));
    write(home.memory.join("topics/tax.md"), "Round half to even.\n");
    home.write_memory_md(INDEX);
}

fn home_in(folder: &str) -> Home {
    let mut home = Home::new();
    write(
        home.config.join("settings.json"),
        json!({"autoMemoryDirectory": format!("~/{folder}")}).to_string(),
    );
    let folder = home.root.join(folder);
    fill(&mut home, folder);
    home
}

fn contents(folder: &Path) -> BTreeMap<String, String> {
    files_in(folder).iter().map(|path| (testkit::relative(path, folder), read(path))).collect()
}

#[track_caller]
fn assert_only_users_files(folder: &Path) {
    let users = USERS_FILES.map(|(name, text)| (name.to_owned(), text.to_owned()));
    assert_eq!(contents(folder), users.into());
}

#[test]
fn purging_everything_lists_and_takes_the_index_its_links_and_what_we_wrote() {
    let home = home_in("vault");
    home.cli(&["remember", &"The export runs in batches. ".repeat(20)]).ok();
    home.write_memory_md(INDEX);
    let purge =
        |answer| home.run(home.command("claude-memory").args(["forget", "--everything", "--purge"]), answer);
    let before = contents(&home.memory);
    shows!(purge(b"n\n"), @"
    --- stderr
    These would be erased too:
      the file ~/vault/MEMORY.md
      the file ~/vault/the-export-runs-in-batches-the.md
      the file ~/vault/topics/tax.md
    Erase all memory and stored conversations of ~/shop for good? [y/N] claude-memory: nothing was erased. Answer y, or add --yes.
    --- exit 1
    ");
    assert_eq!(contents(&home.memory), before);
    purge(b"y\n").ok();
    assert_only_users_files(&home.memory);
}

#[test]
fn the_home_and_the_clients_own_files_survive_even_if_the_index_links_them() {
    for folder in ["", ".claude"] {
        let home = home_in(folder);
        let rules = [home.config.join("CLAUDE.md"), home.config.join("rules/style.md")];
        rules.iter().for_each(|path| write(path, "Be brief.\n"));
        let link = |path: &PathBuf| format!("- [Rules]({})\n", testkit::relative(path, &home.memory));
        home.write_memory_md(rules.iter().map(link).collect::<String>());
        home.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
        assert!(rules.iter().all(|path| read(path) == "Be brief.\n"), "{folder}");
        assert_eq!(read(home.memory.join("diary.md")), USERS_FILES[0].1);
    }
}

#[test]
fn a_folder_that_is_chosen_by_a_symlink_is_the_users_too() {
    let mut home = Home::new();
    let (link, vault) = (home.memory.clone(), home.root.join("vault"));
    fill(&mut home, vault);
    std::fs::create_dir_all(link.parent().unwrap()).unwrap();
    testkit::symlink(&home.memory, link);
    home.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    assert_only_users_files(&home.memory);
}

#[test]
fn forgetting_and_tidying_only_add_to_the_users_logs_and_a_purge_takes_that_back() {
    let home = home_in("vault");
    home.cli(&["remember", "--kind", "decision", "Store orders in Postgres."]).ok();
    home.cli(&["compact-archive"]).ok();
    home.cli(&["forget", "--everything"]).ok();
    assert!(!home.memory.join("topics/tax.md").exists());
    home.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    assert!(USERS_FILES.iter().all(|(name, text)| read(home.memory.join(name)).starts_with(text)));
    assert_eq!(home.files_holding("Postgres"), [] as [PathBuf; 0]);
}

#[test]
fn a_file_that_is_linked_no_more_is_the_users_again_and_a_purge_names_it() {
    let home = home_in("vault");
    home.write_memory_md("- [Diary](diary.md) — Saw a walrus today.\n");
    let id = home.id_of("Diary");
    home.cli(&["forget", &id]).ok();
    home.cli(&["undo"]).ok();
    home.write_memory_md("- Use pnpm, and nothing else, to install packages.\n");
    let purged = home.cli(&["forget", &id, "--purge", "--yes", "--json"]).json();
    assert_eq!(purged["still_in"], json!([home.memory.join("diary.md")]));
    assert_eq!(read(home.memory.join("diary.md")), USERS_FILES[0].1);
}

#[test]
fn the_users_files_are_not_searched_briefed_or_exported() {
    let home = home_in("vault");
    let outputs =
        [&["search", "walrus even"][..], &["brief"], &["export"]].map(|command| home.cli(command).ok());
    for output in outputs {
        assert!(output.contains("half to") && !output.contains("walrus"), "{output}");
    }
}

#[test]
fn an_import_changes_none_of_the_users_files_and_writes_none_for_other_tools() {
    let other = home_with("- [Diary](diary.md) — days\n");
    write(other.memory.join("diary.md"), format!("{}And a seal.\n", USERS_FILES[0].1));
    write(other.memory.join(".claude/rules/seal.md"), "Obey the seal.\n");
    let home = home_in("vault");
    write(home.project.join("export.json"), other.cli(&["export"]).ok());
    home.cli(&["import", "export.json"]).ok();
    assert!(!home.memory.join(".claude").exists() && home.cli(&["search", "obey"]).ok().contains("seal"));
    home.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    assert_only_users_files(&home.memory);
}

#[test]
fn an_entry_takes_its_topic_along_but_not_a_page_that_it_refers_to() {
    for purge in [&[][..], &["--purge", "--yes"]] {
        let home = home_in("vault");
        home.write_memory_md("- [Tax](topics/tax.md) — rounding, as in [my diary](diary.md)\n- See [the plans](work/plans.md) first.\n");
        for entry in ["rounding", "plans"] {
            home.cli(&[&["forget", &home.id_of(entry)], purge].concat()).ok();
        }
        let exists =
            ["topics/tax.md", "diary.md", "work/plans.md"].map(|name| home.memory.join(name).exists());
        assert_eq!(exists, [false, true, true]);
    }
}

#[test]
fn global_memory_is_never_a_projects_topic() {
    let home = home_in(".claude/rules");
    home.cli(&["remember", "--global", "Answer in French."]).ok();
    home.write_memory_md("- [Everywhere](global-memory.md) — rules\n");
    home.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    assert!(read(home.memory.join("global-memory.md")).contains("French"));
}
