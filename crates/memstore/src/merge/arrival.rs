//! Merges the entries of an export into memory. Where both sides know an entry, the later word holds.

use std::collections::{BTreeMap, HashMap, HashSet};

use memcore::memory::{Document, Entry, Scope, archive, caseless_key, entry_key, topic};

use super::arriving_files::{ArrivingFile, Fates};
use super::folder::{Renamed, relinked};
use crate::Result;
use crate::db::{Departure, Record, State, Verb};
use crate::edit::Change;

/// What an export has of one project, or of global memory.
#[derive(Default)]
pub struct Arriving {
    pub entries: Vec<Arrival>,
    /// The memory file as it stood there, made safe.
    pub index: String,
    /// Topic files and the decision log.
    pub files: Vec<ArrivingFile>,
    pub imported: Vec<ArrivingFile>,
    /// Also take what has left memory here, and follow no removal.
    pub restore: bool,
    /// Whether it is from version 0.1.0, whose tombstones have only the caseless part of a key.
    pub has_caseless_keys: bool,
}

/// Its texts are safe already. A tombstone has none.
pub struct Arrival {
    /// As the other machine had it, which may have been of a text with a secret.
    pub key: String,
    pub markdown: String,
    pub record: Record,
}

/// What was not taken.
#[derive(Default)]
pub struct Passed {
    pub known: usize,
    /// They have left memory here since.
    pub removed: usize,
}

impl Arrival {
    fn entry(&self, renamed: &Renamed) -> Option<Entry> {
        let entry = Document::parse(relinked(&self.markdown, renamed)).entries().first()?.clone();
        Some(Entry { section: self.record.section.clone(), ..entry })
    }

    pub(super) fn files(&self) -> impl Iterator<Item = String> {
        topic::links(&self.markdown).into_iter().map(|link| link.file)
    }
}

