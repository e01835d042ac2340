//! docs/commands.md is the help of every visible command.

use std::path::Path;

use testkit::{Home, read, write};

const REGENERATE: &str = "UPDATE_DOCS=1 cargo test --workspace --test command_line reference";
const SHARED_OPTIONS: &str = "Options for every command:";

#[test]
fn the_command_reference_is_up_to_date() {
    let home = Home::new();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/commands.md");
    let page = format!(
        "# Commands\n\n<!-- Generated from the help. To regenerate: {REGENERATE} -->\n\n\
         Output is coloured on a terminal, unless `NO_COLOR` is set. Warnings and errors go to standard error.\n{}",
        section(&home, &[])
    );
    if std::env::var_os("UPDATE_DOCS").is_some() {
        write(&path, &page);
    }
    assert!(read(&path) == page, "docs/commands.md differs from the help. Run: {REGENERATE}");
}

/// A command's help, followed by that of each command under it.
fn section(home: &Home, words: &[&str]) -> String {
    let help = home.cli(&[words, &["--help"]].concat()).ok();
    let is_repeated = |block: &&str| !words.is_empty() && block.starts_with(SHARED_OPTIONS);
    let blocks: Vec<&str> = help.trim_end().split("\n\n").filter(|block| !is_repeated(block)).collect();
    let heading = match words.len() {
        0 => String::new(),
        depth => format!("\n#{} {}\n", "#".repeat(depth), words.join(" ")),
    };
    let listed = blocks.iter().filter_map(|block| block.strip_prefix("Commands:\n")).flat_map(str::lines);
    let names = listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let inner: String = names.map(|name| section(home, &[words, &[name]].concat())).collect();
    format!("{heading}\n```text\n{}\n```\n{inner}", blocks.join("\n\n"))
}
