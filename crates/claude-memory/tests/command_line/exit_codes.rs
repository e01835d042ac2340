//! Each exit code that the help documents.

use testkit::Home;

#[test]
fn asking_for_help_or_finding_nothing_is_no_error() {
    let home = Home::new();
    for arguments in [&[][..], &["help"], &["-h"], &["--help"], &["help", "config", "set"]] {
        assert!(home.cli(arguments).ok().contains("Usage: claude-memory"), "{arguments:?}");
    }
    assert!(home.cli(&["search", "unheard"]).ok().contains("Nothing found"));
}

#[test]
fn a_mistake_is_1_as_in_cc_simple_memory() {
    let home = Home::new();
    for arguments in [&["shwo"][..], &["show", "all-of-it"], &["stats", "--nope"], &["why", "0000000"]] {
        let output = home.cli(arguments);
        assert!(output.code == Some(1) && output.stdout.is_empty() && !output.stderr.is_empty(), "{output}");
    }
    assert!(home.cli(&["shwo"]).stderr.contains("'show'"));
}

#[test]
fn work_that_is_left_for_another_try_is_3() {
    let home = Home::new();
    home.fail_like("529");
    home.session().exchange("Never touch the vendor folder.").end();
    let output = home.cli(&["flush"]);
    assert_eq!(output.code, Some(3), "{output}");
}