impl Change<'_> {
    pub fn merge_arrivals(&mut self, scope: Scope, arriving: &Arriving) -> Result<Passed> {
        let mut passed = Passed::default();
        let mut fates = Fates::default();
        let mut departed = Vec::new();
        let by_summary = self.keys_by_summary(scope)?;
        self.protect_loaded(scope)?;
        let archived: HashSet<String> =
            self.archive(scope)?.document().entries().iter().map(|entry| entry.key.clone()).collect();
        let overruled: HashSet<&String> =
            arriving.entries.iter().filter(|one| one.record.no_longer_holds()).map(|one| &one.key).collect();
        for arrival in &arriving.entries {
            let records = self.records(scope)?;
            let own_key = arrival.entry(&Renamed::new()).map(|entry| entry.key);
            let same_words = by_summary
                .get(&entry_key(topic::summary(&arrival.record.text)))
                .filter(|key| arrival.record.state == State::Live && !overruled.contains(key))
                .filter(|key| !have_other_titles(&records[*key].text, &arrival.record.text));
            let by_caseless_key =
                by_caseless_key(records, &arrival.key, arriving.has_caseless_keys && own_key.is_none());
            let same_text = [Some(&arrival.key), own_key.as_ref(), by_caseless_key.as_ref()]
                .into_iter()
                .flatten()
                .find(|key| records.contains_key(*key));
            let local = same_text.or(same_words).map(|key| (key, records[key].clone()));
            let is_archived = own_key.as_ref().is_some_and(|key| archived.contains(key));
            let relinks_purged = arrival.record.replaced.iter().any(|old| {
                is_purged(records, old) && topic::summary(old) == topic::summary(&arrival.record.text)
            });
            let is_news = local
                .as_ref()
                .map_or(!is_archived && !relinks_purged, |(_, local)| arrival.record.outlasts(local));
            fates.shared_files.extend(arrival.files().filter(|_| same_text.is_some()));
            match (arrival.record.state, local) {
                (State::Live, Some((key, local))) if local.state == State::Live => {
                    passed.known += 1;
                    self.enrich(scope, key, arrival)?;
                }
                (State::Live, _) if arriving.restore || is_news => fates.new.push(arrival),
                (State::Live, _) => {
                    passed.removed += 1;
                    fates.unwanted.push(arrival);
                }
                (_, Some((key, local))) if local.state == State::Live && !arriving.restore => {
                    self.follow_removal(scope, key, &local, &arrival.record)?
                }
                (_, None) if !is_archived => departed.push(arrival),
                _ => {}
            }
        }
        self.keep_on_record(scope, departed)?;
        let renamed = match scope {
            Scope::Project => self.merge_files(arriving, &fates, &mut passed)?,
            Scope::Global => Renamed::new(),
        };
        self.add_arrivals(scope, arriving, &fates.new, &renamed)?;
        Ok(passed)
    }

    /// Finds an entry whatever its link.
    fn keys_by_summary(&mut self, scope: Scope) -> Result<HashMap<String, String>> {
        let records = self.records(scope)?;
        let mut worded: Vec<_> = records
            .iter()
            .filter(|(_, record)| topic::summary(&record.text).contains(char::is_alphanumeric))
            .collect();
        worded.sort_by_key(|(_, record)| record.state == State::Live);
        Ok(worded
            .into_iter()
            .map(|(key, record)| (entry_key(topic::summary(&record.text)), key.clone()))
            .collect())
    }

    /// An entry that both sides have gains the other's pin, and what the other knows of its past.
    fn enrich(&mut self, scope: Scope, key: &str, arrival: &Arrival) -> Result<()> {
        let can_take_pin =
            self.document(scope)?.find(key).is_some_and(|entry| entry.with_pin(&entry.marker).is_some());
        if can_take_pin && arrival.markdown.contains(memcore::memory::PIN) {
            self.set_pinned(scope, key, true)?;
        }
        let (Some(own), other) = (self.records(scope)?.get_mut(key), &arrival.record) else { return Ok(()) };
        if own.origin.is_none() && (other.origin.is_some() || own.since.is_none() && other.since.is_some()) {
            (own.origin, own.since, own.author) = (other.origin.clone(), other.since, other.author);
        }
        (own.confirmations, own.confirmed_at) =
            (own.confirmations.max(other.confirmations), own.confirmed_at.max(other.confirmed_at));
        Ok(())
    }

    fn follow_removal(&mut self, scope: Scope, key: &str, local: &Record, other: &Record) -> Result<()> {
        let copies: Vec<Entry> =
            self.document(scope)?.entries().iter().filter(|entry| entry.key == key).cloned().collect();
        let is_protected = other.state == State::Archived && copies.iter().any(|entry| entry.pinned);
        if !other.no_longer_holds() || local.outlasts(other) || is_protected {
            return Ok(());
        }
        let is_forgotten = matches!(other.state, State::Forgotten | State::Purged);
        let (state, reason) = if is_forgotten {
            (State::Forgotten, "it was forgotten where the import came from")
        } else {
            (State::Archived, other.reason.as_str())
        };
        self.move_to_archive(scope, &copies, state, reason)?;
        self.records(scope)?.entry(key.to_owned()).and_modify(|record| {
            (record.left_at, record.departure) =
                (other.left_at, Some(other.departure.unwrap_or(Departure::TakenOut)));
        });
        if is_forgotten && scope == Scope::Project {
            self.move_companions(
                &local.text,
                &self.project.memory,
                &self.context.layout.forgotten(self.project),
            )?;
        }
        Ok(())
    }

    /// For those that had left memory before they came here.
    fn keep_on_record(&mut self, scope: Scope, mut departed: Vec<&Arrival>) -> Result<()> {
        departed.sort_by_key(|arrival| (arrival.record.left_at, &arrival.record.section));
        for block in departed.chunk_by(|one, other| one.record.left_at == other.record.left_at) {
            let mut lines = String::new();
            let mut heading = None;
            for arrival in block {
                let Some(mut entry) = arrival.entry(&Renamed::new()) else {
                    // The only state that needs no text.
                    let tombstone = Record { state: State::Purged, ..arrival.record.clone() };
                    self.records(scope)?.insert(arrival.key.clone(), tombstone);
                    continue;
                };
                self.note(Verb::Archived, scope, &entry.key, &entry.text);
                let records = self.records(scope)?;
                records.insert(entry.key.clone(), without_purged(records, &arrival.record));
                entry.section.take_if(|section| heading.replace(section.clone()).as_ref() == Some(section));
                lines += &archive::lines(&Document::parse(arrival.markdown.as_str()), &[entry]);
            }
            if !lines.is_empty() {
                let time = block[0].record.left_at.unwrap_or(self.summary.at);
                archive::append_block(self.archive(scope)?, &lines, time);
            }
        }
        Ok(())
    }

    /// A blank file becomes a copy of the other side's. In any other, each entry goes below the one it followed.
    fn add_arrivals(
        &mut self,
        scope: Scope,
        arriving: &Arriving,
        new: &[&Arrival],
        renamed: &Renamed,
    ) -> Result<()> {
        let new: Vec<(&Arrival, Entry)> =
            new.iter().filter_map(|arrival| Some((*arrival, arrival.entry(renamed)?))).collect();
        let theirs = Document::parse(relinked(&arriving.index, renamed));
        let keys: HashSet<&String> = new.iter().map(|(_, entry)| &entry.key).collect();
        let index = self.index(scope)?;
        let is_all_wanted =
            !keys.is_empty() && theirs.entries().iter().all(|entry| keys.contains(&entry.key));
        if is_all_wanted && index.text().trim().is_empty() {
            index.fill_from(&theirs);
        }
        let above: HashMap<&str, &str> =
            theirs.entries().windows(2).rev().map(|pair| (&*pair[1].key, &*pair[0].key)).collect();
        for (arrival, entry) in &new {
            let records = self.records(scope)?;
            let local = records.get(&entry.key);
            if local.is_some_and(|local| local.state == State::Live) {
                continue;
            }
            let outlived = local.and_then(|local| local.left_at).max(arrival.record.outlived);
            // Paths that existed there need not have left the repository here.
            let record = Record {
                text: entry.text.clone(),
                outlived,
                known_paths: Vec::new(),
                ..without_purged(records, &arrival.record)
            };
            records.insert(entry.key.clone(), record);
            let index = self.index(scope)?;
            if index.document().find(&entry.key).is_none() {
                let raw = relinked(&arrival.markdown, renamed);
                index.add_below(above.get(&*entry.key).copied(), entry.section.as_deref(), &raw);
            }
            self.must_load.extend((entry.pinned && scope == Scope::Project).then(|| entry.key.clone()));
            self.note(Verb::Added, scope, &entry.key, &entry.text);
        }
        Ok(())
    }
}

