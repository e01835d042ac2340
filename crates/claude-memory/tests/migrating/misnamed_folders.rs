//! Memory that cc-simple-memory wrote under a folder name that the client does not use.

use std::path::{Path, PathBuf};

use memcore::encode_path;
use testkit::{Home, files_in, fixture, read, write};

use crate::support::{contents, shows};

const PROJECT: &str = "my_shop v2.1";

/// Returns the wrong memory folder, which is filled, and the right one.
fn misnamed(home: &Home) -> (PathBuf, PathBuf) {
    let project = home.root.join(PROJECT);
    std::fs::create_dir_all(project.join(".git")).unwrap();
    let names = [project.to_str().unwrap().replace(['/', '.'], "-"), encode_path(&project)];
    let [wrong, right] = names.map(|name| home.config.join("projects").join(name).join("memory"));
    for name in ["MEMORY.md", "DECISIONS.md", "ARCHIVE.md", "invoice-export.md"] {
        write(wrong.join(name), read(fixture("legacy").join(name)));
    }
    (wrong, right)
}

fn listing(folder: &Path) -> String {
    let file = |path: PathBuf| format!("==> {}\n{}", testkit::relative(&path, folder), read(&path));
    files_in(folder).into_iter().map(file).collect()
}

fn in_project(home: &Home, arguments: &[&str]) -> String {
    home.run(home.command("claude-memory").current_dir(home.root.join(PROJECT)).args(arguments), b"").ok()
}

#[test]
fn both_sides_survive_a_merge_and_undo_reverses_it() {
    let home = Home::new();
    let (wrong, right) = misnamed(&home);
    let own = "## Key Facts\n- Amounts are stored as integer cents.\n- [Export](invoice-export.md) — the new format\n";
    write(right.join("MEMORY.md"), own);
    write(right.join("invoice-export.md"), "Exports are CSV.\n");
    write(right.join("DECISIONS.md"), "# Decision Log\n\n## 2026-01-02: CSV\n- **Choice:** export CSV\n");
    let (source, before) = (listing(&wrong), listing(&right));

    in_project(&home, &["migrate", "--yes"]);
    shows!(listing(&right), @"
    ==> ARCHIVE.md
    ## Archived 2026-01-03 09:12:44

    ### Key Facts
    - The export ran from cron at 02:00.
    - Staging used SQLite until December.

    ## Archived 2026-01-10 17:40:02

    - The export ran from cron at 02:00.
    - [Old mailer](old-mailer.md) — settings of the retired mail relay
    ==> DECISIONS.md
    # Decision Log

    ## 2026-01-02: CSV
    - **Choice:** export CSV

    ## 2026-01-08: Integer cents for money
    - **Choice:** store amounts as 64-bit cents
    - **Alternatives:** decimal columns, floats
    - **Why:** sums must match the bank file exactly

    ## 2026-01-14: Postgres queue for exports
    - **Choice:** a job table polled by one worker
    - **Alternatives:** cron, Redis
    - **Why:** jobs survive a restart and no new service is needed
    ==> MEMORY.md
    ## Key Facts
    - Amounts are stored as integer cents.
    - [Export](invoice-export.md) — the new format
    - [Invoice export](invoice-export-2.md) — batch size, retry rules and the queue table
    - The tax service rounds half to even, and its sandbox
      returns 200 with an empty body when throttled (→ topic file)

    ## Feedback
    - 📌 Never edit the legacy ledger table by hand.
    - Run the formatter before each commit.

    ## Decisions
    - Exports use a Postgres queue, not cron.
    📌 Full decision log: memory/DECISIONS.md
    ==> invoice-export-2.md
    ---
    name: Invoice export
    description: Batch size, retry rules and the queue table
    type: project
    ---

    Batches hold at most 500 rows; larger ones lock the ledger.
    A failed batch is retried three times, then parked in `export_dead`.
    ==> invoice-export.md
    Exports are CSV.
    ");
    assert_eq!(listing(&wrong), source);
    assert!(in_project(&home, &["history"]).contains("Run the formatter before each commit."));

    in_project(&home, &["undo"]);
    assert_eq!(listing(&right), before);
    in_project(&home, &["migrate", "--yes"]);
    assert_eq!(listing(&right), before);
}

#[test]
fn another_projects_folder_is_merged_too_and_only_once() {
    let home = Home::new();
    let (wrong, right) = misnamed(&home);
    home.cli(&["migrate", "--yes"]).ok();
    assert_eq!(read(right.join("invoice-export.md")), read(wrong.join("invoice-export.md")));
    assert!(read(right.join("MEMORY.md")).contains("- 📌 Never edit the legacy ledger table by hand.\n"));
    assert!(read(right.join("DECISIONS.md")).starts_with("# Decision Log\n"));
    let after = contents(&home);
    home.cli(&["migrate", "--yes"]).ok();
    assert_eq!(contents(&home), after);
}

#[test]
fn a_later_run_adds_what_is_new_and_not_what_the_user_removed() {
    let home = Home::new();
    let (wrong, right) = misnamed(&home);
    home.cli(&["migrate", "--yes"]).ok();
    let logs = || ["DECISIONS.md", "ARCHIVE.md"].map(|name| read(right.join(name)));
    let (memory_md, before) = (right.join("MEMORY.md"), logs());
    write(&memory_md, read(&memory_md).replace("- Amounts are stored as integer cents.\n", ""));
    write(wrong.join("MEMORY.md"), read(wrong.join("MEMORY.md")) + "\n## Solutions\n- Restart the mailer.\n");
    home.cli(&["migrate", "--yes"]).ok();
    assert!(read(&memory_md).contains("Restart the mailer.") && !read(&memory_md).contains("integer cents"));
    assert_eq!(logs(), before);
}

#[test]
fn a_merge_pushes_nothing_that_was_loaded_past_the_limits() {
    let home = Home::new();
    let (wrong, right) = misnamed(&home);
    let notes = |word: &str| (0..150).map(|number| format!("- {word} note {number}.\n")).collect::<String>();
    write(wrong.join("MEMORY.md"), format!("## Feedback\n{}", notes("Old")));
    write(right.join("MEMORY.md"), format!("## Feedback\n- Be brief.\n\n## Key Facts\n{}", notes("Own")));
    home.cli(&["migrate", "--yes"]).ok();
    let memory_md = read(right.join("MEMORY.md"));
    assert_eq!(memory_md.lines().take(200).filter(|line| line.starts_with("- Own")).count(), 150);
    assert_eq!(memory_md.matches("- Old").count(), 150);
}

#[test]
fn memory_of_a_project_that_is_gone_or_excluded_is_only_mentioned() {
    let home = Home::new();
    let (_, right) = misnamed(&home);
    home.configure(&format!("[privacy]\nexcluded_projects = [\"~/{PROJECT}\"]\n"));
    assert!(home.cli(&["migrate", "--yes"]).ok().contains("is not merged: its project is excluded"));
    std::fs::remove_dir_all(home.root.join(PROJECT)).unwrap();
    assert!(home.cli(&["migrate", "--yes"]).ok().contains("is not merged: its project's folder is not on"));
    assert!(!right.exists());
}
