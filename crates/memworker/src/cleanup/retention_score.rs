//! Scores how much each entry is worth keeping. The model is told the facts behind the score.

use std::collections::BTreeMap;
use std::path::Path;

use memcore::memory::{Category, Document, Entry, Scope, Size, topic};
use memcore::{Project, Time, text};
use memstore::Context;
use memstore::db::{Actor, Record};
use memstore::stale::stale_paths;

use crate::Result;
use crate::conversation::escape_tags;

const HALF_LIFE_DAYS: f64 = 90.0;
/// An entry of unknown age is not a new one.
const UNKNOWN_AGE_DAYS: i64 = 180;

pub(super) struct RetentionScore {
    now: Time,
    records: BTreeMap<String, Record>,
    stale: BTreeMap<String, Vec<String>>,
    /// Memory files that Claude opened, with the number of sessions that did.
    reads: Vec<(String, u32)>,
}

impl RetentionScore {
    pub fn gather(
        context: &Context,
        project: &Project,
        scope: Scope,
        records: BTreeMap<String, Record>,
    ) -> Result<Self> {
        let stale = stale_paths(project, scope, &records);
        Ok(Self { now: context.now(), records, stale, reads: context.store.memory_reads(project)? })
    }

    pub fn has_stale(&self, document: &Document) -> bool {
        document.entries().iter().any(|entry| !entry.pinned && self.stale.contains_key(&entry.key))
    }

    /// Returns a hash that changes when the text does, or when an entry goes stale.
    pub fn fingerprint(&self, document: &Document) -> String {
        let stale = document.entries().iter().filter(|entry| self.stale.contains_key(&entry.key));
        text::fingerprint(stale.fold(document.text().to_owned(), |text, entry| text + &entry.key))
    }

    pub fn describe(&self, entry: &Entry) -> String {
        let record = self.records.get(&entry.key);
        let age = record.and_then(|record| record.since).map(|since| self.days_since(since));
        let age = age.map_or("age unknown".into(), |days| format!("age {days} days"));
        let confirmed = record.map_or(0, |record| record.confirmations);
        let stale = self
            .stale
            .get(&entry.key)
            .map(|paths| format!(", STALE: {} no longer in the repository", escape_tags(&paths.join(", "))));
        format!("  ({age}, confirmed {confirmed}, used {}{})\n", self.uses(entry), stale.unwrap_or_default())
    }

    /// Returns the lowest-scoring unpinned entries whose removal brings the file to `goal`, in the file's order.
    pub fn lowest_scoring(&self, document: &Document, goal: Size) -> Vec<Entry> {
        let mut ranked: Vec<(f64, &Entry)> = document
            .entries()
            .iter()
            .filter(|entry| !entry.pinned)
            .map(|entry| (self.score(entry), entry))
            .collect();
        // Of equals the lowest in the file goes first, since the client was not loading it anyway.
        ranked.sort_by(|(one, a), (other, b)| one.total_cmp(other).then(b.span.start.cmp(&a.span.start)));
        let (mut size, mut weakest) = (document.size(), Vec::new());
        let mut left = BTreeMap::<_, usize>::new();
        document.entries().iter().for_each(|entry| *left.entry(&entry.section).or_default() += 1);
        for (_, entry) in ranked {
            if !size.exceeds(goal) {
                break;
            }
            let is_spaced = document.text()[entry.span.end..].starts_with(['\n', '\r']);
            size =
                size.minus(Size::of(document.raw(entry))).minus(Size { lines: is_spaced.into(), chars: 0 });
            // A section's last entry takes the heading with it.
            let left = left.entry(&entry.section).or_insert(1);
            *left -= 1;
            if let Some(title) = entry.section.as_ref().filter(|_| *left == 0) {
                size = size.minus(Size::of(&format!("## {title}\n")));
            }
            weakest.push(entry.clone());
        }
        weakest.sort_by_key(|entry| entry.span.start);
        weakest
    }

    fn score(&self, entry: &Entry) -> f64 {
        let record = self.records.get(&entry.key);
        let kind = match entry.category() {
            Some(Category::Feedback) => 3.0,
            Some(Category::Decision | Category::Solution | Category::Architecture) => 1.5,
            Some(Category::Project) => 0.5,
            Some(Category::Fact) | None => 1.0,
        };
        let last_seen = record.and_then(|record| record.confirmed_at.or(record.since));
        let days = last_seen.map_or(UNKNOWN_AGE_DAYS, |time| self.days_since(time));
        let support = f64::from(record.map_or(0, |record| record.confirmations) + self.uses(entry));
        let bonus = |applies: bool, points: f64| if applies { points } else { 0.0 };
        kind + 0.5f64.powf(days as f64 / HALF_LIFE_DAYS)
            + support.ln_1p()
            + bonus(record.is_some_and(|record| record.author == Actor::User), 1.5)
            + bonus(text::reads_as_rule(&entry.text), 0.5)
            + bonus(topic::link(&entry.text).is_some(), 0.5)
            - bonus(self.stale.contains_key(&entry.key), 2.0)
    }

    fn uses(&self, entry: &Entry) -> u32 {
        let links = topic::links(&entry.text);
        self.reads
            .iter()
            .filter(|(path, _)| links.iter().any(|link| Path::new(path).ends_with(&link.file)))
            .map(|(_, sessions)| sessions)
            .sum()
    }

    fn days_since(&self, time: Time) -> i64 {
        (self.now - time).num_days().max(0)
    }
}
