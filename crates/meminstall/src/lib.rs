//! Looks after memcore's installation: setup, the models, the settings file, doctor, migration and uninstalling.

pub mod agents;
mod client;
pub mod config;
pub mod doctor;
mod error;
mod json_file;
mod link;
pub mod migrate;
mod permissions;
pub mod semantic;
pub mod setup;
pub mod uninstall;

pub use error::{Error, Result};
pub use link::{Link, LinkState};
