//! The names that people guess, and what a typo is answered with.

use testkit::Home;

#[test]
fn list_and_status_do_what_people_expect() {
    let home = Home::new();
    home.cli(&["remember", "Use pnpm.", "--before", "npm install"]).ok();
    for (guess, command) in [
        ("list", "show"),
        ("list global", "show global"),
        ("status", "stats"),
        ("rules list", "rules"),
        ("review list", "review"),
    ] {
        let [guessed, meant] = [guess, command].map(|line| home.cli(&Vec::from_iter(line.split(' '))).ok());
        assert_eq!(guessed, meant);
    }
}

#[test]
fn a_typo_is_never_answered_with_a_hidden_command() {
    let home = Home::new();
    for (typo, hidden) in
        [("workr", "worker"), ("slas", "slash"), ("catchup", "catch-up"), ("flash", "slash")]
    {
        for arguments in [&[typo][..], &["help", typo]] {
            let error = home.cli(arguments).failure();
            assert!(error.contains("unrecognized subcommand") && !error.contains(hidden), "{error}");
        }
    }
    assert!(home.cli(&["flash"]).failure().contains("'flush'"));
}
