//! Defines a scene, the memory that every scene starts from, and what holds in all of them.

use std::path::PathBuf;

use testkit::{Home, Output, Remote, files_in, read, write};

use crate::support::messages;

pub const KEPT: &str = "Staging runs on port 8443.";
pub const REPLACED: &str = "Install packages with npm.";
pub const LINKED: &str = "Exports hang on the advisory lock.";
/// In a `used` home, `LINKED` is a rule that holds this command.
pub const LINKED_COMMAND: &str = "make exports";
pub const DETAIL: &str = "Take lock 7 before the cursor.";
pub const REMEMBERED: &str = "Invoices are numbered by year.";
const OLD_TALK: &str = "The walrus build is slow.";

pub struct Scene {
    pub name: &'static str,
    /// Parts of the paths that the scene is about. The step must write each, and most faults are aimed at them.
    pub writes: &'static [&'static str],
    pub prepare: fn(&Home) -> Step,
    /// Runs after the next worker has.
    pub check: fn(&Home, &Outcome),
}

/// The run of a program that is cut short.
pub struct Step {
    pub program: &'static str,
    pub arguments: Vec<String>,
    pub input: String,
    /// The repository that the home syncs through, and the other machine.
    pub sync: Option<(Remote, Home)>,
}

pub struct Outcome<'a> {
    pub step: &'a Step,
    pub output: Output,
}

impl Outcome<'_> {
    /// Tells whether the step reported success. Then its change must be there without a second run.
    pub fn succeeded(&self) -> bool {
        self.output.code == Some(0)
    }

    /// Runs the step again, as a user would after a failure.
    pub fn repeat(&self, home: &Home) -> Output {
        self.step.run(home)
    }
}

impl Step {
    pub fn run(&self, home: &Home) -> Output {
        home.run(home.command(self.program).args(&self.arguments), self.input.as_bytes())
    }
}

pub fn command(_prepared: &Home, arguments: &[&str]) -> Step {
    let arguments = arguments.iter().map(ToString::to_string).collect();
    Step { program: "claude-memory", arguments, input: String::new(), sync: None }
}

/// Writes memory and a transcript that memcore has not seen yet.
pub fn fresh(home: &Home) -> &Home {
    home.write_memory_md(format!(
        "## Key Facts\n- {KEPT}\n- {REPLACED}\n- [Exports](exports.md) — {LINKED}\n"
    ));
    write(home.memory.join("exports.md"), DETAIL);
    home.session().user(OLD_TALK);
    home
}

pub fn used(home: &Home) -> &Home {
    if !home.memory_md_path().exists() {
        fresh(home).cli(&["index"]).ok();
        home.cli(&["rules", "set", &home.id_of(LINKED), "--before", LINKED_COMMAND]).ok();
    }
    home
}

/// What holds in every scene at every moment, even before anything has recovered.
pub fn assert_nothing_is_lost(home: &Home) {
    let everything = home.memory_md() + &archive(home);
    for entry in [KEPT, REPLACED, LINKED] {
        assert!(everything.contains(entry), "{entry:?} is in neither memory nor the archive");
    }
    // Only the scene that promotes this entry has the file. Claude must load the entry at every moment.
    assert!(!claude_md(home).exists() || (home.memory_md() + &read(claude_md(home))).contains(LINKED));
    let mut markdown = files_in(&home.config);
    markdown.retain(|path| memcore::files::has_extension(path, "md"));
    assert!(markdown.iter().any(|path| read(path).contains(DETAIL)), "the topic file is gone");
}

pub fn assert_is_in_order(home: &Home) {
    assert_eq!(messages(home, "walrus"), [OLD_TALK]);
    assert_eq!(home.memory_md().matches(KEPT).count(), 1);
    assert!(
        files_in(&home.project).iter().all(|path| *path == claude_md(home)),
        "{:?}",
        files_in(&home.project)
    );
}

pub fn claude_md(home: &Home) -> PathBuf {
    home.project.join("CLAUDE.md")
}

pub fn archive(home: &Home) -> String {
    read(home.memory.join("ARCHIVE.md"))
}

/// Lists the commands that rules and lessons are about, sorted, each with its state.
#[track_caller]
pub fn triggers(home: &Home) -> Vec<String> {
    let listed = home.cli(&["rules", "--json"]).json();
    assert_eq!(listed["warnings"], serde_json::json!([]));
    let trigger = |rule: &serde_json::Value| {
        format!("{}: {}", rule["trigger"]["before"].as_str().unwrap(), rule["state"].as_str().unwrap())
    };
    let mut triggers = Vec::from_iter(listed["rules"].as_array().unwrap().iter().map(trigger));
    triggers.sort();
    triggers
}

/// Purges the entry if the step had not begun to, and asserts that its text is in no file of ours.
#[track_caller]
pub fn assert_is_purged(home: &Home, outcome: &Outcome, text: &str) {
    if home.memory_md().contains(text) && !outcome.succeeded() {
        outcome.repeat(home).ok();
    }
    let mut left = home.files_holding(text);
    left.retain(|path| path.starts_with(&home.config));
    assert_eq!(left, [] as [PathBuf; 0]);
}
