//! Scores how much each entry is worth keeping. The model is told the facts behind the score.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use memcore::memory::{Category, Document, Entry, Scope, Size, topic};
use memcore::{Time, text};
use memmodel::Caller;
use memrules::file::Switch;
use memstore::db::{Actor, Record};
use memstore::edit::Triggers;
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
    triggers: Triggers,
}

impl RetentionScore {
    pub fn gather(caller: &Caller, scope: Scope, records: BTreeMap<String, Record>) -> Result<Self> {
        let Caller { context, project, .. } = *caller;
        let stale = stale_paths(project, scope, &records);
        let triggers = Triggers::read(&context.layout, project, scope);
        Ok(Self { now: context.now(), records, stale, triggers, reads: context.store.memory_reads(project)? })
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
        let gone = self.stale.get(&entry.key).map(|paths| escape_tags(&paths.join(", ")));
        let stale = gone.map(|paths| format!(", STALE: {paths} no longer in the repository"));
        let acts = if self.acts(entry) { ", has a trigger" } else { "" };
        format!(
            "  ({age}, confirmed {confirmed}, used {}{acts}{})\n",
            self.uses(entry),
            stale.unwrap_or_default()
        )
    }

    /// Returns the lowest-scoring unpinned entries whose removal brings the file to `goal`, in the file's order.
    pub fn lowest_scoring(&self, document: &Document, goal: Size) -> Vec<Entry> {
        let unpinned = document.entries().iter().filter(|entry| !entry.pinned);
        let mut ranked = unpinned.map(|entry| (self.score(entry), entry)).collect_vec();
        // Of equals the lowest in the file goes first, since the client was not loading it anyway.
        ranked.sort_by(|(one, a), (other, b)| one.total_cmp(other).then(b.span.start.cmp(&a.span.start)));
        let (mut size, mut weakest) = (document.size(), Vec::new());
        let mut left = document.entries().iter().counts_by(|entry| &entry.section);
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
            + bonus(self.acts(entry), 3.0)
            + bonus(text::looks_like_rule(&entry.text), 0.5)
            + bonus(topic::link(&entry.text).is_some(), 0.5)
            - bonus(self.stale.contains_key(&entry.key), 2.0)
    }

    fn acts(&self, entry: &Entry) -> bool {
        self.triggers.of(&entry.key).iter().any(|setting| setting.switch == Switch::On)
    }

    fn uses(&self, entry: &Entry) -> u32 {
        let links = topic::links(&entry.text);
        let is_linked = |path: &str| links.iter().any(|link| Path::new(path).ends_with(&link.file));
        self.reads.iter().filter(|(path, _)| is_linked(path)).map(|(_, sessions)| sessions).sum()
    }

    fn days_since(&self, time: Time) -> i64 {
        (self.now - time).num_days().max(0)
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use memcore::memory::PIN;
    use testkit::Scratch;

    use super::*;

    /// Scores a file whose entries have these records, in order.
    fn scores(document: &Document, records: impl IntoIterator<Item = Record>) -> RetentionScore {
        let records = document.entries().iter().map(|entry| entry.key.clone()).zip(records).collect();
        let triggers = Triggers::in_text(Scope::Project, String::new());
        RetentionScore { now: Scratch::NOW, records, stale: BTreeMap::new(), reads: Vec::new(), triggers }
    }

    #[test]
    fn an_entry_whose_trigger_is_on_outlasts_newer_ones() {
        let document = Document::parse("- One.\n- Two.\n- Three.\n");
        let [one, two] = [0, 1].map(|at| Scope::Project.id(&document.entries()[at].key));
        let triggers =
            Triggers::in_text(Scope::Project, format!("{one} --before a\n{two} --before b --off\n"));
        let scores = RetentionScore { triggers, ..scores(&document, [aged(900), aged(900), aged(0)]) };
        let dropped = scores.lowest_scoring(&document, Size { lines: 1, chars: usize::MAX });
        assert_eq!(dropped.iter().map(|entry| &entry.text).collect_vec(), ["Two.", "Three."]);
    }

    fn aged(days: i64) -> Record {
        Record { since: Some(Scratch::NOW - TimeDelta::days(days)), ..Record::default() }
    }

    #[test]
    fn newness_halves_in_ninety_days_and_an_unknown_age_counts_as_old() {
        let document = Document::parse("- The port is 8080.\n");
        let score = |record| scores(&document, [record]).score(&document.entries()[0]);
        assert_eq!([-5, 0, 90, 180].map(aged).map(score), [2.0, 2.0, 1.5, 1.25]);
        assert_eq!(score(Record::default()), 1.25);
        assert_eq!(score(Record { confirmed_at: Some(Scratch::NOW), ..aged(900) }), 2.0);
    }

    #[test]
    fn stale_entries_go_first_then_old_ones_then_the_lowest_and_pins_never() {
        let document = Document::parse(format!("- {PIN} pinned\n- stale\n- old\n- upper\n- lower\n"));
        let mut scores = scores(&document, [900, 0, 300, 0, 0].map(aged));
        scores.stale.insert(document.entries()[1].key.clone(), vec!["src/gone.rs".into()]);
        let leaving = |lines| {
            let entries = scores.lowest_scoring(&document, Size { lines, chars: usize::MAX });
            entries.iter().map(|entry| &entry.text).join(" ")
        };
        assert_eq!(
            [5, 4, 3, 2, 0].map(leaving),
            ["", "stale", "stale old", "stale old lower", "stale old upper lower"]
        );
    }

    #[test]
    fn the_model_is_told_the_age_the_confirmations_and_the_reads_of_a_topic_file() {
        let document = Document::parse("- [Deploys](deploys.md) — how to ship\n");
        let mut scores = scores(&document, [Record { confirmations: 2, ..aged(40) }]);
        scores.reads = vec![("/memory/deploys.md".into(), 3), ("/memory/old-deploys.md".into(), 7)];
        assert_eq!(scores.describe(&document.entries()[0]), "  (age 40 days, confirmed 2, used 3)\n");
    }
}
