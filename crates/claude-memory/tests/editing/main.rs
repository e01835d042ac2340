//! Clean-up, editing and accounting, through the real binaries.

use testkit::Home;

#[test]
fn remember_adds_an_entry_and_undo_takes_it_back() {
    let home = Home::new();
    home.cli(&["remember", "Use pnpm."]).ok();
    assert_eq!(home.index(), "## Key Facts\n- Use pnpm.\n");
    home.cli(&["undo"]).ok();
    assert!(!home.index_path().exists());
}
