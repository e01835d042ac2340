//! Lays out a session's memory for Claude, within a budget, and counts what does not fit.

use std::path::Path;

use super::budget::{self, Item, Tier};
use super::notes::{BLOCKERS, CONTEXT, DECISIONS, GOAL, PREFERENCES, STATE};
use super::{Digest, Notes, frame};
use crate::text;
use crate::transcript::is_narration;

const MAX_NOTE_CHARS: usize = 600;
const TASK_CHARS: usize = 120;
const REPLY_CHARS: usize = 500;
/// The commands before this many give way to longer versions of the messages.
const RECENT_COMMANDS: usize = 10;

const INTRODUCTION: &str = "A record of this session so far, not a new request. Lists run from oldest to \
    newest, and where two items disagree the later one holds.";
const LATE: &str =
    "These notes were not ready at the last compaction. What was said since then overrides them.\n";
const NEWER_THAN_NOTES: &str = "Said after the notes above were written:";

const BRIEF: &str = "From the session brief";
const CORRECTIONS: &str = "Corrections to remember";
const PLAN: &str = "The approved plan";
const TASKS: &str = "Open tasks";
const FILES: &str = "Files edited";
const COMMANDS: &str = "Commands that worked";
const OTHERS_WORDS: &str = "Messages that were relayed, pasted or approved";
const WORDS: &str = "The user's own words";
const REPLY: &str = "How Claude's last reply ended";
const HEADINGS: [&str; 14] = [
    DECISIONS,
    STATE,
    BLOCKERS,
    CONTEXT,
    PREFERENCES,
    CORRECTIONS,
    BRIEF,
    PLAN,
    TASKS,
    FILES,
    COMMANDS,
    OTHERS_WORDS,
    WORDS,
    REPLY,
];

/// Something that only the brief had told Claude, and that left its context with the compaction.
pub struct BriefLine {
    pub text: String,
    /// Whether it is a pin or the user's feedback.
    pub is_lasting: bool,
}

pub struct Recharge {
    pub notes: Option<Notes>,
    /// The most important line comes first.
    pub brief: Vec<BriefLine>,
    digest: Digest,
}

impl Recharge {
    pub fn new(notes: Option<Notes>, mut digest: Digest) -> Self {
        digest.prune();
        Self { notes: notes.filter(|_| !digest.opted_out), brief: Vec::new(), digest }
    }

    /// Returns the text, which is empty if there is nothing to remember. Paths in `directory` become
    /// relative.
    pub fn render(&self, directory: &Path, max_tokens: usize) -> String {
        let items = self.items(directory);
        // The brief's first line is its standing instruction, which is no memory.
        if items.len() <= self.brief.len().min(1) && self.goal().is_empty() {
            return String::new();
        }
        let under = |heading| (0..items.len()).filter(|&at| items[at].heading == heading).collect::<Vec<_>>();
        let order = HEADINGS.map(under).concat();
        let fits = |kept: &[usize]| {
            let text = self.format(&items, &order, kept);
            text::tokens(&text) <= max_tokens
                && text::utf16_len(&text) <= frame::MAX_INJECTED_UNITS - LATE.len()
        };
        self.format(&items, &order, &budget::fit(&items, fits))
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
        let mut items = Vec::from_iter(self.notes.iter().flat_map(note_items));
        items.extend(self.brief.iter().rev().enumerate().rev().map(|(rank, line)| {
            let tier = if line.is_lasting { Tier::Pin } else { Tier::Brief };
            item(BRIEF, rank, [(tier, format!("- {}", line.text))])
        }));
        items.extend(self.plan_item());
        items.extend(self.task_items());
        items.extend(self.action_items(directory));
        items.extend(self.message_items());
        let reply =
            self.digest.unanswered_reply().filter(|reply| !is_narration(reply) && !reply.ends_with(':'));
        let ending =
            reply.map(|reply| text::last_sentences(reply, REPLY_CHARS)).filter(|ending| !ending.is_empty());
        items.extend(ending.map(|ending| item(REPLY, 0, [(Tier::LastReply, format!("- {ending}"))])));
        items
    }

    fn plan_item(&self) -> Option<Item> {
        let plan = self.digest.plan.as_ref()?;
        let place = match plan.file.as_str() {
            "" => format!("line {} of {}", plan.line, self.digest.transcript.display()),
            file => file.to_owned(),
        };
        let versions = plan.outlines().map(|outline| format!("{outline}\nThe whole plan is in {place}"));
        Some(item(PLAN, usize::MAX, with_detail(Tier::Plan, versions)))
    }

    fn task_items(&self) -> impl Iterator<Item = Item> {
        // The tasks that come next are cut last.
        self.digest.tasks.open.iter().rev().enumerate().rev().map(|(rank, task)| {
            let number = task.id.parse().map(|number: u32| format!("#{number} ")).unwrap_or_default();
            let status = if task.is_in_progress { "(in progress) " } else { "" };
            let subjects = [text::shorten_to_sentence(&task.subject, TASK_CHARS), task.subject.clone()];
            item(
                TASKS,
                rank,
                with_detail(Tier::Task, subjects.map(|subject| format!("- {number}{status}{subject}"))),
            )
        })
    }

