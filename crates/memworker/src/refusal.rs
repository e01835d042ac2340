//! The reasons for which a model's operation is refused.

/// Each text is the name of a stored counter and a key in the JSON of `stats`, so it cannot be reworded.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("malformed")]
    Malformed,
    #[error("evidence not found")]
    NoEvidence,
    #[error("global entry not in the user's typed words")]
    NotUsersWords,
    #[error("global change from an unattended session")]
    Unattended,
    #[error("unknown entry")]
    UnknownEntry,
    #[error("entry changed meanwhile")]
    Changed,
    #[error("pinned entry")]
    Pinned,
    #[error("removed before, and no newer evidence")]
    Tombstone,
    #[error("an old session against a newer entry")]
    Outdated,
    #[error("too many removals")]
    TooManyRemovals,
    #[error("too many additions")]
    TooManyAdditions,
    #[error("too long")]
    TooLong,
    #[error("would lose a command, path, number or link")]
    Lossy,
    #[error("says what no entry said")]
    Invented,
    #[error("not borne out by its evidence")]
    Unfounded,
    #[error("a command, path, address or number that its source lacks")]
    UnknownName,
    #[error("global entry from a one-off request")]
    OneOff,
    #[error("a merge that leaves out one of its entries")]
    DropsPart,
    #[error("seen in too few sessions")]
    TooFewSessions,
    #[error("trigger not from the user's typed words")]
    UntypedTrigger,
    #[error("malformed trigger")]
    BadTrigger,
    #[error("trigger would hold too many calls")]
    BroadTrigger,
    #[error("the user has set this entry's trigger")]
    UsersTrigger,
    #[error("rejected in review")]
    Rejected,
    #[error("already in a file that it was promoted to")]
    Promoted,
}

pub(crate) fn require(condition: bool, refusal: Refusal) -> Result<(), Refusal> {
    condition.then_some(()).ok_or(refusal)
}
