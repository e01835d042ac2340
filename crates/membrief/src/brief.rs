//! Puts the brief together from its parts.

use std::path::PathBuf;

use memcore::memory::{decisions, topic};
use memcore::session::{BRIEF_OPENING, BriefLine, Shown};
use memcore::{Passage, Settings, Time, files, redact, text};
use serde::Serialize;

use crate::inputs::BriefInputs;
use crate::shortlist::Shortlist;
use crate::state::{GitContext, LeftOff, ProjectState};
use crate::{BriefRequest, Host, Item, Judged, Section, choose, entries, journal, page};

/// This many tokens fit under the client's cap on a hook's output.
const MAX_TOKENS: usize = 2_400;
const MAX_PATH_CHARS: usize = 500;
const MAX_BLOCKERS: usize = 5;
/// The room that entries add to `session_start.max_tokens`, which is for what comes on top of them.
const ENTRY_TOKENS: usize = 1_650;
/// More than this many would not fit.
const MAX_ENTRIES: usize = 150;

#[derive(Debug, Serialize)]
pub struct Brief {
    pub text: String,
    pub tokens: usize,
    pub max_tokens: usize,
    pub branch: Option<String>,
    /// Everything that competed for the page, with why each item is in or out.
    pub items: Vec<Item>,
    pub memories: Vec<Judged>,
    /// The errors of files that could not be read.
    pub warnings: Vec<String>,
    /// Whether something that the worker computes was missing or out of date.
    #[serde(skip)]
    pub needs_worker: bool,
}

/// Returns a notice if the budget is more than the client allows.
pub fn budget_notice(settings: &Settings) -> Option<String> {
    let wanted = settings.session_start.max_tokens;
    (wanted > MAX_TOKENS).then(|| format!("session_start.max_tokens = {wanted} is lowered to {MAX_TOKENS}, since Claude Code takes only 10,000 characters from a hook."))
}

impl Brief {
    /// Composes the brief from the cached shortlist of memories, if that is up to date.
    pub fn compose(request: &BriefRequest) -> Self {
        Self::with(request, |request, inputs| Shortlist::load(request, inputs, true))
    }

    /// Says whether `prepare` has nothing to do.
    pub fn is_prepared(request: &BriefRequest) -> bool {
        Shortlist::is_cached(request, &BriefInputs::load(request))
    }

    /// Updates the cached shortlist, so that the hook finds it ready.
    pub fn prepare(request: &BriefRequest) {
        Shortlist::load(request, &BriefInputs::load(request), false);
    }

    /// Composes the same brief, and gives a reason for every candidate.
    pub fn explain(request: &BriefRequest) -> Self {
        Self::with(request, Shortlist::of_all)
    }

    fn with(request: &BriefRequest, shortlist: fn(&BriefRequest, &BriefInputs) -> Shortlist) -> Self {
        let now = request.now;
        let inputs = BriefInputs::load(request);
        let mut shortlist = shortlist(request, &inputs);
        let mut warnings = std::mem::take(&mut shortlist.warnings);
        let (journal, has_older_days) = journal::recent_lines(request, &inputs, &mut warnings);
        let mut memories = choose::choose(shortlist.candidates, request);

        let opening = request.continuing.is_none().then(|| instruction(request));
        let mut items = Vec::from_iter(opening.map(|text| Item::new(Section::Instruction, text)));
        let unlisted = add_entries(&mut items, request, &mut warnings);
        if let Some(left_off) = &inputs.left_off {
            items.append(&mut session_items(Section::LeftOff, left_off, &inputs, now));
        }
        for session in inputs.state.recent.iter().filter(|_| request.continuing.is_none()) {
            items.append(&mut session_items(Section::Session, session, &inputs, now));
        }
        let included = memories.iter().filter(|memory| memory.included);
        items.extend(included.map(|memory| memory.candidate.item(now)));
        items.extend(preferences(&inputs.state, &shortlist.confirmed_feedback));
        items.extend(stale_codemaps(request));
        items.extend(journal);

        let max_tokens = max_tokens(request);
        let omitted =
            unlisted + shortlist.not_listed + memories.iter().filter(|memory| memory.is_omitted).count();
        let rest = page::Omitted { memories: omitted, has_older_days };
        let text = page::fill(&mut items, request, max_tokens, rest);
        memories.iter_mut().for_each(|memory| memory.apply_page(&items));
        let git_basis = GitContext::basis_now(request.project, &request.settings.git, now);
        let needs_worker = !inputs.state.is_known || shortlist.needs_worker || inputs.git.basis != git_basis;
        let tokens = text::tokens(&text);
        Self { tokens, text, max_tokens, branch: inputs.branch, items, memories, warnings, needs_worker }
    }

    pub fn add_to(&self, shown: &mut Shown) {
        shown.had_brief |= self.items.iter().all(|item| item.left_out != Some(page::NOT_NEW));
        for item in
            self.items.iter().filter(|item| item.left_out.is_none() && item.section != Section::Instruction)
        {
            shown.ids.push(item.key());
            shown.add(&item.text);
        }
    }
}

fn max_tokens(BriefRequest { settings, host, .. }: &BriefRequest) -> usize {
    let wanted = if settings.session_start.enabled { settings.session_start.max_tokens } else { 0 };
    (wanted + if *host == Host::Codex && wanted > 0 { ENTRY_TOKENS } else { 0 }).min(MAX_TOKENS)
}

