//! The brief that a session starts with: what the client has not loaded itself, under a hard budget.
//!
//! `candidates` reads the memories, `score` rates them, `choose` takes the best, and `page` fits them
//! on the page beside the journal and where the last session left off. `state` is what the worker
//! has worked out beforehand, since a hook opens no database and runs no git.

mod candidates;
mod choose;
mod journal;
mod page;
mod profile;
mod score;
mod shortlist;
pub mod state;
mod talk;

use std::path::PathBuf;

use serde::Serialize;

pub use candidates::Candidate;
pub use choose::Judged;
pub use page::{Item, Section};
pub use profile::Profile;
pub use score::Score;
pub use talk::keywords;

use memcore::memory::{Retired, Scope};
use memcore::session::Shown;
use memcore::{Environment, Layout, Project, SessionId, Settings, Sketch, Time, files, text};
use shortlist::Shortlist;
use state::{GitContext, LeftOff, ProjectState};

/// What fits under the client's cap on a hook's output.
const MOST_TOKENS: usize = 2_400;
const MAX_PATH_CHARS: usize = 500;
const MAX_BLOCKERS: usize = 5;

pub struct Situation<'a> {
    pub layout: &'a Layout,
    pub project: &'a Project,
    pub environment: &'a Environment,
    pub settings: &'a Settings,
    pub now: Time,
    /// Set for a resumed or forked session, which gets only what is new to it.
    pub continuing: Option<Continuing<'a>>,
    pub host: Host,
    /// The client's cap, less what else the hook prints.
    pub max_units: usize,
}

/// Who reads the brief.
#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    ClaudeCode,
    /// It loads no memory itself, and changes memory through tools.
    Other,
}

pub struct Continuing<'a> {
    pub session: &'a SessionId,
    pub shown: &'a Shown,
    /// What is older than this is not new.
    pub since: Option<Time>,
}

#[derive(Debug, Serialize)]
pub struct Brief {
    pub text: String,
    pub tokens: usize,
    pub max_tokens: usize,
    pub branch: Option<String>,
    /// All that competed for the page, with why each is in or out.
    pub items: Vec<Item>,
    pub memories: Vec<Judged>,
    /// Files that could not be read.
    pub warnings: Vec<String>,
    /// Whether something that the worker works out was missing or out of date.
    #[serde(skip)]
    pub needs_worker: bool,
}

/// Says so if the budget is more than the client allows.
pub fn budget_notice(settings: &Settings) -> Option<String> {
    let wanted = settings.session_start.max_tokens;
    (wanted > MOST_TOKENS).then(|| format!("session_start.max_tokens = {wanted} is clamped to {MOST_TOKENS}, since Claude Code takes only 10,000 characters from a hook."))
}

/// What the scores depend on, beyond the memory files.
struct Surroundings {
    branch: Option<String>,
    state: ProjectState,
    git: GitContext,
    left_off: Option<LeftOff>,
    /// The entries that the user took out.
    removed: Vec<Retired>,
    /// The others that have left.
    replaced: Vec<Retired>,
}

impl Brief {
    /// From the cached shortlist of memories, if that still holds.
    pub fn compose(situation: &Situation) -> Self {
        Self::with(situation, Shortlist::cached)
    }

    /// Leaves the shortlist of memories ready for the hook.
    pub fn prepare(situation: &Situation) {
        Shortlist::refreshed(situation, &Surroundings::load(situation));
    }

    /// The same brief, with every candidate accounted for.
    pub fn explain(situation: &Situation) -> Self {
        Self::with(situation, Shortlist::of_all)
    }

