//! Lays out a session's memory for Claude, within a budget, and counts what does not fit.

use std::path::Path;

use super::notes::{BLOCKERS, CONTEXT, DECISIONS, GOAL, PREFERENCES, STATE};
use super::{Digest, Notes, frame};
use crate::text;

const MAX_NOTE_CHARS: usize = 600;

const INTRODUCTION: &str = "A record of this session so far, not a new request. Lists run from oldest to \
    newest, and where two items disagree the later one holds.";
const LATE: &str =
    "These notes were not ready at the last compaction. What was said since then overrides them.\n";
const NEWER_THAN_NOTES: &str = "Said after the notes above were written:";

const CORRECTIONS: &str = "Corrections to remember";
const FILES: &str = "Files edited";
const COMMANDS: &str = "Commands that worked";
const OTHERS_WORDS: &str = "Messages that were relayed, pasted or approved";
const WORDS: &str = "The user's own words";
const HEADINGS: [&str; 10] =
    [DECISIONS, STATE, BLOCKERS, CONTEXT, PREFERENCES, CORRECTIONS, FILES, COMMANDS, OTHERS_WORDS, WORDS];

/// The priority of an item. The first variant is cut first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Action,
    LongMessage,
    State,
    ShortMessage,
    Decision,
    Correction,
}

const TIERS: [(Tier, &str); 6] = [
    (Tier::Action, "files and commands"),
    (Tier::LongMessage, "long messages"),
    (Tier::State, "notes on state"),
    (Tier::ShortMessage, "older short messages"),
    (Tier::Decision, "older decisions"),
    (Tier::Correction, "older preferences and corrections"),
];

struct Item {
    heading: &'static str,
    tier: Tier,
    /// The order of cutting within the tier.
    rank: usize,
    line: String,
    is_newer_than_notes: bool,
}

pub struct Recharge {
    pub notes: Option<Notes>,
    digest: Digest,
}

impl Recharge {
    pub fn new(notes: Option<Notes>, mut digest: Digest) -> Self {
        digest.prune();
        Self { notes: notes.filter(|_| !digest.opted_out), digest }
    }

    /// Returns the text, which is empty if there is nothing to remember. Paths in `directory` become
    /// relative.
    pub fn render(&self, directory: &Path, max_tokens: usize) -> String {
        let items = self.items(directory);
        if items.is_empty() && self.goal().is_empty() {
            return String::new();
        }
        let mut cut_order: Vec<usize> = (0..items.len()).collect();
        cut_order.sort_by_key(|&at| (items[at].tier, items[at].rank));
        let render = |cuts: usize| self.format(&items, &cut_order[..cuts]);
        let fits = |text: &str| {
            text::tokens(text) <= max_tokens
                && text::utf16_len(text) <= frame::MAX_INJECTED_UNITS - LATE.len()
        };
        let whole = render(0);
        if fits(&whole) {
            return whole;
        }
        let counts: Vec<usize> = (0..items.len()).collect();
        render(counts.partition_point(|&cuts| !fits(&render(cuts))))
    }

    /// Renders notes that reach Claude some time after the compaction.
    pub fn render_late(&self, max_tokens: usize) -> String {
        let text = self.render(Path::new(""), max_tokens.saturating_sub(text::tokens(LATE)));
        text.replacen(INTRODUCTION, &format!("{LATE}{INTRODUCTION}"), 1)
    }

    fn goal(&self) -> String {
        self.notes.as_ref().map(|notes| text::shorten(&notes.goal, MAX_NOTE_CHARS)).unwrap_or_default()
    }