    fn action_items(&self, directory: &Path) -> Vec<Item> {
        let (mut items, mut commands) = (Vec::new(), 0);
        let actions = self.digest.actions.iter().zip(self.digest.routine_actions());
        for (rank, (action, is_routine)) in actions.enumerate().rev() {
            let path = Path::new(&action.text);
            let shown = crate::files::name_in(directory, path).filter(|_| action.is_edit);
            let shown = shown.as_ref().map_or(path, Path::new);
            commands += usize::from(!action.is_edit && !is_routine);
            let (heading, tier) = match action.is_edit {
                true => (FILES, Tier::Action),
                false if is_routine => (COMMANDS, Tier::RoutineCommand),
                false if commands > RECENT_COMMANDS => (COMMANDS, Tier::OlderCommand),
                false => (COMMANDS, Tier::Action),
            };
            items.push(item(heading, rank, [(tier, format!("- {}", shown.display()))]));
        }
        items.reverse();
        items
    }

    fn message_items(&self) -> impl Iterator<Item = Item> {
        let mut ranks = vec![0; self.digest.messages.len()];
        self.digest.cut_order().into_iter().enumerate().for_each(|(rank, at)| ranks[at] = rank);
        self.digest.messages.iter().zip(ranks).map(|(message, rank)| {
            let tier = if message.is_long { Tier::LongMessage } else { Tier::ShortMessage };
            let line = |text: &String| match message.occasion.as_str() {
                "" => format!("- {text}"),
                occasion => format!("- ({occasion}) {text}"),
            };
            let mut versions =
                with_detail(tier, [&message.text].into_iter().chain(&message.longer).map(line));
            let answering = |words| (Tier::Answered, format!("- (answering \"{words}\") {}", message.text));
            versions.extend(message.answers.as_ref().map(answering));
            let heading = if message.is_from_others { OTHERS_WORDS } else { WORDS };
            let is_newer_than_notes = self.notes.as_ref().is_some_and(|notes| message.line > notes.last_line);
            Item { is_newer_than_notes, ..item(heading, rank, versions) }
        })
    }

    /// `order` has the items' positions as they stand on the page.
    fn format(&self, items: &[Item], order: &[usize], kept: &[usize]) -> String {
        let mut page = format!("{}\n{INTRODUCTION}\n", frame::OPEN);
        if !self.goal().is_empty() {
            page.extend(["\n### ", GOAL, "\n", &frame::escape_frames(&self.goal()), "\n"]);
        }
        let mut previous: Option<&Item> = None;
        for &at in order.iter().filter(|&&at| kept[at] > 0) {
            let item = &items[at];
            previous.take_if(|previous| previous.heading != item.heading);
            if previous.is_none() {
                page.extend(["\n### ", item.heading, "\n"]);
            }
            if item.is_newer_than_notes && !previous.is_some_and(|item| item.is_newer_than_notes) {
                page.extend([NEWER_THAN_NOTES, "\n"]);
            }
            page += &item.versions[kept[at] - 1].1;
            page.push('\n');
            previous = Some(item);
        }
        self.omissions(items, kept).iter().for_each(|line| page.extend([line, "\n"]));
        page + frame::CLOSE + "\n"
    }

    fn omissions(&self, items: &[Item], kept: &[usize]) -> Vec<String> {
        let Digest { dropped_actions, dropped_long_messages, dropped_messages, tasks, .. } = &self.digest;
        let mut cuts = vec![
            (Tier::Action, *dropped_actions),
            (Tier::LongMessage, *dropped_long_messages),
            (Tier::ShortMessage, *dropped_messages),
            (Tier::Task, tasks.dropped),
        ];
        for (tier, _) in items.iter().zip(kept).filter_map(|(item, &kept)| item.versions.get(kept)) {
            match cuts.last_mut() {
                Some((last, count)) if last == tier => *count += 1,
                _ => cuts.push((*tier, 1)),
            }
        }
        cuts.sort_unstable();
        let mut counts: Vec<(&str, usize)> = Vec::new();
        for (name, count) in cuts.into_iter().filter_map(|(tier, count)| Some((tier.name()?, count))) {
            match counts.iter_mut().find(|(known, _)| *known == name) {
                Some((_, sum)) => *sum += count,
                None => counts.push((name, count)),
            }
        }
        let counted =
            counts.iter().filter(|(_, count)| *count > 0).map(|(name, count)| format!("{count} {name}"));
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

fn note_items(notes: &Notes) -> Vec<Item> {
    let lists = [
        (STATE, Tier::State, &notes.state),
        (CONTEXT, Tier::State, &notes.context),
        (BLOCKERS, Tier::State, &notes.blockers),
        (DECISIONS, Tier::Decision, &notes.decisions),
        (PREFERENCES, Tier::Correction, &notes.preferences),
        (CORRECTIONS, Tier::Correction, &notes.corrections),
    ];
    let mut items = Vec::new();
    for (heading, tier, list) in lists {
        for note in list {
            // session-recharge's files keep corrections under Important Context, unlabelled.
            let is_correction = heading == CONTEXT && text::looks_like_rule(note);
            let tier = if is_correction { Tier::Correction } else { tier };
            items.push(item(heading, 0, [(tier, format!("- {}", text::shorten(note, MAX_NOTE_CHARS)))]));
        }
    }
    items
}

fn item(heading: &'static str, rank: usize, versions: impl IntoIterator<Item = (Tier, String)>) -> Item {
    let versions = versions.into_iter().map(|(tier, line)| (tier, frame::escape_frames(&line))).collect();
    Item { heading, versions, rank, is_newer_than_notes: false }
}

/// Gives the first version this tier. The longer ones get only the room that is left over.
fn with_detail(tier: Tier, versions: impl IntoIterator<Item = String>) -> Vec<(Tier, String)> {
    [tier].into_iter().chain(std::iter::repeat(Tier::Detail)).zip(versions).collect()
}
