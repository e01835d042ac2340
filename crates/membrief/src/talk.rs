//! The conversation that memories are rated against. At a start, that is the branch's name and where the
//! last session left off.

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
const GENERAL_WORDS: &str = "about added adds after again also and are been before being blocked branch bug bugfix bump but \
change changed changelog changes chore code commit develop docs does done each feat feature file files fix fixed fixes for \
from has have hotfix improve index initial instead into its just last left main make master merge more move need needs new \
next not now only other over pull readme refactor release remove removed request should some src start still support test \
tests than that the them then there they this trunk unreleased update updated use used user uses using version was were what \
when where which while will wip with without work";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Talk {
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

impl Talk {
    /// `None` when neither names a subject.
    pub fn at_start(branch: &str, left_off: &str, project_name: &str) -> Option<Self> {
        let signal = |name: &str| Signal { name: name.to_owned(), confidence: CONFIDENCE };
        let words = keywords(&format!("{branch} {left_off}"), project_name);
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

    /// The mean of the factors that hit. `content` is in lower case.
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

/// The words that could name a subject, in lower case, each once, and cut so that they match their other forms.
pub fn keywords(text: &str, project_name: &str) -> Vec<String> {
    let own = text::words(project_name);
    let mut found = Vec::new();
    for word in text.to_lowercase().split(|mark: char| !mark.is_alphanumeric()) {
        let is_general =
            GENERAL_WORDS.split(' ').any(|general| general == word) || own.iter().any(|own| own == word);
        let stem = ["ing", "ed", "es", "s"]
            .iter()
            .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 4));
        let stem = stem.unwrap_or(word).to_owned();
        if word.len() >= 3
            && word.contains(char::is_alphabetic)
            && !is_general
            && !found.contains(&stem)
            && found.len() < MAX_KEYWORDS
        {
            found.push(stem);
        }
    }
    found
}
