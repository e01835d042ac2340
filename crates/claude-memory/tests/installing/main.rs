//! The launcher, `setup`, `uninstall` and `doctor`, with stand-ins for cargo and the client.
//! The real ones are in `e2e/`.

mod doctor;
#[cfg(unix)]
mod launcher;
mod memory_folder;
mod setup;
mod support;
mod uninstall;

testkit::every_file_is_declared!();
