//! Reads the settings: defaults, then the user's file, then what a project's file may change, then the environment.

mod connection;
mod derived;
mod file;
mod key;
mod layers;
mod opt_outs;
mod schema;
mod source;
mod value;

pub use connection::{Address, FullPath, GitUrl, Secret};
pub use layers::project_file;
pub use opt_outs::{has_opt_out_record, inherited_opt_out, predates_folder};
pub use schema::{
    Access, Git, KEYS, Key, ModelTask, Ranking, Recall, Semantic, Service, Settings, Spend, TABLES,
};
pub use source::{Problem, Source};
pub use toml::Value;
pub use value::{EmbeddingModel, OtherAgent, Protocol, Provider, Transport, Window};
