//! One file for each command.

pub mod backfill;
pub mod brief;
pub mod compact_archive;
pub mod config;
pub mod decisions;
pub mod expand;
pub mod extract;
pub mod flush;
pub mod forget;
pub mod gc;
pub mod history;
pub mod index;
pub mod log;
pub mod pin;
pub mod preferences;
pub mod recharge;
pub mod remember;
pub mod restore;
pub mod search;
pub mod show;
pub mod slash;
pub mod stats;
pub mod undo;
pub mod why;
pub mod worker;
