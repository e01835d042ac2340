//! Chooses the best memories for the brief, and reserves some places for recent ones.

use chrono::TimeDelta;
use memcore::settings::Window;
use memcore::{Sketch, Time};
use serde::Serialize;

use crate::candidates::Candidate;
use crate::score::Score;
use crate::{BriefRequest, Item, Section};

#[derive(Debug, Serialize)]
pub struct Judged {
    #[serde(flatten)]
    pub candidate: Candidate,
    #[serde(flatten)]
    pub score: Score,
    pub included: bool,
    /// Why the memory was included or left out.
    pub reason: String,
    /// Whether it was left out although Claude does not have it.
    #[serde(skip)]
    pub(crate) is_omitted: bool,
}

impl Judged {
    /// Marks the memory as left out if it did not fit on the page after all.
    pub(crate) fn apply_page(&mut self, items: &[Item]) {
        let own =
            items.iter().find(|item| item.section == Section::Memory && item.text == self.candidate.text);
        if let Some(reason) = own.and_then(|item| item.left_out).filter(|_| self.included) {
            (self.included, self.reason) = (false, reason.to_owned());
        }
    }
}

/// Scores the candidates, and returns them with the best first.
pub(crate) fn ranked(
    candidates: Vec<Candidate>,
    request: &BriefRequest,
) -> impl Iterator<Item = (Candidate, Score)> {
    let scores: Vec<_> = candidates.iter().map(|one| Score::of(one, request.settings, request.now)).collect();
    let mut ranked: Vec<_> = candidates.into_iter().zip(scores).collect();
    ranked.sort_by(|one, other| other.1.unclamped.total_cmp(&one.1.unclamped));
    ranked.into_iter()
}

/// Decides for each candidate whether it is included, and returns them with the best first.
pub(crate) fn choose(candidates: Vec<Candidate>, request: &BriefRequest) -> Vec<Judged> {
    let limits = &request.settings.session_start;
    let least = request.settings.ranking.min_score;
    let mut judged = Vec::new();
    let mut eligible = Vec::new();
    let mut sketches = Vec::<Sketch>::new();
    for (candidate, score) in ranked(candidates, request) {
        let sketch = Sketch::of(&candidate.text);
        let (reason, is_omitted) = if candidate.is_loaded {
            ("MEMORY.md already says the same".into(), false)
        } else if sketches.iter().any(|better| sketch.says_the_same(better, limits.duplicate_similarity)) {
            ("a memory with a higher score says nearly the same".into(), false)
        } else if score.score < least {
            (format!("its score is too low (ranking.min_score = {least})"), true)
        } else {
            eligible.push(judged.len());
            sketches.push(sketch);
            (
                format!("others took all the places (session_start.max_memories = {})", limits.max_memories),
                true,
            )
        };
        judged.push(Judged { candidate, score, included: false, reason, is_omitted });
    }

    let recent_ratio = if limits.recent_first { limits.recent_ratio } else { 0.0 };
    let kept_for_recent = (limits.max_memories as f64 * recent_ratio).round() as usize;
    let rounds = [
        (Some(limits.recent_window), kept_for_recent, "it is recent and has a high score"),
        (Some(limits.fallback_window), kept_for_recent, "it is fairly recent and has a high score"),
        (None, limits.max_memories, "it has a high score"),
    ];
    let mut taken = 0;
    for (window, places, reason) in rounds {
        for &at in &eligible {
            let memory: &mut Judged = &mut judged[at];
            if taken < places
                && !memory.included
                && window.is_none_or(|window| is_within(&memory.candidate, window, request.now))
            {
                (memory.included, memory.is_omitted, memory.reason) = (true, false, reason.into());
                taken += 1;
            }
        }
    }
    judged
}

/// Tells whether a memory is as recent as the window. One of unknown age is not.
pub(crate) fn is_within(candidate: &Candidate, Window(days): Window, now: Time) -> bool {
    candidate.time.is_some_and(|time| now - time <= TimeDelta::days(days.into()))
}
