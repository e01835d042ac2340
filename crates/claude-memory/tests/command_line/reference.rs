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
        overview(&home)
    );
    if std::env::var_os("UPDATE_DOCS").is_some() {
        write(&path, &page);
    }
    assert!(read(&path) == page, "docs/commands.md differs from the help. Run: {REGENERATE}");
}

/// The main help, followed by a chapter for each of its groups.
fn overview(home: &Home) -> String {
    let help = home.cli(&["--help"]).ok();
    let groups = help.split("\n\n").skip(2).take_while(|block| !block.starts_with("Options:"));
    let chapter = |(heading, list): (&str, &str)| {
        let commands: String = names_in(list).map(|name| section(home, &[name])).collect();
        format!("\n## {heading}\n{commands}")
    };
    let chapters: String = groups.map(|group| chapter(group.split_once(":\n").unwrap())).collect();
    format!("\n```text\n{help}```\n{chapters}")
}

/// A command's help, followed by that of each command under it.
fn section(home: &Home, words: &[&str]) -> String {
    let help = home.cli(&[words, &["--help"]].concat()).ok();
    let blocks: Vec<&str> =
        help.trim_end().split("\n\n").filter(|block| !block.starts_with(SHARED_OPTIONS)).collect();
    let names = blocks.iter().filter_map(|block| block.strip_prefix("Commands:\n")).flat_map(names_in);
    let inner: String = names.map(|name| section(home, &[words, &[name]].concat())).collect();
    format!(
        "\n##{} {}\n\n```text\n{}\n```\n{inner}",
        "#".repeat(words.len()),
        words.join(" "),
        blocks.join("\n\n")
    )
}

fn names_in(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help")
}
