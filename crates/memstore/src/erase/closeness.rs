//! Says how close a text stands to the words that an entry came from. The closer, the more of it is erased.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Closeness {
    Elsewhere,
    /// The session that it was learnt from, and what a model wrote about that session.
    Source,
    /// The message that it quotes.
    Message,
}
