//! Caches the best few candidates, so that a start costs the same however large memory has grown.

use std::cell::LazyCell;
use std::path::PathBuf;

use chrono::TimeDelta;
use memcore::extra_notes::NoteSource;
use memcore::memory::{Scope, decisions, folder};
use memcore::{Sketch, Time, Tombstone, files, redact, text};
use serde::{Deserialize, Serialize};

use crate::candidates::{self, Candidate};
use crate::inputs::BriefInputs;

use crate::state::{self, Annotations};
use crate::{BriefRequest, Profile, choose};

/// The list has this many extra places, for duplicates and for an order that changes with time.
const SPARE_PLACES: usize = 16;
/// An entry with this share of a logged choice's words says the same.
const CHOICE_SHARE: f32 = 0.9;
const ENTRY_LINES: usize = 3;
/// The candidates are chosen again after this long. Their scores are computed at each start.
const MAX_AGE: TimeDelta = TimeDelta::days(3);
/// With more memory files than this, a hook checks only those that the list shows. The worker checks all.
const MAX_CHECKED_FILES: usize = 64;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Shortlist {
    pub candidates: Vec<Candidate>,
    /// How many candidates did not make the list.
    pub not_listed: usize,
    pub confirmed_feedback: Vec<String>,
    pub warnings: Vec<String>,
    pub needs_worker: bool,
    made_at: Time,
    /// A fingerprint of everything that the list was made from.
    basis: String,
    /// The same without the topic files that are not on the list. Only a large memory has one.
    quick_basis: Option<String>,
    /// A fingerprint of the extra notes' files, and of what hides some of them.
    #[serde(rename = "supplement_basis")]
    extra_note_basis: String,
    #[serde(rename = "supplements_not_listed")]
    extra_notes_not_listed: usize,
    /// Whether the extra notes were copied from the previous list. The worker then chooses them again.
    is_patched: bool,
}

impl Shortlist {
    pub fn of_all(request: &BriefRequest, inputs: &BriefInputs) -> Self {
        Self::new(request, inputs, &memory_files(request), &note_sources(request), usize::MAX, None)
    }

    /// Says whether the cached list is current, with its extra notes freshly chosen.
    pub fn is_cached(request: &BriefRequest, inputs: &BriefInputs) -> bool {
        let (cached, extra_notes) =
            (Self::cached(request), extra_note_basis(request, inputs, &note_sources(request)));
        cached.holds(request, &(basis(request, inputs, &memory_files(request)) + &extra_notes))
            && cached.is_finished(request, inputs)
    }

    pub fn cached(request: &BriefRequest) -> Self {
        files::read_cache(&Self::path(request))
    }

    /// Returns the candidates, without those whose entries may have been changed or taken out since.
    pub fn still_standing(mut self, BriefRequest { layout, project, .. }: &BriefRequest) -> Vec<Candidate> {
        let paths = Scope::ALL.map(|scope| scope.memory_file(layout, project));
        let texts = paths.map(|path| files::TextFile::read_text(&path).unwrap_or_default());
        let lines = LazyCell::new(|| Vec::from_iter(texts.iter().flat_map(|text| text.lines())));
        self.candidates.retain(|candidate| {
            if !candidate.file.is_empty() {
                return candidate.is_extra_note || project.memory.join(&candidate.file).exists();
            }
            if texts.iter().any(|text| text.contains(&candidate.text)) {
                return true;
            }
            let words = Sketch::of(&candidate.text);
            let longest =
                candidate.text.split(|mark: char| !mark.is_alphanumeric()).max_by_key(|word| word.len());
            // An entry may go on over the next lines.
            let is_at = |at: usize| {
                words.share_in(&Sketch::of(&lines[at..lines.len().min(at + ENTRY_LINES)].join(" "))) >= 1.0
            };
            let near = (0..lines.len()).filter(|&at| lines[at].contains(longest.unwrap_or_default()));
            near.flat_map(|at| at.saturating_sub(ENTRY_LINES - 1)..=at).any(is_at)
        });
        self.candidates
    }

