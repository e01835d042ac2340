//! Asks a model, within the spending caps. A model has no tools and touches no file.

mod caller;
mod caps;
mod client;
mod client_result;
mod error;
mod http;
mod model;
mod pause;
mod price;
mod request;
mod schema;
mod task;

pub use caller::Caller;
pub use caps::{Cap, SHARE_BESIDES_NOTES};
pub use client::{SAFE_MODE, find_client, required_flags};
pub use error::{Error, Result};
pub use pause::ActivePause;
pub use price::Price;
pub use request::{Request, system_prompt};
pub use schema::schema_of;
pub use task::Task;
