//! Merges the entries and files of an export into memory. Where both sides know an entry, the later word holds.

use std::collections::{HashMap, HashSet};

use memcore::memory::{Document, Entry, Scope, archive, decisions, entry_key, topic};
use memcore::{files, redact};

use super::merge::{Renamed, merge_log, relinked};
use super::{Change, Record, State, Verb};
use crate::Result;

/// Its texts are safe already. A tombstone has none.
pub(crate) struct Arrival {
    /// As the other machine had it, which may have been of a text with a secret.
    pub key: String,
    pub markdown: String,
    pub record: Record,
}

/// What was not taken.
#[derive(Default)]
pub(crate) struct Passed {
    pub known: usize,
    /// They have left memory here since.
    pub removed: usize,
}

impl Arrival {
    fn entry(&self, renamed: &Renamed) -> Option<Entry> {
        let entry = Document::parse(relinked(&self.markdown, renamed)).entries().first()?.clone();
        Some(Entry { section: self.record.section.clone(), ..entry })
    }

    fn files(&self) -> impl Iterator<Item = String> {
        topic::links(&self.markdown).into_iter().map(|link| link.file)
    }
}

impl Change<'_> {
    /// `files` are the memory folder's, by name. `restore` also takes what has left memory here.
    pub(crate) fn merge_arrivals(
        &mut self,
        scope: Scope,
        arrivals: &[Arrival],
        files: &[(String, String)],
        restore: bool,
    ) -> Result<Passed> {
        let (mut passed, mut new, mut unwanted) = (Passed::default(), Vec::new(), Vec::new());
        let (mut shared_files, by_summary) = (HashSet::new(), self.keys_by_summary(scope)?);
        self.protect_loaded(scope)?;
        let archived: HashSet<String> =
            self.archive(scope)?.document().entries().iter().map(|entry| entry.key.clone()).collect();
        for arrival in arrivals {
            let records = self.records(scope)?;
            let own_key = arrival.entry(&Renamed::new()).map(|entry| entry.key);
            let same_words = by_summary
                .get(&entry_key(topic::summary(&arrival.record.text)))
                .filter(|_| arrival.record.state == State::Live);
            let key = [Some(&arrival.key), own_key.as_ref(), same_words]
                .into_iter()
                .flatten()
                .find(|key| records.contains_key(*key));
            let is_archived = own_key.as_ref().is_some_and(|key| archived.contains(key));
            let local = key.map(|key| (key.clone(), records[key].clone()));
            shared_files.extend(
                arrival.files().filter(|_| {
                    key.is_some_and(|key| Some(key) != same_words || Some(key) == own_key.as_ref())
                }),
            );
            match (arrival.record.state, local) {
                (State::Live, Some((key, local))) if local.state == State::Live => {
                    passed.known += 1;
                    self.enrich(scope, &key, arrival)?;
                    // Here its link leads to a file of another name.
                    unwanted
                        .extend((Some(&key) != own_key.as_ref() && key != arrival.key).then_some(arrival));
                }
                (State::Live, local)
                    if restore
                        || local
                            .as_ref()
                            .map_or(!is_archived, |(_, local)| arrival.record.outlasts(local)) =>
                {
                    new.push(arrival)
                }
                (State::Live, _) => {
                    passed.removed += 1;
                    unwanted.push(arrival);
                }
                (_, Some((key, local))) if local.state == State::Live && !restore => {
                    self.follow_removal(scope, &key, &local, &arrival.record)?
                }
                (_, Some(_)) => {}
                (_, None) => self.keep_on_record(scope, arrival, is_archived)?,
            }
        }
        let renamed = if scope == Scope::Project {
            self.merge_files(files, &new, &unwanted, &shared_files, restore)?
        } else {
            Renamed::new()
        };
        new.into_iter().try_for_each(|arrival| self.add_arrival(scope, arrival, &renamed))?;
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
        self.records(scope)?.entry(key.to_owned()).and_modify(|record| record.left_at = other.left_at);
        if is_forgotten && scope == Scope::Project {
            self.move_companions(
                &local.text,
                &self.project.memory,
                &self.context.layout.forgotten(self.project),
            )?;
        }
        Ok(())
    }

    /// For one that had left memory before it came here.
    fn keep_on_record(&mut self, scope: Scope, arrival: &Arrival, is_archived: bool) -> Result<()> {
        let Some(entry) = arrival.entry(&Renamed::new()) else {
            // The only state that needs no text.
            self.records(scope)?
                .insert(arrival.key.clone(), Record { state: State::Purged, ..arrival.record.clone() });
            return Ok(());
        };
        if !is_archived {
            let (lines, now) = (
                archive::lines(&Document::parse(arrival.markdown.as_str()), std::slice::from_ref(&entry)),
                self.summary.at,
            );
            archive::append(self.archive(scope)?, &lines, now);
            self.note(Verb::Archived, scope, &entry.key, &entry.text);
            self.records(scope)?.insert(entry.key, arrival.record.clone());
        }
        Ok(())
    }

    fn add_arrival(&mut self, scope: Scope, arrival: &Arrival, renamed: &Renamed) -> Result<()> {
        let Some(entry) = arrival.entry(renamed) else { return Ok(()) };
        if self.document(scope)?.find(&entry.key).is_some() {
            return Ok(());
        }
        let records = self.records(scope)?;
        let outlived = records.get(&entry.key).and_then(|local| local.left_at).max(arrival.record.outlived);
        // Paths that existed there need not have left the repository here.
        records.insert(
            entry.key.clone(),
            Record { text: entry.text.clone(), outlived, known_paths: Vec::new(), ..arrival.record.clone() },
        );
        self.index(scope)?.add_raw(entry.section.as_deref(), &relinked(&arrival.markdown, renamed));
        self.must_load.extend((entry.pinned && scope == Scope::Project).then(|| entry.key.clone()));
        self.note(Verb::Added, scope, &entry.key, &entry.text);
        Ok(())
    }

    fn merge_files(
        &mut self,
        arriving: &[(String, String)],
        new: &[&Arrival],
        unwanted: &[&Arrival],
        shared: &HashSet<String>,
        restore: bool,
    ) -> Result<Renamed> {
        let (project, mut renamed) = (self.project, Renamed::new());
        let links = |arrivals: &[&Arrival]| {
            arrivals.iter().flat_map(|arrival| arrival.files()).collect::<HashSet<_>>()
        };
        let (needed, not_needed, forgotten) =
            (links(new), links(unwanted), self.context.layout.forgotten(project));
        for (name, text) in arriving {
            let path = project.memory.join(name);
            if name == decisions::FILE_NAME {
                let mut log = text.clone();
                for arrival in unwanted {
                    decisions::records_of(&Document::parse(log.as_str()), &arrival.record.text)
                        .into_iter()
                        .for_each(|span| log.replace_range(span, ""));
                }
                if merge_log(self.draft(&path)?, &log) {
                    self.remark(Verb::Merged, Scope::Project, name.clone());
                }
                continue;
            }
            let was_forgotten = files::modified(&forgotten.join(name)).is_some() && !restore;
            if !needed.contains(name) && (not_needed.contains(name) || was_forgotten)
                || self.grow_topic(name, text, shared.contains(name))?
            {
                continue;
            }
            let is_reserved = |other: &str| arriving.iter().any(|(name, _)| name == other);
            renamed
                .extend(self.merge_topic(name, text, is_reserved)?.map(|new_name| (name.clone(), new_name)));
        }
        Ok(renamed)
    }

    /// Returns whether the file here is the same topic, which now says all that either said.
    fn grow_topic(&mut self, name: &str, text: &str, is_shared: bool) -> Result<bool> {
        let path = self.project.memory.join(name);
        if !self.is_topic(&path) || self.is_borrowed(&path) {
            return Ok(is_shared && self.is_borrowed(&path));
        }
        let draft = self.draft(&path)?;
        let (file, arriving) = (redact(draft.text()).replace("\r\n", "\n"), topic::body(text));
        let addition = match arriving.strip_prefix(topic::body(&file)) {
            _ if file.contains(arriving) => return Ok(true),
            Some(rest) => format!("{}\n", rest.strip_prefix('\n').unwrap_or(rest)),
            None if is_shared => {
                let paragraphs: Vec<&str> =
                    arriving.split("\n\n").filter(|paragraph| !file.contains(paragraph)).collect();
                if paragraphs.is_empty() {
                    return Ok(true);
                }
                format!("\n## From an import\n\n{}\n", paragraphs.join("\n\n"))
            }
            None => return Ok(false),
        };
        draft.append(&addition);
        self.remark(Verb::Merged, Scope::Project, name.into());
        Ok(true)
    }
}
