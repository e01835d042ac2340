//! What holds for the command line as a whole.

#[cfg(unix)]
mod command_name;
mod completions;
mod exit_codes;
mod overviews;
mod reference;
mod skill_settings;
mod suggestions;
mod terminal;

testkit::every_file_is_declared!();
