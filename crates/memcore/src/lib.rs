//! Models the user's data for every other crate: projects, memory files, sessions and settings.
//!
//! There is no database, network or model here, and the environment and the time are passed in.

mod calendar;
pub mod client_process;
pub mod client_settings;
mod clones;
mod command_name;
mod environment;
mod error;
pub mod extra_notes;
pub mod files;
mod forgotten;
mod front_matter;
mod git;
pub mod injected;
pub mod journals;
mod layout;
pub mod log;
pub mod memory;
pub mod notice;
pub mod platform;
pub mod program;
mod project;
mod redact;
pub mod session;
mod session_id;
pub mod settings;
pub mod text;
pub mod transcript;
mod vector;
pub mod welcome;

pub use calendar::{from_local, local_date};
pub use client_settings::cleanup_period_days;
pub use clones::clones;
pub use command_name::runnable;
pub use environment::Environment;
pub use error::{Diagnosis, Error, Result};
pub use forgotten::{Forgotten, Passage, Tombstone};
pub use git::{is_branch_name, plain_remote, repository_root};
pub use layout::Layout;
pub use memory::redaction::{markdown_without_private, redact_markdown};
pub use project::{IgnoredFolder, Project, WhyIgnored, claim_key, decode_folder, encode_path, is_folder_for};
pub use redact::{redact, visible};
pub use session_id::SessionId;
pub use settings::Settings;
pub use text::Sketch;
pub use vector::{Signs, Vector};

pub type Time = chrono::DateTime<chrono::Utc>;

#[cfg(test)]
fn seeded_cases() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
