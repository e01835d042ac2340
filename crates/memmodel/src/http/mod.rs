//! The providers that are called over HTTP.

mod answer;
mod anthropic;
mod dialect;
mod model;
mod openai;

pub(crate) use model::HttpModel;
