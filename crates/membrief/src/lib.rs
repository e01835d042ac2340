//! Composes the brief that a session starts with: memory that the client has not loaded, within a budget.
//!
//! `candidates` reads the memories, `score` rates them, `choose` takes the best, and `page` fits them beside
//! the journal. The worker computes `state` beforehand, because a hook opens no database and runs no git.

mod brief;
mod candidates;
mod choose;
mod entries;
mod inputs;
mod journal;
mod page;
mod profile;
mod relevance;
mod request;
mod score;
mod session_keywords;
mod shortlist;
pub mod state;
mod subagent;

pub use brief::{Brief, budget_notice, entries_to_repeat, lines_to_repeat};
pub use choose::Judged;
pub use page::{Item, Section};
pub use profile::Profile;
pub use request::{BriefRequest, Continuing, Host};
pub use session_keywords::keywords;
pub use subagent::for_subagent;
