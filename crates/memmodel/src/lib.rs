//! Asks a model, within the spending caps. A model has no tools and touches no file.

mod caps;
mod client;
mod client_result;
mod error;
mod failure;
mod http;
mod model;
mod pause;
mod payer;
mod price;
mod provider;
mod request;
mod schema;
mod spend;
mod task;

pub use caps::{Cap, SHARE_BESIDES_NOTES};
pub use client::{SAFE_MODE, find_client, required_flags};
pub use error::{Error, Result};
pub use failure::Failure;
pub use pause::{ActivePause, active_pause};
pub use payer::Payer;
pub use price::Price;
pub use provider::check_account;
pub use request::{Request, system_prompt};
pub use schema::schema_of;
pub use spend::ask;
pub use task::Task;
