//! What holds for the command line as a whole.

mod completions;
mod exit_codes;
mod reference;
mod terminal;

testkit::every_file_is_declared!();
