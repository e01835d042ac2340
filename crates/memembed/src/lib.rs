//! Runs the local models that compare texts by meaning: one embeds a text, and one reranks answers.
//!
//! They are all small BERT encoders. `bert` wires their layers to the vectorised kernels of rten, which has no
//! reader for safetensors, the one form in which every model is published.

mod bert;
mod catalogue;
mod convert;
mod embedder;
mod encoder;
mod linear;
mod model_file;
mod reranker;
mod tokenizer;

pub use catalogue::{HubFile, Model};
pub use embedder::Embedder;
pub use encoder::Threads;
pub use reranker::Reranker;

/// The one way to fail is a model that cannot be used, and the fix is always to set it up again.
pub type Result<T> = std::result::Result<T, memcore::Diagnosis>;