/// The key here that is the same but for its spelling, where one side has only the caseless part.
fn by_caseless_key(records: &BTreeMap<String, Record>, key: &str, may_be_caseless: bool) -> Option<String> {
    let caseless = caseless_key(key);
    let mut alike = records.range(caseless.to_owned()..).take_while(|(own, _)| caseless_key(own) == caseless);
    let found = alike.find(|(own, record)| {
        may_be_caseless && key == caseless || *own == caseless && record.state == State::Purged
    });
    found.map(|(own, _)| own.clone())
}

/// Many entries may say `architecture notes`, each after its own link.
fn have_other_titles(one: &str, other: &str) -> bool {
    [one, other].iter().all(|text| topic::link(text).is_some())
        && entry_key(&topic::unlinked(one)) != entry_key(&topic::unlinked(other))
}

/// A tombstone that came without its text has the same state, but a reason.
fn is_purged(records: &BTreeMap<String, Record>, text: &str) -> bool {
    let key = entry_key(text);
    let mut known = [&key, caseless_key(&key)].into_iter().filter_map(|key| records.get(key));
    known
        .any(|record| record.state == State::Purged && record.reason.is_empty() && record.departure.is_none())
}

/// Without the earlier wordings that were purged here, and the words that those came from.
fn without_purged(records: &BTreeMap<String, Record>, record: &Record) -> Record {
    let mut clean = record.clone();
    clean.replaced.retain(|old| !is_purged(records, old));
    clean.origin.take_if(|_| clean.replaced.len() < record.replaced.len());
    clean
}
