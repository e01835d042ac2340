//! What these tests share beyond the test home.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use memcore::memory::Document;
use serde_json::{Value, json};
use testkit::{Home, Task, files_in, read};

/// An inline snapshot in which dates and times read as `[date]` and `[time]`.
macro_rules! shows {
    ($value:expr, @$snapshot:literal) => {
        insta::with_settings!(
            {filters => vec![(r"\d{4}-\d\d-\d\d", "[date]"), (r"\d\d:\d\d(:\d\d)?", "[time]")]},
            { insta::assert_snapshot!($value, @$snapshot) }
        )
    };
}
pub(crate) use shows;

pub fn home_with(memory_md: impl AsRef<[u8]>) -> Home {
    let home = Home::new();
    home.write_memory_md(memory_md);
    home
}

pub fn notes(numbers: Range<usize>) -> String {
    numbers.map(|number| format!("- Note number {number} holds.\n")).collect()
}

pub fn archive(home: &Home) -> String {
    read(home.memory.join("ARCHIVE.md"))
}

pub fn loaded(home: &Home) -> String {
    let document = Document::parse(home.memory_md());
    document.text()[..document.loaded_length()].to_owned()
}

/// The bytes of every Markdown file in Claude Code's folder, escaped so that a failure can be read.
pub fn markdown(home: &Home) -> BTreeMap<PathBuf, String> {
    let paths = files_in(&home.config).into_iter().filter(|path| path.extension() == Some("md".as_ref()));
    paths.map(|path| (path.clone(), std::fs::read(path).unwrap().escape_ascii().to_string())).collect()
}

/// Runs a command that must change memory, and then `undo`, which must restore every byte.
#[track_caller]
pub fn assert_undoable(home: &Home, arguments: &[&str]) {
    let before = markdown(home);
    home.cli(arguments).ok();
    assert_ne!(markdown(home), before, "{arguments:?}");
    home.cli(&["undo"]).ok();
    assert_eq!(markdown(home), before, "{arguments:?}");
}

pub fn add(text: &str, evidence: &str) -> Value {
    json!({"op": "add", "scope": "project", "kind": "fact", "text": text, "evidence": evidence})
}

/// Holds a session in which the user says `words` and the model draws `text` from them. Returns its id.
pub fn learn(home: &Home, words: &str, text: &str) -> String {
    home.answer(Task::Learn, json!({"operations": [add(text, words)], "journal": [text], "left_off": text}));
    let id = home.hold_session(words).id;
    home.settle();
    id
}

pub fn archive_each(handles: Range<usize>) -> Value {
    handles.map(|number| json!({"op": "archive", "entry": format!("e{number}"), "reason": "done"})).collect()
}
