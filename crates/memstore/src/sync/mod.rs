//! Keeps memory in step with the user's other machines, whatever the order of their syncs and their clocks.
//!
//! Each memory file is a replica. `state` compares it with its stored `versions` and raises those that have
//! changed. Other machines' replicas are joined into one, what wins over ours is handed to `merge`, and the result
//! is what this machine publishes. How the files travel is the worker's business.

mod conversations;
mod exchange;
mod file;
mod local;
mod replica;
mod state;
#[cfg(test)]
mod tests;
mod versions;

pub use conversations::{Conversation, conversation_of, is_wanted, take_in};
pub use exchange::{Exchanged, due_purges, exchange};
pub use replica::{Replica, Unreadable};
