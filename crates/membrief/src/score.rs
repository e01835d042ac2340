//! A memory's score, component by component. The components are mcp-memory-service's.

use std::collections::HashSet;

use memcore::settings::Ranking;
use memcore::{Settings, Time, text};
use serde::{Deserialize, Serialize};

use crate::talk::Talk;
use crate::{Candidate, Profile};

const KEYWORDS: [&str; 10] = [
    "architecture",
    "decision",
    "implementation",
    "bug",
    "fix",
    "feature",
    "config",
    "setup",
    "deployment",
    "performance",
];
const MEANINGFUL_WORDS: [&str; 18] = [
    "decided",
    "implemented",
    "changed",
    "fixed",
    "created",
    "updated",
    "because",
    "reason",
    "approach",
    "solution",
    "result",
    "impact",
    "learned",
    "discovered",
    "found",
    "issue",
    "problem",
    "challenge",
];
const DECAY_OF_UNKNOWN_AGE: f64 = 0.5;

/// The components that do not change with time.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Fit {
    pub tag_relevance: f64,
    pub content_relevance: f64,
    pub content_quality: f64,
    /// `None` when there is no conversation.
    pub conversation_relevance: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Score {
    pub time_decay: f64,
    pub type_bonus: f64,
    pub recency_bonus: f64,
    /// The git weight, the low-quality factor and the stale factor together.
    pub factor: f64,
    /// The order goes by this, since many memories reach 1.
    pub unclamped: f64,
    pub score: f64,
}

impl Fit {
    pub(crate) fn of(content: &str, tags: &[String], profile: &Profile, talk: Option<&Talk>) -> Self {
        let names =
            [&profile.name, &profile.language].into_iter().chain(&profile.frameworks).chain(&profile.tools);
        let context: Vec<String> =
            names.filter(|name| !name.is_empty()).map(|name| name.to_lowercase()).collect();
        let lower = content.to_lowercase();
        Self {
            tag_relevance: tag_relevance(tags, &context, profile),
            content_relevance: content_relevance(&lower, &context),
            content_quality: content_quality(content.trim(), &lower),
            conversation_relevance: talk.map(|talk| talk.relevance(&lower)),
        }
    }
}

impl Score {
    pub(crate) fn of(candidate: &Candidate, settings: &Settings, now: Time) -> Self {
        let (ranking, fit) = (&settings.ranking, &candidate.fit);
        let days = candidate.time.map(|time| (now - time).as_seconds_f64() / 86_400.0);
        let decay = |days: f64| (-ranking.time_decay_rate * days).exp().clamp(0.01, 1.0);
        let time_decay = if candidate.is_lasting { 1.0 } else { days.map_or(DECAY_OF_UNKNOWN_AGE, decay) };
        let type_bonus = type_bonus(&candidate.kind, ranking);
        let recency_bonus = days.map_or(0.0, |days| recency_bonus(days, ranking));
        let sum = ranking.time_decay * time_decay
            + ranking.tag_relevance * fit.tag_relevance
            + ranking.content_relevance * fit.content_relevance
            + ranking.content_quality * fit.content_quality
            + ranking.conversation_relevance * fit.conversation_relevance.unwrap_or(0.0)
            + type_bonus
            + recency_bonus;
        let factors = [
            (candidate.matches_git, settings.git.weight),
            (fit.content_quality < ranking.low_quality_below, ranking.low_quality_factor),
            (candidate.is_stale, ranking.stale_factor),
        ];
        let factor: f64 = factors.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product();
        Self {
            time_decay,
            type_bonus,
            recency_bonus,
            factor,
            unclamped: sum * factor,
            score: (sum * factor).clamp(0.0, 1.0),
        }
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

/// Takes our kinds, the client's types for topic files, and mcp-memory-service's.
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

fn tag_relevance(tags: &[String], context: &[String], profile: &Profile) -> f64 {
    if tags.is_empty() || context.is_empty() {
        return if tags.is_empty() { 0.3 } else { 0.5 };
    }
    let tags: Vec<String> = tags.iter().map(|tag| tag.to_lowercase()).collect();
    let bonus = |name: &str, bonus| if tags.contains(&name.to_lowercase()) { bonus } else { 0.0 };
    let share = context.iter().filter(|name| tags.contains(name)).count() as f64 / context.len() as f64;
    let frameworks =
        profile.frameworks.iter().filter(|name| tags.iter().any(|tag| tag.contains(&name.to_lowercase())));
    (share + bonus(&profile.name, 0.3) + bonus(&profile.language, 0.2) + 0.1 * frameworks.count() as f64)
        .clamp(0.1, 1.0)
}

fn content_relevance(content: &str, context: &[String]) -> f64 {
    if content.is_empty() {
        return 0.3;
    }
    let keywords =
        context.iter().map(String::as_str).chain(KEYWORDS).filter(|keyword| content.contains(keyword));
    let each = 1.0 / (context.len() + KEYWORDS.len()) as f64;
    keywords
        .map(|keyword| each + 0.1 * (content.matches(keyword).count() as f64).ln_1p())
        .sum::<f64>()
        .clamp(0.1, 1.0)
}

fn content_quality(content: &str, lower: &str) -> f64 {
    let is_boilerplate = ["Topics Discussed", "Session Summary"].iter().any(|title| {
        let after = content.split_once(title).and_then(|(_, rest)| rest.split_once("implementation"));
        after.is_some_and(|(_, rest)| rest.contains("..."))
    });
    let length = text::utf16_len(content);
    match length {
        0 => 0.1,
        _ if is_boilerplate => 0.05,
        1..50 => 0.2,
        _ => {
            let words: Vec<&str> =
                lower.split_whitespace().filter(|word| text::utf16_len(word) >= 3).collect();
            let variety = words.iter().collect::<HashSet<_>>().len() as f64 / words.len().max(1) as f64;
            let meaningful = MEANINGFUL_WORDS.iter().filter(|word| lower.contains(**word)).count() as f64;
            ((0.08 * meaningful).min(0.4) + (0.5 * variety).min(0.3) + (length as f64 / 1000.0).min(0.3))
                .max(0.05)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value};

    use super::*;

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
            let mut talk: Option<Talk> = from_value(conversation.clone()).unwrap();
            talk.iter_mut()
                .for_each(|talk| talk.is_about_code = conversation["codeContext"]["isCodeRelated"] == true);
            let tags: Vec<String> = from_value(memory["tags"].clone()).unwrap_or_default();
            let seconds = memory["created_at"].as_i64().and_then(|seconds| Time::from_timestamp(seconds, 0));
            let candidate = Candidate {
                fit: Fit::of(memory["content"].as_str().unwrap(), &tags, &profile, talk.as_ref()),
                kind: memory["memory_type"].as_str().unwrap_or_default().into(),
                time: seconds.or(from_value(memory["created_at_iso"].clone()).ok()),
                ..Candidate::default()
            };
            let fit = candidate.fit;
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
                (fit.tag_relevance, &parts["tagRelevance"]),
                (fit.content_relevance, &parts["contentRelevance"]),
                (fit.content_quality, &parts["contentQuality"]),
                (fit.conversation_relevance.unwrap_or(0.0), &parts["conversationRelevance"]),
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
