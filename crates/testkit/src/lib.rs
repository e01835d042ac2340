//! Runs the real binaries in a scratch [`Home`], with a scripted stand-in for `claude`.
//!
//! Wait only through [`wait_until`] and [`Process`], which have deadlines.

mod binaries;
mod clock;
mod declared;
mod files;
mod home;
mod model;
mod models;
mod output;
mod paths;
mod process;
mod programs;
mod remote;
mod scratch;
pub mod server;
mod session;
#[cfg(target_os = "linux")]
pub mod trace;
mod wait;
mod workers;

pub use binaries::{binary, program_in};
pub use clock::{local_time, today};
pub use declared::undeclared_modules;
pub use files::{
    copy_folder, files_in, fixture, make_read_only, modified, read, set_modified, symlink, write,
};
pub use home::Home;
pub use memcore::platform::HOME_VARIABLE;
pub use model::{Call, Hold, Task};
pub use models::{converted_models, published_models};
pub use output::{Output, without_system_errors};
pub use paths::{native, relative, relocate};
pub use process::{Process, run};
pub use programs::{TEMPORARY_FOLDER_VARIABLE, place_binary};
pub use remote::Remote;
pub use scratch::Scratch;
pub use session::Session;
#[cfg(unix)]
pub use wait::shell_wait_until;
pub use wait::{SHORT_DEADLINE, wait_for_later_file_time, wait_until};
