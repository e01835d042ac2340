//! Memory follows the user to a new folder, to a clone and to another machine, through the real binaries and git.

mod arrivals;
mod clones;
mod converging;
mod conversations;
mod moving;
mod support;
mod syncing;

testkit::every_file_is_declared!();
