//! The best few candidates, cached, so that a start costs the same however large memory has grown.

use std::path::PathBuf;

use chrono::TimeDelta;
use memcore::memory::{Retired, Scope, folder};
use memcore::supplements::Shelf;
use memcore::{Sketch, Time, files, redact, text};
use serde::{Deserialize, Serialize};

use crate::state::{self, Annotations};
use crate::{Candidate, Profile, Score, Situation, Surroundings, candidates, choose};

/// Places beyond those that can be shown, for duplicates and for an order that shifts with time.
const SPARE_PLACES: usize = 16;
/// Scores are worked out anew at each start. It is the choice of candidates that ages.
const GOOD_FOR: TimeDelta = TimeDelta::days(3);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Shortlist {
    pub candidates: Vec<Candidate>,
    /// How many more there are.
    pub not_listed: usize,
    pub confirmed_feedback: Vec<String>,
    pub warnings: Vec<String>,
    pub needs_worker: bool,
    made_at: Time,
    /// A fingerprint of all that it was made from.
    basis: String,
    /// The same for the supplements' own files, and what keeps some of them out.
    shelf_basis: String,
    supplements_not_listed: usize,
    /// Its supplements are those of the list before it, and the worker should choose them anew.
    is_patched: bool,
}

impl Shortlist {
    /// A hook does not read thousands of imports again because MEMORY.md or the branch has changed.
    pub fn cached(situation: &Situation, around: &Surroundings) -> Self {
        Self::brought_up_to_date(situation, around, true)
    }

    pub fn refreshed(situation: &Situation, around: &Surroundings) -> Self {
        Self::brought_up_to_date(situation, around, false)
    }

    pub fn of_all(situation: &Situation, around: &Surroundings) -> Self {
        Self::new(situation, around, &Files::list(situation), usize::MAX, None)
    }

    fn brought_up_to_date(situation: &Situation, around: &Surroundings, may_patch: bool) -> Self {
        let path = state::for_checkout(situation.layout, situation.project, "shortlist");
        let cached: Self = files::read_cache(&path);
        let files = Files::list(situation);
        let shelf_basis = shelf_basis(situation, around, &files);
        let basis = basis(situation, around, &files) + &shelf_basis;
        let is_recent = (cached.made_at..cached.made_at + GOOD_FOR).contains(&situation.now);
        if cached.basis == basis && is_recent && (may_patch || !cached.is_patched) {
            return cached;
        }
        let places = situation.settings.session_start.max_memories + SPARE_PLACES;
        let earlier = Some(cached).filter(|cached| {
            may_patch && cached.shelf_basis == shelf_basis && cached.supplements_not_listed > 0
        });
        let shortlist = Self { basis, shelf_basis, ..Self::new(situation, around, &files, places, earlier) };
        // Without the cache the next start only takes longer.
        let _ = serde_json::to_vec(&shortlist).map(|json| files::replace_cache(&path, &json));
        shortlist
    }