/// Adds the entries if the host needs them, and returns how many more there are.
fn add_entries(items: &mut Vec<Item>, request: &BriefRequest, warnings: &mut Vec<String>) -> usize {
    if request.host != Host::Codex {
        return 0;
    }
    let read = entries::by_weight(request.layout, request.project);
    let (entries, _) = read.map_err(|error| warnings.push(error.to_string())).unwrap_or_default();
    for entry in entries.iter().take(MAX_ENTRIES).filter(|entry| !decisions::is_pointer(&entry.text)) {
        let words = redact(&topic::unlinked(&entry.text));
        items.push(Item::new(
            Section::Entry,
            text::short_line(&words, request.settings.session_start.max_item_chars),
        ));
    }
    entries.len().saturating_sub(MAX_ENTRIES)
}

/// Returns a page of the entries alone, for a host that has lost them in a compaction.
pub fn entries_to_repeat(request: &BriefRequest) -> String {
    let mut items = Vec::new();
    let rest =
        page::Omitted { memories: add_entries(&mut items, request, &mut Vec::new()), has_older_days: false };
    page::fill(&mut items, request, max_tokens(request).min(ENTRY_TOKENS), rest)
}

fn instruction(request: &BriefRequest) -> String {
    if request.host == Host::Other {
        return "Save the user's corrections, decisions with their reason, and causes found the hard way with `remember`.".into();
    }
    let path = text::short_line(&request.project.memory_file().to_string_lossy(), MAX_PATH_CHARS);
    if request.host == Host::Codex {
        return format!(
            "memcore keeps the user's memory up from your conversations, so do not edit it: {path}"
        );
    }
    format!(
        "{BRIEF_OPENING} as you work: {path}\n\
         Note corrections, decisions with their reason, and causes found the hard way. It is an index of \
         one-line entries, of which 200 load: put detail in a topic file beside it, linked as \
         `- [Title](file.md) — summary`. Replace an outdated entry instead of appending. Leave 📌 entries \
         alone, and pin only when asked."
    )
}

/// Returns the lines that Claude needs again after a compaction: the instruction, and then the memories. The
/// rest of the brief is about earlier sessions, which this one has overtaken.
///
/// It takes the shortlist as the worker or the session's start left it, since the code that makes one would
/// take that hook past its size limit.
pub fn lines_to_repeat(request: &BriefRequest) -> Vec<BriefLine> {
    let limits = &request.settings.session_start;
    if !limits.enabled || limits.max_tokens == 0 {
        return Vec::new();
    }
    let mut lines = vec![BriefLine { text: instruction(request).replace('\n', " — "), is_lasting: false }];
    let memories = choose::choose(Shortlist::cached(request).still_standing(request), request);
    for Judged { candidate, .. } in memories.iter().filter(|memory| memory.included) {
        let Item { label, text, .. } = candidate.item(request.now);
        lines.push(BriefLine { text: format!("({label}) {text}"), is_lasting: candidate.is_lasting });
    }
    lines
}

/// Makes the items that say where a session left off, or that name it.
fn session_items(section: Section, left_off: &LeftOff, inputs: &BriefInputs, now: Time) -> Vec<Item> {
    let mut label = text::age(left_off.at, now);
    if let Some(branch) = left_off.branch.as_ref().filter(|_| left_off.branch != inputs.branch) {
        label.extend([", on branch ", branch]);
    }
    if section == Section::Session {
        label.extend([", id ", left_off.session.short()]);
    }
    let mut texts = vec![left_off.text.clone(), left_off.reply.clone()];
    texts.extend(left_off.blockers.iter().take(MAX_BLOCKERS).map(|blocker| format!("Blocked: {blocker}")));
    let source = Passage { time: left_off.at, session: Some(&left_off.session), ..Passage::default() };
    texts.retain(|text| !text.is_empty() && !inputs.forgotten.suppresses(Passage { text, ..source }));
    let item = |text| Item {
        label: label.clone(),
        time: Some(left_off.at),
        session: Some(left_off.session.clone()),
        is_on_branch: inputs.branch.is_some() && left_off.branch == inputs.branch,
        ..Item::new(section, text)
    };
    texts.into_iter().map(item).collect()
}

fn preferences(state: &ProjectState, feedback: &[String]) -> Option<Item> {
    const MAX_NAMES: usize = 4;
    let quoted: Vec<String> =
        feedback.iter().map(|text| format!("\"{}\"", text::shorten(text, 80))).collect();
    let skills = state.habits.skills.iter().map(|habit| habit.name.clone()).collect();
    let lists = [("skills", skills), ("often repeated", quoted)];
    let part = |(name, list): &(&str, Vec<String>)| {
        (!list.is_empty()).then(|| format!("{name}: {}", list[..list.len().min(MAX_NAMES)].join(", ")))
    };
    let parts: Vec<String> = lists.iter().filter_map(part).collect();
    (!parts.is_empty())
        .then(|| Item::new(Section::Remark, format!("The user's preferences lately. {}", parts.join("; "))))
}

fn stale_codemaps(request: &BriefRequest) -> Option<Item> {
    let days = request.settings.session_start.codemap_days;
    let is_stale = |path: &PathBuf| {
        files::has_extension(path, "md")
            && files::modified(path)
                .is_some_and(|time| request.now - time > chrono::TimeDelta::days(days.into()))
    };
    let project = request.project;
    let stale =
        project.list_folder(&project.checkout().join("codemaps")).into_iter().filter(is_stale).count();
    let text = format!(
        "codemaps/ has {} over {days} days old, which may be stale. Offer to update them if they matter.",
        text::count(stale, "file")
    );
    (stale > 0).then(|| Item::new(Section::Remark, text))
}
