//! Rules that act. A rule is a memory entry with a trigger, which names the tool calls that must wait until Claude
//! has read the entry. A lesson is a rule that memcore works out from calls that keep failing.
//!
//! There is no database here, so that the `tool-guard` hook can use all of it.

mod activity;
mod call;
pub mod file;
mod guard;
mod here_documents;
mod history;
mod holds;
pub mod lessons;
mod powershell;
mod rule;
mod shell;
mod suggest;
mod trigger;
mod wording;

pub use guard::{Guard, Verdict};
pub use history::{History, MAX_HELD_PERCENT, PastSession, Trial};
pub use holds::{HoldLog, Tally};
pub use suggest::triggers_for;
pub use trigger::{Before, Trigger, TriggerError};