    fn holds(&self, request: &BriefRequest, basis: &str) -> bool {
        self.basis == basis && self.is_recent(request)
    }

    fn is_recent(&self, request: &BriefRequest) -> bool {
        (self.made_at..self.made_at + MAX_AGE).contains(&request.now)
    }

    /// Tells whether the worker has nothing to add to a list that holds.
    fn is_finished(&self, request: &BriefRequest, inputs: &BriefInputs) -> bool {
        !self.is_patched
            && self.quick_basis.as_ref().is_none_or(|own| *own == self.quick_basis(request, inputs))
    }

    /// The folder's own stamp stands for the files that came or went.
    fn quick_basis(&self, request: &BriefRequest, inputs: &BriefInputs) -> String {
        let project = request.project;
        let mut paths = vec![project.memory.clone(), project.memory_file(), project.decisions()];
        let own = self.candidates.iter().filter(|one| !one.is_extra_note && !one.file.is_empty());
        paths.extend(own.map(|candidate| project.memory.join(&candidate.file)));
        basis(request, inputs, &paths)
    }

    fn path(request: &BriefRequest) -> PathBuf {
        state::for_checkout(request.layout, request.project, "shortlist")
    }

    /// Returns the cached list, and first makes it again if its sources have changed. In a hook the extra
    /// notes stay as they were chosen, so that it need not read thousands of imports again.
    pub fn load(request: &BriefRequest, inputs: &BriefInputs, is_hook: bool) -> Self {
        let path = Self::path(request);
        let (cached, sources) = (Self::cached(request), note_sources(request));
        let extra_note_basis = extra_note_basis(request, inputs, &sources);
        let has_same_notes = cached.extra_note_basis == extra_note_basis;
        let is_unchanged = |own: &String| *own == cached.quick_basis(request, inputs);
        if is_hook
            && has_same_notes
            && cached.is_recent(request)
            && cached.quick_basis.as_ref().is_some_and(is_unchanged)
        {
            return cached;
        }
        let memory = memory_files(request);
        let basis = basis(request, inputs, &memory) + &extra_note_basis;
        if cached.holds(request, &basis) && (is_hook || cached.is_finished(request, inputs)) {
            return cached;
        }
        let places = request.settings.session_start.max_memories + SPARE_PLACES;
        let earlier =
            Some(cached).filter(|cached| is_hook && has_same_notes && cached.extra_notes_not_listed > 0);
        let mut shortlist = Self {
            basis,
            extra_note_basis,
            ..Self::new(request, inputs, &memory, &sources, places, earlier)
        };
        shortlist.quick_basis =
            (memory.len() > MAX_CHECKED_FILES).then(|| shortlist.quick_basis(request, inputs));
        // Without the cache the next start only takes longer.
        let _ = serde_json::to_vec(&shortlist).map(|json| files::replace_cache(&path, &json));
        shortlist
    }

