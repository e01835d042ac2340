//! Scores a memory by its relevance, type and age. The components are mcp-memory-service's.

use memcore::settings::Ranking;
use memcore::{Settings, Time};
use serde::Serialize;

use crate::candidates::Candidate;

const DECAY_OF_UNKNOWN_AGE: f64 = 0.5;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Score {
    pub time_decay: f64,
    pub type_bonus: f64,
    pub recency_bonus: f64,
    /// The product of the git weight, the low-quality factor and the stale factor.
    pub factor: f64,
    /// Memories are sorted by this, because many of them reach a `score` of 1.
    pub unclamped: f64,
    pub score: f64,
}

impl Score {
    pub(crate) fn of(candidate: &Candidate, settings: &Settings, now: Time) -> Self {
        let ranking = &settings.ranking;
        let days = candidate.time.map(|time| (now - time).as_seconds_f64() / 86_400.0);
        let decay = |days: f64| libm::exp(-ranking.time_decay_rate * days).clamp(0.01, 1.0);
        let time_decay = if candidate.is_lasting { 1.0 } else { days.map_or(DECAY_OF_UNKNOWN_AGE, decay) };
        let type_bonus = type_bonus(&candidate.kind, ranking);
        let recency_bonus = days.map_or(0.0, |days| recency_bonus(days, ranking));
        let sum = ranking.time_decay * time_decay
            + ranking.tag_relevance * candidate.tag_relevance
            + ranking.content_relevance * candidate.content_relevance
            + ranking.content_quality * candidate.content_quality
            + ranking.conversation_relevance * candidate.conversation_relevance.unwrap_or(0.0)
            + type_bonus
            + recency_bonus;
        let factors = [
            (candidate.matches_git, settings.git.weight),
            (candidate.content_quality < ranking.low_quality_below, ranking.low_quality_factor),
            (candidate.is_stale, ranking.stale_factor),
        ];
        let factor: f64 = factors.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product();
        let unclamped = sum * factor;
        Self { time_decay, type_bonus, recency_bonus, factor, unclamped, score: unclamped.clamp(0.0, 1.0) }
    }
}

fn recency_bonus(days: f64, ranking: &Ranking) -> f64 {
    let steps = [
        (ranking.newest_days, ranking.newest_bonus),
        (ranking.newer_days, ranking.newer_bonus),
        (ranking.new_days, ranking.new_bonus),
    ];
    steps.iter().find(|(limit, _)| (0.0..=f64::from(*limit)).contains(&days)).map_or(0.0, |(_, bonus)| *bonus)
}

/// Returns the bonus for one of our kinds, a type of topic file, or a type of mcp-memory-service's.
fn type_bonus(kind: &str, ranking: &Ranking) -> f64 {
    match kind.to_lowercase().as_str() {
        "decision" => ranking.decision_bonus,
        "architecture" => ranking.architecture_bonus,
        "feedback" | "user" | "insight" => ranking.feedback_bonus,
        "fact" | "reference" => ranking.fact_bonus,
        "solution" | "bug-fix" => ranking.solution_bonus,
        "project" | "feature" => ranking.project_bonus,
        "session" => ranking.session_bonus,
        "note" | "todo" => ranking.note_bonus,
        "temporary" => ranking.temporary_bonus,
        _ => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value};

    use super::*;
    use crate::Profile;
    use crate::relevance::{Relevance, content_relevance};
    use crate::session_keywords::SessionKeywords;

    #[test]
    fn components_match_the_vectors_of_the_tool_that_we_replace() {
        let file: Value =
            serde_json::from_str(include_str!("../../testkit/fixtures/scoring-vectors.json")).unwrap();
        let now: Time = from_value(file["now"].clone()).unwrap();
        for vector in file["vectors"].as_array().unwrap() {
            let id = &vector["id"];
            let memory = &vector["memory"];
            let conversation = &vector["conversation"];
            let profile: Profile =
                from_value(file["projects"][vector["project"].as_str().unwrap()].clone()).unwrap();
            let mut session: Option<SessionKeywords> = from_value(conversation.clone()).unwrap();
            session.iter_mut().for_each(|session| {
                session.is_about_code = conversation["codeContext"]["isCodeRelated"] == true
            });
            let tags: Vec<String> = from_value(memory["tags"].clone()).unwrap_or_default();
            let seconds = memory["created_at"].as_i64().and_then(|seconds| Time::from_timestamp(seconds, 0));
            let candidate = Candidate {
                kind: memory["memory_type"].as_str().unwrap_or_default().into(),
                time: seconds.or(from_value(memory["created_at_iso"].clone()).ok()),
                ..Candidate::default()
            }
            .with_relevance(Relevance::of(
                memory["content"].as_str().unwrap(),
                &tags,
                &profile,
                session.as_ref(),
            ));
            let score = Score::of(&candidate, &Settings::default(), now);
            let mut parts = vector["components"].clone();
            let results = &vector["results"]["guide_no_backend"];
            // There `C++` was a broken pattern, which made every text's relevance 0.3.
            let is_cpp = id == "cpp_language_bad_pattern";
            if is_cpp {
                assert!(content_relevance("c++, and more c++", &["c++".into()]) > 0.2);
                parts["contentRelevance"] = 0.1.into();
            }
            let pairs = [
                (candidate.tag_relevance, &parts["tagRelevance"]),
                (candidate.content_relevance, &parts["contentRelevance"]),
                (candidate.content_quality, &parts["contentQuality"]),
                (candidate.conversation_relevance.unwrap_or(0.0), &parts["conversationRelevance"]),
                (score.type_bonus, &parts["typeBonus"]),
                (score.recency_bonus, &parts["recencyBonus"]),
                (score.time_decay, &results["timeDecay"]),
            ];
            // Its further penalty for another project's memory has no case here, where a memory is its project's.
            let total =
                (parts["projectAffinity"] == "high" && !is_cpp).then_some((score.score, &results["final"]));
            for (at, (own, expected)) in pairs.into_iter().chain(total).enumerate() {
                assert!(
                    (own - expected.as_f64().unwrap_or(0.0)).abs() < 1e-6,
                    "{id}, figure {at}: {own} for {expected}"
                );
            }
        }
    }
}
