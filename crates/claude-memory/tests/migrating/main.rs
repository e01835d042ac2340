//! Taking over from the replaced tools, through the real binaries.

mod carried_settings;
mod client_settings;
mod detection;
mod misnamed_folders;
mod old_arguments;
mod support;
mod whole_home;

testkit::every_file_is_declared!();
