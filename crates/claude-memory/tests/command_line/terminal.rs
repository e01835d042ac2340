//! Colour, and readers that go away.

use testkit::Home;

const ESCAPE: char = '\x1b';

#[test]
fn colour_is_left_out_of_pipes_and_json_and_under_no_color() {
    let home = Home::new();
    home.write_memory_md("- Amounts are stored as integer cents.\n");
    let coloured = || {
        [&["show"][..], &[], &["help", "search"], &["shwo"]]
            .map(|arguments| home.cli(arguments).to_string().contains(ESCAPE))
    };
    assert_eq!(coloured(), [false; 4]);
    home.set("CLICOLOR_FORCE", 1);
    assert_eq!(coloured(), [true; 4]);
    assert!(!home.cli(&["show", "--json"]).ok().contains(ESCAPE));
    home.set("NO_COLOR", 1);
    assert_eq!(coloured(), [false; 4]);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let home = Home::new();
    let commands =
        [&[][..], &["--help"], &["show"], &["stats", "--json"], &["completions", "zsh"], &["migrate"]];
    for arguments in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = home.run(home.command("claude-memory").args(arguments).stdout(writer), b"");
        assert_eq!(output.to_string(), "", "{arguments:?}");
    }
}
