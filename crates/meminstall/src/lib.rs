//! Looks after memcore's installation: setting it up, checking it, and removing it.

mod client;
mod error;
mod health;
mod hooks;
mod link;
pub mod permissions;
mod plugin;
mod removal;

pub use client::{ClientCommand, Installed, Login};
pub use error::{Error, Result};
pub use health::{collisions, index_items};
pub use hooks::{Trial, try_hooks};
pub use link::{Link, LinkState};
pub use plugin::own_plugin;
use plugin::{NAME, is_plugin};
pub use removal::{Removal, purged_paths, uninstall};