    /// Keeps this many of the best, and as many of the best recent ones. With an `earlier` list, its
    /// supplements stand in for the shelves.
    fn new(
        situation: &Situation,
        around: &Surroundings,
        files: &Files,
        places: usize,
        earlier: Option<Self>,
    ) -> Self {
        let (settings, now) = (situation.settings, situation.now);
        let is_patched = earlier.is_some();
        let shelves = if is_patched { &[][..] } else { &files.shelves };
        let mut found = candidates::gather(situation, around, &files.memory, shelves);
        let earlier = earlier.unwrap_or_default();
        found.candidates.extend(earlier.candidates.into_iter().filter(|candidate| candidate.is_supplement));
        let mut ranked = choose::ranked(found.candidates, situation);
        let mut by_git: Vec<&mut (Candidate, Score)> =
            ranked.iter_mut().filter(|(candidate, _)| candidate.git_keywords > 0).collect();
        by_git.sort_by_key(|(candidate, _)| std::cmp::Reverse(candidate.git_keywords));
        by_git
            .into_iter()
            .take(settings.git.max_memories)
            .for_each(|(candidate, _)| candidate.matches_git = true);

        let loaded: Vec<Sketch> =
            found.loaded.iter().filter(|_| !ranked.is_empty()).map(|text| Sketch::of(text)).collect();
        let mut shortlist = Self {
            confirmed_feedback: found.confirmed_feedback,
            warnings: found.warnings,
            needs_worker: found.has_unseen_entries || is_patched,
            not_listed: earlier.supplements_not_listed,
            supplements_not_listed: earlier.supplements_not_listed,
            is_patched,
            made_at: now,
            ..Self::default()
        };
        let limits = &settings.session_start;
        let mut kept = Vec::<Sketch>::new();
        let mut taken = [0; 3];
        for (mut candidate, _) in
            choose::ranked(ranked.into_iter().map(|(candidate, _)| candidate).collect(), situation)
        {
            let windows = [None, Some(limits.recent_window), Some(limits.fallback_window)];
            let is_in =
                windows.map(|window| window.is_none_or(|window| choose::is_within(&candidate, window, now)));
            if !is_in.iter().zip(taken).any(|(is_in, taken)| *is_in && taken < places) {
                shortlist.not_listed += 1;
                shortlist.supplements_not_listed += usize::from(candidate.is_supplement);
                continue;
            }
            candidate.text = shown_part(&redact(&candidate.text), &candidate, limits.max_item_chars);
            let sketch = Sketch::of(&candidate.text);
            let repeats = |others: &[Sketch]| {
                others.iter().any(|other| sketch.says_the_same(other, limits.duplicate_similarity))
            };
            candidate.is_loaded = repeats(&loaded);
            if !candidate.is_loaded && !repeats(&kept) {
                taken.iter_mut().zip(is_in).for_each(|(taken, is_in)| *taken += usize::from(is_in));
                kept.push(sketch);
            } else if places != usize::MAX {
                continue;
            }
            shortlist.candidates.push(candidate);
        }
        shortlist
    }
}

/// A topic file that does not fit gets half the room: its name is shown, and Claude can open it.
fn shown_part(content: &str, candidate: &Candidate, max_chars: usize) -> String {
    let lines = content.lines().map(|line| match line.trim_start_matches('#') {
        title if title.len() < line.len() && title.starts_with(' ') => {
            format!("{}:", title.trim_end_matches(':'))
        }
        _ => line.to_owned(),
    });
    let whole = text::one_line(&lines.collect::<Vec<_>>().join(" "));
    let is_long_file = !candidate.file.is_empty() && whole.chars().nth(max_chars).is_some();
    text::shorten_to_sentence(&whole, if is_long_file { max_chars / 2 } else { max_chars })
}

struct Files {
    memory: Vec<PathBuf>,
    shelves: Vec<Shelf>,
}

impl Files {
    fn list(Situation { layout, project, environment, .. }: &Situation) -> Self {
        let memory = folder::own_files(layout, project).unwrap_or_default();
        Self { memory, shelves: Shelf::all(layout, project, environment) }
    }
}

fn basis(situation: &Situation, around: &Surroundings, listed: &Files) -> String {
    let Situation { layout, project, environment, settings, .. } = situation;
    let values = format!(
        "{:?}",
        (
            (&settings.session_start, &settings.ranking, &settings.git, &settings.preferences),
            (&around.branch, &around.left_off, &around.git.keywords, &around.state.stale.0),
            project.has_auto_memory(layout, environment),
        )
    );
    let annotations = Scope::ALL.map(|scope| Annotations::path(layout, &scope.index(layout, project)));
    let others =
        annotations.into_iter().chain([layout.global_memory()]).chain(Profile::inputs(project.checkout()));
    stamped(values, listed.memory.iter().cloned().chain(others))
}

fn shelf_basis(
    Situation { layout, project, .. }: &Situation,
    around: &Surroundings,
    listed: &Files,
) -> String {
    let values =
        format!("{}{}{:?}", env!("CARGO_PKG_VERSION"), around.state.supplements, around.state.forgotten_at);
    let values =
        format!("{values}{:?}", listed.shelves.iter().map(|shelf| shelf.is_tracked).collect::<Vec<_>>());
    let retired = Scope::ALL.map(|scope| Retired::path(layout, &scope.index(layout, project)));
    stamped(values, listed.shelves.iter().map(|shelf| shelf.path.clone()).chain(retired))
}

fn stamped(mut values: String, paths: impl Iterator<Item = PathBuf>) -> String {
    for path in paths {
        values
            .extend([path.file_name().unwrap_or_default().to_string_lossy(), files::stamp_of(&path).into()]);
    }
    text::fingerprint(values)
}
