//! Rates how well a text suits the project and the conversation, with mcp-memory-service's formulas.

use std::collections::HashSet;

use memcore::text;

use crate::Profile;
use crate::session_keywords::SessionKeywords;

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

/// The components of a score that do not change with time.
pub struct Relevance {
    pub tag_relevance: f64,
    pub content_relevance: f64,
    pub content_quality: f64,
    /// `None` when there is no conversation.
    pub conversation_relevance: Option<f64>,
}

impl Relevance {
    pub(crate) fn of(
        content: &str,
        tags: &[String],
        profile: &Profile,
        session: Option<&SessionKeywords>,
    ) -> Self {
        let names =
            [&profile.name, &profile.language].into_iter().chain(&profile.frameworks).chain(&profile.tools);
        let context: Vec<String> =
            names.filter(|name| !name.is_empty()).map(|name| name.to_lowercase()).collect();
        let lower = content.to_lowercase();
        Self {
            tag_relevance: tag_relevance(tags, &context, profile),
            content_relevance: content_relevance(&lower, &context),
            content_quality: content_quality(content.trim(), &lower),
            conversation_relevance: session.map(|session| session.relevance(&lower)),
        }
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

pub(crate) fn content_relevance(content: &str, context: &[String]) -> f64 {
    if content.is_empty() {
        return 0.3;
    }
    let keywords =
        context.iter().map(String::as_str).chain(KEYWORDS).filter(|keyword| content.contains(keyword));
    let each = 1.0 / (context.len() + KEYWORDS.len()) as f64;
    keywords
        .map(|keyword| each + 0.1 * libm::log1p(content.matches(keyword).count() as f64))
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