    fn items(&self, directory: &Path) -> Vec<Item> {
        let mut items = Vec::new();
        let mut push = |heading, tier, rank, line: String, is_newer_than_notes| {
            items.push(Item { heading, tier, rank, line: frame::escape_frames(&line), is_newer_than_notes });
        };
        if let Some(notes) = &self.notes {
            let lists = [
                (STATE, Tier::State, &notes.state),
                (CONTEXT, Tier::State, &notes.context),
                (BLOCKERS, Tier::State, &notes.blockers),
                (DECISIONS, Tier::Decision, &notes.decisions),
                (PREFERENCES, Tier::Correction, &notes.preferences),
                (CORRECTIONS, Tier::Correction, &notes.corrections),
            ];
            for (heading, tier, list) in lists {
                for note in list {
                    // session-recharge's files keep corrections under Important Context, unlabelled.
                    let is_correction = heading == CONTEXT && text::looks_like_rule(note);
                    let tier = if is_correction { Tier::Correction } else { tier };
                    push(heading, tier, 0, format!("- {}", text::shorten(note, MAX_NOTE_CHARS)), false);
                }
            }
        }
        for (rank, action) in self.digest.actions.iter().enumerate() {
            let path = Path::new(&action.text);
            let shown = path.strip_prefix(directory).ok().filter(|_| action.is_edit).unwrap_or(path);
            let heading = if action.is_edit { FILES } else { COMMANDS };
            push(heading, Tier::Action, rank, format!("- {}", shown.display()), false);
        }
        let mut ranks = vec![0; self.digest.messages.len()];
        self.digest.cut_order().into_iter().enumerate().for_each(|(rank, at)| ranks[at] = rank);
        for (message, rank) in self.digest.messages.iter().zip(ranks) {
            let tier = if message.is_long { Tier::LongMessage } else { Tier::ShortMessage };
            let line = match message.occasion.as_str() {
                "" => format!("- {}", message.text),
                occasion => format!("- ({occasion}) {}", message.text),
            };
            let is_newer = self.notes.as_ref().is_some_and(|notes| message.line > notes.last_line);
            let heading = if message.is_from_others { OTHERS_WORDS } else { WORDS };
            push(heading, tier, rank, line, is_newer);
        }
        items
    }

    fn format(&self, items: &[Item], cut: &[usize]) -> String {
        let mut kept = vec![true; items.len()];
        cut.iter().for_each(|&at| kept[at] = false);
        let mut lines = vec![frame::OPEN.to_owned(), INTRODUCTION.to_owned()];
        if !self.goal().is_empty() {
            lines.push(format!("\n### {GOAL}\n{}", frame::escape_frames(&self.goal())));
        }
        for heading in HEADINGS {
            let mut previous: Option<&Item> = None;
            for (item, _) in items.iter().zip(&kept).filter(|(item, kept)| **kept && item.heading == heading)
            {
                if previous.is_none() {
                    lines.push(format!("\n### {heading}"));
                }
                if item.is_newer_than_notes && !previous.is_some_and(|item| item.is_newer_than_notes) {
                    lines.push(NEWER_THAN_NOTES.to_owned());
                }
                lines.push(item.line.clone());
                previous = Some(item);
            }
        }
        lines.extend(self.omissions(items, cut));
        lines.push(frame::CLOSE.to_owned());
        lines.join("\n") + "\n"
    }

    fn omissions(&self, items: &[Item], cut: &[usize]) -> Vec<String> {
        let counted = TIERS.iter().filter_map(|(tier, name)| {
            let never_cached = match tier {
                Tier::Action => self.digest.dropped_actions,
                Tier::LongMessage => self.digest.dropped_long_messages,
                Tier::ShortMessage => self.digest.dropped_messages,
                _ => 0,
            };
            let count = never_cached + cut.iter().filter(|&&at| items[at].tier == *tier).count();
            (count > 0).then(|| format!("{count} {name}"))
        });
        let counted = counted.collect::<Vec<_>>().join(", ");
        let mut lines = Vec::new();
        if !counted.is_empty() {
            lines.push(format!("\nLeft out to fit the budget: {counted}."));
        }
        if self.digest.skipped_bytes > 0 {
            let megabytes = self.digest.skipped_bytes.div_ceil(1 << 20);
            lines.push(format!(
                "\nLeft out: {megabytes} MB of older transcript that is too much to read here."
            ));
        }
        lines
    }
}