    fn with(situation: &Situation, shortlist: fn(&Situation, &Surroundings) -> Shortlist) -> Self {
        let limits = &situation.settings.session_start;
        let around = Surroundings::load(situation);
        let mut shortlist = shortlist(situation, &around);
        let mut warnings = std::mem::take(&mut shortlist.warnings);
        let (journal, has_older_days) = journal::recent_lines(situation, &around, &mut warnings);
        let mut memories = choose::choose(shortlist.candidates, situation);

        let mut items = Vec::from_iter(
            situation.continuing.is_none().then(|| Item::new(Section::Instruction, instruction(situation))),
        );
        items.extend(
            around.left_off.iter().flat_map(|left_off| left_off_items(left_off, &around, situation.now)),
        );
        items.extend(
            memories
                .iter()
                .filter(|memory| memory.included)
                .map(|memory| memory.candidate.item(situation.now)),
        );
        items.extend(preferences(&around.state, &shortlist.confirmed_feedback));
        items.extend(stale_codemaps(situation));
        items.extend(journal);

        let max_tokens = if limits.enabled { limits.max_tokens.min(MOST_TOKENS) } else { 0 };
        let passed_over =
            shortlist.not_listed + memories.iter().filter(|memory| memory.was_passed_over).count();
        let text = page::fill(
            &mut items,
            situation,
            max_tokens,
            page::Rest { memories: passed_over, has_older_days },
        );
        memories.iter_mut().for_each(|memory| memory.follow(&items));
        let needs_worker =
            !around.state.is_known || shortlist.needs_worker || !around.git.is_current(situation);
        Self {
            tokens: text::tokens(&text),
            text,
            max_tokens,
            branch: around.branch,
            items,
            memories,
            warnings,
            needs_worker,
        }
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

impl Surroundings {
    fn load(Situation { layout, project, settings, .. }: &Situation) -> Self {
        let branch = project.branch();
        let state = ProjectState::load(layout, project);
        let retired =
            Scope::ALL.iter().flat_map(|scope| Retired::load(layout, &scope.index(layout, project)));
        let (removed, replaced) = retired.partition(|entry| entry.by_user);
        let on_branch = state.left_off.iter().find(|left_off| left_off.branch == branch);
        let left_off = state.just_ended(layout, project).or(on_branch).or(state.left_off.first()).cloned();
        let git =
            if settings.git.enabled { GitContext::load(layout, project) } else { GitContext::default() };
        Self { branch, state, git, left_off, removed, replaced }
    }

    /// Whether the text says what an entry said that the user has taken out since.
    fn was_removed(&self, text: &str, time: Time, session: Option<&SessionId>) -> bool {
        !self.removed.is_empty() && {
            let words = Sketch::of(text);
            self.removed.iter().any(|entry| entry.is_echoed_by(&words, time, session))
        }
    }
}

fn instruction(situation: &Situation) -> String {
    if situation.host == Host::Other {
        return "Save the user's corrections, decisions with their reason, and causes found the hard way with `remember`.".into();
    }
    let index = text::short_line(&situation.project.index().to_string_lossy(), MAX_PATH_CHARS);
    format!(
        "Keep this project's memory up as you work: {index}\n\
         Note corrections, decisions with their reason, and causes found the hard way. It is an index of \
         one-line entries, of which 200 load: put detail in a topic file beside it, linked as \
         `- [Title](file.md) — summary`. Replace an outdated entry instead of appending. Leave 📌 entries \
         alone, and pin only when asked."
    )
}

fn left_off_items(left_off: &LeftOff, around: &Surroundings, now: Time) -> Vec<Item> {
    let other_branch = left_off.branch.as_ref().filter(|_| left_off.branch != around.branch);
    let label = text::age(left_off.at, now)
        + &other_branch.map(|branch| format!(", on branch {branch}")).unwrap_or_default();
    let blockers = left_off.blockers.iter().take(MAX_BLOCKERS).map(|blocker| format!("Blocked: {blocker}"));
    let texts = [left_off.text.clone()].into_iter().chain(blockers);
    let texts = texts
        .filter(|text| !text.is_empty() && !around.was_removed(text, left_off.at, Some(&left_off.session)));
    let item = |text| Item {
        label: label.clone(),
        time: Some(left_off.at),
        session: Some(left_off.session.clone()),
        ..Item::new(Section::LeftOff, text)
    };
    texts.map(item).collect()
}

fn preferences(state: &ProjectState, feedback: &[String]) -> Option<Item> {
    const MOST: usize = 4;
    let quoted: Vec<String> =
        feedback.iter().map(|text| format!("\"{}\"", text::shorten(text, 80))).collect();
    let names = |habits: &[state::Habit]| habits.iter().map(|habit| habit.name.clone()).collect::<Vec<_>>();
    let lists = [
        ("skills", names(&state.habits.skills)),
        ("agents", names(&state.habits.agents)),
        ("often repeated", quoted),
    ];
    let part = |(name, list): &(&str, Vec<String>)| {
        (!list.is_empty()).then(|| format!("{name}: {}", list[..list.len().min(MOST)].join(", ")))
    };
    let parts: Vec<String> = lists.iter().filter_map(part).collect();
    (!parts.is_empty())
        .then(|| Item::new(Section::Remark, format!("The user's preferences lately. {}", parts.join("; "))))
}

fn stale_codemaps(situation: &Situation) -> Option<Item> {
    let days = situation.settings.session_start.codemap_days;
    let is_stale = |path: &PathBuf| {
        files::has_extension(path, "md")
            && files::modified(path)
                .is_some_and(|time| situation.now - time > chrono::TimeDelta::days(days.into()))
    };
    let project = situation.project;
    let stale =
        project.list_folder(&project.checkout().join("codemaps")).into_iter().filter(is_stale).count();
    let text = format!(
        "codemaps/ has {} over {days} days old, which may be stale. Offer to update them if they matter.",
        text::count(stale, "file")
    );
    (stale > 0).then(|| Item::new(Section::Remark, text))
}
