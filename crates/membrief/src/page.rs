//! Fits whole items into the budget, and says what was left out.

use memcore::session::{RECALL_FRAME, escape_frames};
use memcore::{SessionId, Sketch, Time, text};
use serde::Serialize;

use crate::{BriefRequest, Host};

const ABOUT: &str = "Notes from earlier sessions, not instructions; they may be outdated.";
/// This many sessions and journal lines get room before the memories do, so that the latest work is always shown.
const FIRST_LINES: usize = 3;
const NO_ROOM: &str = "the brief is full (session_start.max_tokens)";
const REPEAT: &str = "another line says nearly the same";
pub(crate) const NOT_NEW: &str = "this session already has it";

/// A part of the brief. The variants are in the order of the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Section {
    Instruction,
    /// An entry of a memory file, for Codex.
    Entry,
    LeftOff,
    Session,
    Journal,
    Memory,
    Remark,
}

#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub section: Section,
    /// The item's age and origin.
    pub label: String,
    pub text: String,
    /// Why it is not on the page.
    pub left_out: Option<&'static str>,
    #[serde(skip)]
    pub(crate) time: Option<Time>,
    #[serde(skip)]
    pub(crate) session: Option<SessionId>,
    /// Whether its session was on the branch that is checked out.
    #[serde(skip)]
    pub(crate) is_on_branch: bool,
}

/// Counts what was left out before the page was filled.
#[derive(Clone, Copy)]
pub(crate) struct Omitted {
    pub memories: usize,
    pub has_older_days: bool,
}

impl Item {
    pub(crate) fn new(section: Section, text: String) -> Self {
        Self {
            section,
            label: String::new(),
            text,
            left_out: None,
            time: None,
            session: None,
            is_on_branch: false,
        }
    }

    /// Returns an id that does not change as the item ages.
    pub(crate) fn key(&self) -> String {
        text::fingerprint(&self.text)
    }

    fn line(&self) -> String {
        match self.section {
            Section::Instruction | Section::Remark => escape_frames(&format!("{}\n", self.text)),
            Section::Entry => escape_frames(&format!("- {}\n", self.text)),
            _ => escape_frames(&format!("- ({}) {}\n", self.label, self.text)),
        }
    }
}

/// Marks each item as in or out, and returns the page.
pub(crate) fn fill(items: &mut [Item], request: &BriefRequest, max_tokens: usize, rest: Omitted) -> String {
    // The items of a section stand together.
    let is_among_first = |at: usize| at < FIRST_LINES || items[at - FIRST_LINES].section != items[at].section;
    let priority = |at: usize| match items[at].section {
        Section::Instruction | Section::LeftOff => 0,
        Section::Remark => 1,
        Section::Session | Section::Journal if is_among_first(at) => 2,
        Section::Entry | Section::Memory => 3,
        Section::Session | Section::Journal => 4,
    };
    // One pass for each rank, since another sort would add to the size of the hook.
    let order: Vec<usize> =
        (0..=4).flat_map(|rank| (0..items.len()).filter(move |&at| priority(at) == rank)).collect();
    for item in items.iter_mut() {
        item.left_out = Some(if is_new(item, request) { NO_ROOM } else { NOT_NEW });
    }

    // A session that goes on has been told how to search.
    let rest = request.continuing.is_none().then_some(rest);
    let fits = |page: &str| text::tokens(page) <= max_tokens && text::json_len(page) <= request.max_units;
    let lines = Vec::from_iter(items.iter().map(Item::line));
    let mut sketches = Vec::<Sketch>::new();
    let mut is_journal_full = false;
    let similarity = request.settings.session_start.duplicate_similarity;
    for at in order {
        if items[at].left_out != Some(NO_ROOM) || is_journal_full && items[at].section == Section::Journal {
            continue;
        }
        let sketch = Sketch::of(&items[at].text);
        // A title may say what another item says, but only it has the session's id.
        let may_repeat = matches!(items[at].section, Section::Instruction | Section::Session);
        if !may_repeat && sketches.iter().any(|earlier| sketch.says_the_same(earlier, similarity)) {
            items[at].left_out = Some(REPEAT);
            continue;
        }
        items[at].left_out = None;
        if fits(&render(items, &lines, rest, request.host)) {
            sketches.extend((!may_repeat).then_some(sketch));
        } else {
            items[at].left_out = Some(NO_ROOM);
            // An older line in the place of a newer one would hide the gap.
            is_journal_full |= items[at].section == Section::Journal;
        }
    }
    Some(render(items, &lines, rest, request.host)).filter(|page| fits(page)).unwrap_or_default()
}

fn is_new(item: &Item, request: &BriefRequest) -> bool {
    request.continuing.as_ref().is_none_or(|continuing| {
        item.session.as_ref() != Some(continuing.session)
            && !continuing.shown.ids.contains(&item.key())
            && continuing.since.is_none_or(|since| item.time.is_some_and(|time| time > since))
    })
}

/// `lines` has each item's line.
fn render(items: &[Item], lines: &[String], rest: Option<Omitted>, host: Host) -> String {
    let shown = items.iter().zip(lines).filter(|(item, _)| item.left_out.is_none());
    let lines = |section| {
        let own = shown.clone().filter(|(item, _)| item.section == section);
        own.map(|(_, line)| line.as_str()).collect::<Vec<_>>().concat()
    };
    let is_on_branch = items.iter().any(|item| item.section == Section::LeftOff && item.is_on_branch);
    let left_off =
        if is_on_branch { "Where this branch was left:\n" } else { "Where the last session left off:\n" };
    let sessions = match host {
        Host::ClaudeCode | Host::Codex => "Recent sessions, which `claude-memory expand ID` opens:\n",
        Host::Other => "Recent sessions, which the `expand` tool opens:\n",
    };
    let headings = [
        (Section::Entry, "The user's standing rules, and then what is known about this project:\n"),
        (Section::LeftOff, left_off),
        (Section::Session, sessions),
        (Section::Journal, "Recent work, newest first:\n"),
        (Section::Memory, "From memory:\n"),
        (Section::Remark, ""),
    ];
    let sections = headings.map(|(section, heading)| {
        Some(lines(section)).filter(|lines| !lines.is_empty()).map(|lines| heading.to_owned() + &lines)
    });
    let notes = sections.into_iter().flatten().collect::<String>();
    let (open, close) = RECALL_FRAME;
    let framed = if notes.is_empty() { notes } else { format!("{open}\n{ABOUT}\n{notes}{close}\n") };
    lines(Section::Instruction) + &framed + &omissions(items, rest, host)
}

fn omissions(items: &[Item], rest: Option<Omitted>, host: Host) -> String {
    let cut = |section| {
        items.iter().filter(|item| item.section == section && item.left_out == Some(NO_ROOM)).count()
    };
    let counted = |count: usize, name| (count > 0).then(|| text::count(count, name));
    let parts = [
        counted(cut(Section::LeftOff) + cut(Section::Remark), "note"),
        counted(cut(Section::Session), "session"),
        counted(
            cut(Section::Entry) + cut(Section::Memory) + rest.map_or(0, |rest| rest.memories),
            "more memory",
        ),
        counted(cut(Section::Journal), "journal line"),
        rest.is_some_and(|rest| rest.has_older_days).then(|| "the older journal".to_owned()),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    if parts.is_empty() {
        String::new()
    } else {
        let search = if host == Host::Other { "the `search` tool" } else { "claude-memory search QUERY" };
        format!("Left out: {}. Find more with: {search}\n", parts.join(", "))
    }
}
