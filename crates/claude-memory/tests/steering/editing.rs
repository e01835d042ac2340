//! `edit`.

use testkit::Home;

use crate::{RULE, hold};

#[test]
fn an_edit_keeps_the_pin_the_trigger_and_the_other_bytes_and_can_be_undone() {
    let home = Home::new();
    let before = format!("# Shop\r\n\r\n* 📌 {RULE}\r\n* Amounts are in cents.");
    home.write_memory_md(&before);
    let id = home.id_of(RULE);
    home.cli(&["rules", "set", &id, "--before", "npm install"]).ok();
    home.cli(&["edit", &id, "Use", "pnpm 9."]).ok();
    assert_eq!(home.memory_md(), before.replace(RULE, "Use pnpm 9."));
    assert!(hold(&home).unwrap().contains("Use pnpm 9."));
    assert!(home.cli(&["why", &home.id_of("pnpm 9")]).ok().contains(RULE));
    assert!(home.cli(&["edit", &id, "Use bun."]).failure().contains("not in memory"));
    home.cli(&["undo"]).ok();
    assert_eq!(home.memory_md(), before);
}

#[test]
fn an_edit_takes_every_equal_line_and_no_empty_text() {
    let home = Home::new();
    home.write_memory_md(format!("- {RULE}\n- Amounts are in cents.\n- {RULE}\n"));
    let id = home.id_of(RULE);
    assert!(home.cli(&["edit", &id, " "]).failure().contains("empty"));
    home.cli(&["edit", &id, "Use pnpm 9."]).ok();
    assert_eq!(home.memory_md(), "- Use pnpm 9.\n- Amounts are in cents.\n");
}
