//! Asks a model, within the spending caps. A model has no tools and touches no file.

mod caps;
mod client;
mod error;
mod failure;
mod http;
mod pause;
mod payer;
mod price;
mod provider;
mod request;
mod result;
mod schema;
mod spend;

pub use caps::{SHARE_BESIDES_NOTES, cap_advice, cap_reached, report_cap};
pub use client::{SAFE_MODE, find_client, required_flags};
pub use error::{Error, Result};
pub use failure::Failure;
pub use pause::{ActivePause, active_pause};
pub use payer::{Payer, report_obstacle, route};
pub use price::Price;
use price::full_model_name;
use provider::Reply;
pub use request::{Request, Task};
pub use spend::ask;
