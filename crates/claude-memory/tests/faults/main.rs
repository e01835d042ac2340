//! Nothing is lost, repeated or left behind when things go wrong. docs/contributing.md has the long form.

mod bounds;
mod clock;
#[cfg(unix)]
mod crowd;
mod database;
mod formats;
#[cfg(target_os = "linux")]
mod growth;
#[cfg(target_os = "linux")]
mod hook_costs;
#[cfg(target_os = "linux")]
mod idle_worker;
mod index;
#[cfg(target_os = "linux")]
mod interruptions;
mod limits;
mod private_tags;
mod prompts;
mod saved_forms;
#[cfg(target_os = "linux")]
mod scenes;
mod secrets;
mod support;
mod transcripts;
#[cfg(target_os = "linux")]
mod unwritable;

testkit::every_file_is_declared!();
