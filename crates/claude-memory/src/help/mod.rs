//! Lays out the help: the commands in groups, the examples and the exit codes.

mod examples;
mod groups;

use anstyle::Style;
use clap::error::{ContextKind, ContextValue};
use clap::{Command, CommandFactory};

use crate::cli::Cli;
use crate::exit::MEANINGS;
use crate::output::{FAINT, STRONG, paint};
use examples::EXAMPLES;
use groups::GROUPS;

/// As clap's own.
const HEADING: Style = Style::new().bold().underline();

pub fn command() -> Command {
    let command = Cli::command();
    let more = "`claude-memory help COMMAND` shows a command's options and examples.";
    let closing = format!("{}\n{MEANINGS}\n\n{more}", paint(HEADING, "Exit codes:"));
    // clap can only list all commands under one heading.
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}\n\n{}\n{{options}}{{after-help}}",
        grouped_commands(&command),
        paint(HEADING, "Options:"),
    );
    command.help_template(template).after_help(closing).mut_subcommands(|command| with_examples(command, ""))
}

/// Takes the hidden commands out of the ones that clap suggests for a typo.
pub fn without_hidden_suggestions(mut error: clap::Error) -> clap::Error {
    if let Some(ContextValue::Strings(mut names)) = error.remove(ContextKind::SuggestedSubcommand) {
        let command = Cli::command();
        names.retain(|name| !command.find_subcommand(name).is_some_and(Command::is_hide_set));
        if !names.is_empty() {
            error.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(names));
        }
    }
    error
}

fn grouped_commands(all: &Command) -> String {
    let width = all.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or_default();
    let line = |command: &Command| {
        let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
        let aliases: String =
            command.get_visible_aliases().map(|alias| format!(" (also `{alias}`)")).collect();
        format!("\n  {}  {about}{aliases}", paint(STRONG, format!("{name:<width$}")))
    };
    let group = |(heading, names): &(&str, &[&str])| {
        let lines: String = names.iter().filter_map(|name| all.find_subcommand(name)).map(line).collect();
        paint(HEADING, format!("{heading}:")) + &lines
    };
    GROUPS.iter().map(group).collect::<Vec<_>>().join("\n\n")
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
    fn every_visible_command_is_in_one_group() {
        let grouped: Vec<&str> = GROUPS.iter().flat_map(|(_, names)| *names).copied().collect();
        for command in command().get_subcommands() {
            let times = grouped.iter().filter(|name| **name == command.get_name()).count();
            let wanted = usize::from(!command.is_hide_set());
            assert_eq!(times, wanted, "list `{}` in help/groups.rs, unless it is hidden", command.get_name());
        }
        assert_eq!(grouped.into_iter().find(|name| command().find_subcommand(name).is_none()), None);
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
