//! Extracts the keywords that memories are rated against: those of the branch's name and of where the last
//! session left off.

use std::collections::HashSet;

use memcore::text;
use serde::Deserialize;

const INTENTS: [(&str, &[&str]); 6] = [
    ("learning", &["learn", "understand", "explain", "how", "tutorial", "guide"]),
    ("problem-solving", &["fix", "error", "debug", "issue", "problem", "solve"]),
    ("development", &["build", "create", "implement", "develop", "code", "feature"]),
    ("optimization", &["optimize", "improve", "performance", "faster", "better"]),
    ("review", &["review", "check", "analyze", "audit", "validate"]),
    ("planning", &["plan", "design", "architecture", "approach", "strategy"]),
];
const CODE_WORDS: [&str; 7] = ["code", "function", "class", "method", "variable", "api", "library"];
const WHEN_NOTHING_HITS: f64 = 0.3;
/// At 1, a memory that names the subject once would score less than one that misses it.
const CONFIDENCE: f64 = 2.0;
const MAX_KEYWORDS: usize = 200;
/// Words of branch names, commits and status lines that name no subject.
const GENERAL_WORDS: &str = "added adds blocked branch bug bugfix bump change changed changelog changes \
    chore code commit develop docs feat feature file files fix fixed fixes hotfix improve index initial \
    instead last left main make master merge move need needs new next pull readme refactor release remove \
    removed request src start still support test tests trunk unreleased update updated use used user uses \
    using version wip without work";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct SessionKeywords {
    topics: Vec<Signal>,
    entities: Vec<Signal>,
    intent: Option<Signal>,
    pub is_about_code: bool,
}

#[derive(Debug, Deserialize)]
struct Signal {
    /// Words that are separated by `|` count together.
    name: String,
    confidence: f64,
}

impl SessionKeywords {
    /// Extracts the keywords of a new session. Returns `None` if neither text names a subject.
    pub fn at_start(branch: &str, left_off: &str, project_name: &str) -> Option<Self> {
        let signal = |name: &str| Signal { name: name.to_owned(), confidence: CONFIDENCE };
        let words = stems(&keywords(&format!("{branch} {left_off}"), project_name));
        let lower = left_off.to_lowercase();
        let count = |known: &[&str]| known.iter().filter(|word| lower.contains(**word)).count();
        let intent =
            INTENTS.iter().filter(|(_, known)| count(known) >= 2).max_by_key(|(_, known)| count(known));
        let names =
            lower.split_whitespace().map(|word| word.trim_matches(|mark: char| !mark.is_alphanumeric()));
        (!words.is_empty()).then(|| Self {
            topics: vec![signal(&words.join("|"))],
            entities: names
                .filter(|word| word.len() > 4 && word.contains(['_', '/', '.']))
                .map(signal)
                .collect(),
            intent: intent.map(|(name, _)| signal(name)),
            is_about_code: count(&CODE_WORDS) >= 3,
        })
    }

    /// Rates a lower-case text by the mean of the factors that match it.
    pub fn relevance(&self, content: &str) -> f64 {
        let share = |words: &[&str]| {
            words.iter().filter(|word| content.contains(**word)).count() as f64 / words.len().max(1) as f64
        };
        let hits = |signal: &Signal| {
            signal.name.split('|').map(|word| content.matches(word).count()).sum::<usize>() as f64
        };
        let intent_words = |intent: &Signal| {
            INTENTS.iter().find(|(name, _)| *name == intent.name).map_or(&[][..], |(_, words)| words)
        };

        let topics = self.topics.iter().map(|topic| topic.confidence * (0.2 * hits(topic)).min(0.8));
        let entities = self.entities.iter().map(|entity| 0.3 * entity.confidence * hits(entity).min(1.0));
        let intent = self.intent.iter().map(|intent| intent.confidence * share(intent_words(intent)));
        let code = self.is_about_code.then(|| 0.4 * share(&CODE_WORDS));
        let factors: Vec<f64> =
            topics.chain(entities).chain(intent).chain(code).filter(|factor| *factor > 0.0).collect();
        if factors.is_empty() {
            WHEN_NOTHING_HITS
        } else {
            (factors.iter().sum::<f64>() / factors.len() as f64).clamp(0.1, 1.0)
        }
    }
}

/// Lists the words that could name a subject, in lower case and each once.
pub fn keywords(text: &str, project_name: &str) -> Vec<String> {
    let own = text::words(project_name);
    let is_keyword = |word: &&str| {
        let mut general = GENERAL_WORDS.split(' ').chain(own.iter().map(String::as_str));
        word.len() >= 3
            && word.contains(char::is_alphabetic)
            && !text::is_stop_word(word)
            && !general.any(|general| general == *word)
    };
    let mut seen = HashSet::new();
    let lower = text.to_lowercase();
    let words = lower.split(|mark: char| !mark.is_alphanumeric()).filter(is_keyword);
    words.filter(|word| seen.insert(stem(word))).take(MAX_KEYWORDS).map(str::to_owned).collect()
}

/// Cuts keywords to their stems, so that looking for them in a text also finds their other forms.
pub(crate) fn stems(keywords: &[String]) -> Vec<String> {
    keywords.iter().map(|word| stem(word)).collect()
}

fn stem(word: &str) -> String {
    let stem = text::stem(word);
    // A shorter stem would be found inside too many other words.
    if stem.chars().count() >= 4 && word.starts_with(&*stem) { stem.into_owned() } else { word.to_owned() }
}
