//! Implements Gemini CLI's transcripts. We have no hooks there.

mod directory;
mod message;
mod reader;
mod recording;
mod source;

pub(crate) use source::Transcripts;

#[cfg(test)]
mod tests;