    /// Lists the `places` best candidates, and as many of the best recent ones. With an `earlier` list, its
    /// extra notes are used and their files are not read.
    fn new(
        request: &BriefRequest,
        inputs: &BriefInputs,
        memory: &[PathBuf],
        sources: &[NoteSource],
        places: usize,
        earlier: Option<Self>,
    ) -> Self {
        let (settings, now) = (request.settings, request.now);
        let is_patched = earlier.is_some();
        let sources = if is_patched { &[][..] } else { sources };
        let mut found = candidates::collect(request, inputs, memory, sources);
        let earlier = earlier.unwrap_or_default();
        found.candidates.extend(earlier.candidates.into_iter().filter(|candidate| candidate.is_extra_note));
        let mut ranked: Vec<Candidate> =
            choose::ranked(found.candidates, request).map(|(one, _)| one).collect();
        // Sorting would add to the size of the hook.
        for _ in 0..settings.git.max_memories {
            let rest =
                ranked.iter_mut().filter(|candidate| candidate.git_keywords > 0 && !candidate.matches_git);
            let Some(best) = rest.rev().max_by_key(|candidate| candidate.git_keywords) else { break };
            best.matches_git = true;
        }

        let loaded: Vec<Sketch> =
            found.loaded.iter().filter(|_| !ranked.is_empty()).map(|text| Sketch::of(text)).collect();
        let mut shortlist = Self {
            confirmed_feedback: found.confirmed_feedback,
            warnings: found.warnings,
            needs_worker: found.has_unseen_entries || is_patched,
            not_listed: earlier.extra_notes_not_listed,
            extra_notes_not_listed: earlier.extra_notes_not_listed,
            is_patched,
            made_at: now,
            ..Self::default()
        };
        let limits = &settings.session_start;
        let mut kept = Vec::<Sketch>::new();
        let mut taken = [0; 3];
        for (mut candidate, _) in choose::ranked(ranked, request) {
            if candidate.is_loaded && places != usize::MAX {
                continue;
            }
            let windows = [None, Some(limits.recent_window), Some(limits.fallback_window)];
            let is_in =
                windows.map(|window| window.is_none_or(|window| choose::is_within(&candidate, window, now)));
            if !is_in.iter().zip(taken).any(|(is_in, taken)| *is_in && taken < places) {
                shortlist.not_listed += 1;
                shortlist.extra_notes_not_listed += usize::from(candidate.is_extra_note);
                continue;
            }
            candidate.text = shown_part(&redact(&candidate.text), &candidate, limits.max_item_chars);
            let sketch = Sketch::of(&candidate.text);
            let repeats = |others: &[Sketch]| {
                others.iter().any(|other| sketch.says_the_same(other, limits.duplicate_similarity))
            };
            // A logged decision opens with its choice, which an entry may have in other words.
            let choice =
                text::sentences(&candidate.text).next().filter(|_| candidate.file == decisions::FILE_NAME);
            let has_choice =
                |choice: Sketch| loaded.iter().any(|entry| choice.is_about_the_same(entry, CHOICE_SHARE));
            candidate.is_loaded |= repeats(&loaded) || choice.map(Sketch::of).is_some_and(has_choice);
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

/// Shortens a text for the brief. A long topic file gets half the room, because Claude can open it.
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

fn memory_files(request: &BriefRequest) -> Vec<PathBuf> {
    folder::own_files(request.layout, request.project).unwrap_or_default()
}

fn note_sources(request: &BriefRequest) -> Vec<NoteSource> {
    NoteSource::all(request.layout, request.project, request.environment)
}

fn basis(request: &BriefRequest, inputs: &BriefInputs, memory: &[PathBuf]) -> String {
    let BriefRequest { layout, project, environment, settings, .. } = request;
    let left_off = inputs.left_off.as_ref().map(|left_off| (&left_off.text, &left_off.blockers));
    let values = format!(
        "{:?}",
        (
            (&settings.session_start, &settings.ranking, &settings.git, &settings.preferences),
            (&inputs.branch, left_off, &inputs.git.keywords, &inputs.state.stale.0),
            project.has_auto_memory(layout, environment),
        )
    );
    let annotations = Scope::ALL.map(|scope| Annotations::path(layout, &scope.memory_file(layout, project)));
    let others =
        annotations.into_iter().chain([layout.global_memory()]).chain(Profile::inputs(project.checkout()));
    stamped(values, memory.iter().cloned().chain(others))
}

fn extra_note_basis(
    BriefRequest { layout, project, .. }: &BriefRequest,
    inputs: &BriefInputs,
    sources: &[NoteSource],
) -> String {
    let values =
        format!("{}{}{:?}", env!("CARGO_PKG_VERSION"), inputs.state.extra_notes, inputs.state.forgotten_at);
    let values = format!("{values}{:?}", sources.iter().map(|source| source.is_tracked).collect::<Vec<_>>());
    let tombstones =
        Scope::ALL.map(|scope| Tombstone::cache_path(layout, &scope.memory_file(layout, project)));
    stamped(values, sources.iter().map(|source| source.path.clone()).chain(tombstones))
}

fn stamped(mut values: String, paths: impl Iterator<Item = PathBuf>) -> String {
    for path in paths {
        values
            .extend([path.file_name().unwrap_or_default().to_string_lossy(), files::stamp_of(&path).into()]);
    }
    text::fingerprint(values)
}
