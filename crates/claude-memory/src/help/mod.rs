//! Adds the examples and the exit codes to the help.

mod examples;

use anstyle::Style;
use clap::{Command, CommandFactory};

use crate::cli::Cli;
use crate::exit::MEANINGS;
use crate::output::{FAINT, paint};
use examples::EXAMPLES;

/// As clap's own.
const HEADING: Style = Style::new().bold().underline();

pub fn command() -> Command {
    let more = "`claude-memory help COMMAND` shows a command's options and examples.";
    let closing = format!("{}\n{MEANINGS}\n\n{more}", paint(HEADING, "Exit codes:"));
    Cli::command().after_help(closing).mut_subcommands(|command| with_examples(command, ""))
}

/// `parents` is the words before the command's name, each followed by a space.
fn with_examples(command: Command, parents: &str) -> Command {
    let path = format!("{parents}{} ", command.get_name());
    let command = command.mut_subcommands(|inner| with_examples(inner, &path));
    let examples: Vec<String> = EXAMPLES
        .iter()
        .filter(|(arguments, _)| format!("{arguments} ").starts_with(&path))
        .map(|(arguments, purpose)| {
            format!("  {}\n  claude-memory {arguments}", paint(FAINT, format!("# {purpose}")))
        })
        .collect();
    if examples.is_empty() {
        return command;
    }
    command.after_help(format!("{}\n{}", paint(HEADING, "Examples:"), examples.join("\n\n")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_visible_command_has_an_example() {
        let mut commands: Vec<Command> = command().get_subcommands().cloned().collect();
        while let Some(command) = commands.pop() {
            let is_covered = command.is_hide_set() || command.get_after_help().is_some();
            assert!(is_covered, "add an example of `{}` to help/examples.rs", command.get_name());
            commands.extend(command.get_subcommands().cloned());
        }
    }

    #[test]
    fn every_example_parses() {
        for (arguments, _) in EXAMPLES {
            let words = shlex::split(&format!("claude-memory {arguments}")).unwrap();
            let before_the_shell = words.into_iter().take_while(|word| word != ">" && word != "|");
            let error = command().try_get_matches_from(before_the_shell).err();
            assert_eq!(error.map(|error| error.to_string()), None, "{arguments}");
        }
    }
}
