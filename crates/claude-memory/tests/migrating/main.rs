//! Taking over from the replaced tools, through the real binaries.

mod carried_settings;
mod client_settings;
mod detection;
// cc-simple-memory misnamed only paths that start with a slash.
#[cfg(unix)]
mod misnamed_folders;
mod old_arguments;
mod support;
mod whole_home;

testkit::every_file_is_declared!();
