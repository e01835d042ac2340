//! Chooses how much of each item fits into the text that Claude gets after a compaction.

/// The priority of an item, or of a longer version of it. The first variant is cut first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    RoutineCommand,
    OlderCommand,
    /// More of a long message, a paste, the plan or a task.
    Detail,
    Brief,
    LastReply,
    Action,
    LongMessage,
    State,
    Answered,
    Plan,
    Task,
    ShortMessage,
    Pin,
    Decision,
    Correction,
}

impl Tier {
    /// Returns the name under which its cuts are counted. A shortened text shows its own cut.
    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::Detail => return None,
            Self::RoutineCommand => "routine commands",
            Self::OlderCommand | Self::Action => "files and commands",
            Self::LastReply => "reply of Claude's",
            Self::Brief | Self::Pin => "lines of the brief",
            Self::LongMessage => "long messages",
            Self::State => "notes on state",
            Self::Answered => "questions before short answers",
            Self::Plan => "plan",
            Self::Task => "open tasks",
            Self::ShortMessage => "older short messages",
            Self::Decision => "older decisions",
            Self::Correction => "older preferences and corrections",
        })
    }
}

pub(super) struct Item {
    pub heading: &'static str,
    /// The shortest comes first, and none has a higher tier than the one before it.
    pub versions: Vec<(Tier, String)>,
    /// The order of cutting within a tier.
    pub rank: usize,
    pub is_newer_than_notes: bool,
}

/// Returns how many of its versions each item keeps, after the fewest cuts with which `fits` holds.
pub(super) fn fit(items: &[Item], fits: impl Fn(&[usize]) -> bool) -> Vec<usize> {
    let mut cuts = Vec::new();
    for (at, item) in items.iter().enumerate() {
        // Every longest version goes before any shorter one, so that the items share the room.
        let key = |(size, (tier, _)): (usize, &(Tier, String))| (*tier, usize::MAX - size, item.rank, at);
        cuts.extend(item.versions.iter().enumerate().map(key));
    }
    cuts.sort_unstable();
    let after = |count: usize| {
        let mut kept: Vec<usize> = items.iter().map(|item| item.versions.len()).collect();
        cuts[..count].iter().for_each(|&(.., at)| kept[at] -= 1);
        kept
    };
    // The first cut adds the line that counts the cuts, so it may make the text longer.
    if fits(&after(0)) {
        return after(0);
    }
    after((0..cuts.len()).collect::<Vec<_>>().partition_point(|&count| !fits(&after(count))))
}
