//! Adds, replaces, archives and confirms entries. Whatever leaves a file here is archived first.

use memcore::files::TextFile;
use memcore::memory::decisions::{self, Decision};
use memcore::memory::topic::{self, Topic};
use memcore::memory::{Category, Entry, PIN, Scope, archive, entry_key, entry_line};
use memcore::{redact, text};

use super::attachments::is_topic;
use super::change::Change;
use crate::Result;
use crate::db::{Departure, Origin, Record, State, Verb};

const MAX_CONFIRMING_SESSIONS: usize = 50;
const MAX_TAGS: usize = 8;
const TAG_CHARS: usize = 40;
/// A pin is meant to be loaded whole, but one pasted file must not push all else past the load limits.
const PINNED_LENGTH_FACTOR: usize = 10;

/// Holds an entry that is to be added. Its texts may be anything, since they are made safe here.
#[derive(Default)]
pub struct NewEntry {
    pub text: String,
    pub detail: String,
    pub why: String,
    pub alternatives: String,
    pub tags: Vec<String>,
    pub pinned: bool,
    pub origin: Option<Origin>,
}

impl Change<'_> {
    /// Finds the entry that already says `text`, with or without a link in front.
    pub fn find_text(&mut self, scope: Scope, text: &str) -> Result<Option<Entry>> {
        let line = entry_line(text, scope);
        let key = entry_key(&line);
        let start = topic::summarise(topic::summary(&line));
        let memory = &self.project.memory;
        // Of a long text MEMORY.md has only the start.
        let has_rest = |link: topic::Link| {
            TextFile::read_text(&memory.join(link.file)).is_ok_and(|file| {
                text::normalise_prose(topic::body(&file)).contains(&text::normalise_prose(&line))
            })
        };
        let says_it = |entry: &&Entry| {
            let summary = topic::summary(&entry.text);
            entry.key == key
                || summary.len() < entry.text.len() && entry_key(summary) == key
                || summary == start && topic::link(&entry.text).is_some_and(has_rest)
        };
        Ok(self.document(scope)?.entries().iter().find(says_it).cloned())
    }

    /// Tells whether the fact has left either file since the words in `origin` were said.
    pub fn has_tombstone(&mut self, text: &str, origin: &Origin) -> Result<bool> {
        let text = entry_line(text, Scope::Project);
        for scope in Scope::ALL {
            if self.records(scope)?.iter().any(|(key, record)| record.forbids(key, &text, origin)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the new entry's key.
    pub fn add(
        &mut self,
        scope: Scope,
        category: Category,
        new: &NewEntry,
        max_chars: usize,
    ) -> Result<String> {
        let line = self.write_detail(scope, Some(category), new, None, max_chars)?;
        let line = if new.pinned { format!("{PIN} {line}") } else { line };
        self.memory_file(scope)?.add(category.section(), &line);
        if category == Category::Decision {
            self.log_decision(scope, new, "")?;
        }
        self.record_new(Verb::Added, scope, &line, new, &[]).map(|()| entry_key(&line))
    }

    /// Puts one entry in the place of the first of `old`, and archives them all.
    pub fn replace(
        &mut self,
        verb: Verb,
        scope: Scope,
        old: &[Entry],
        new: &NewEntry,
        max_chars: usize,
    ) -> Result<()> {
        let Some(first) = old.first() else { return Ok(()) };
        let line = self.write_detail(scope, first.category(), new, Some(first), max_chars)?;
        self.replace_with_line(verb, scope, old, new, &line)
    }

    /// Does the same as `replace` with exactly this line, which inherits no link.
    pub fn replace_with_line(
        &mut self,
        verb: Verb,
        scope: Scope,
        old: &[Entry],
        new: &NewEntry,
        line: &str,
    ) -> Result<()> {
        let Some((first, others)) = old.split_first() else { return Ok(()) };
        let key = entry_key(line);
        self.copy_to_archive(scope, old)?;
        let file = self.memory_file(scope)?;
        let was_loaded = first.span.end <= file.document().loaded_length();
        if file.document().find(&key).is_some() && old.iter().all(|entry| entry.key != key) {
            file.remove(old);
        } else {
            // Later entries first, so that the spans of earlier ones stay right.
            let (above, below): (Vec<Entry>, Vec<Entry>) =
                others.iter().cloned().partition(|entry| entry.span.start < first.span.start);
            file.remove(&below);
            file.reword(first, line);
            file.remove(&above);
        }
        if verb == Verb::Replaced && new.origin.is_some() && first.category() == Some(Category::Decision) {
            self.log_decision(scope, new, &entry_line(topic::summary(&first.text), scope))?;
        }
        let reason = format!("it became {}", scope.id(&key));
        self.mark_left(scope, old, State::Archived, Departure::Replaced, &reason)?;
        self.record_new(verb, scope, line, new, old)?;
        if !was_loaded && new.origin.is_none() {
            // Tidying is no reason to move an entry up.
            self.must_load.remove(&key);
        }
        Ok(())
    }

    /// Moves entries to the archive. `state` is `Archived` or `Forgotten`.
    pub fn move_to_archive(
        &mut self,
        scope: Scope,
        entries: &[Entry],
        state: State,
        reason: &str,
    ) -> Result<()> {
        self.copy_to_archive(scope, entries)?;
        self.memory_file(scope)?.remove(entries);
        let (verb, departure) = match state {
            State::Forgotten => (Verb::Forgot, Departure::TakenOut),
            _ => (Verb::Archived, Departure::SetAside),
        };
        entries.iter().for_each(|entry| self.report_entry(verb, scope, &entry.key, &entry.text));
        self.mark_left(scope, entries, state, departure, reason)
    }

    /// Notes that the entry was said again.
    pub fn confirm(&mut self, scope: Scope, entry: &Entry) -> Result<()> {
        let now = self.summary.at;
        let own = || self.context.environment.text("CLAUDE_CODE_SESSION_ID")?.parse().ok();
        let session = self.summary.session.clone().or_else(own);
        // Once for each change, however often a model repeats itself.
        let is_due = |record: &&mut Record| record.confirmed_at != Some(now) && record.since != Some(now);
        if let Some(record) = self.records(scope)?.get_mut(&entry.key).filter(is_due) {
            (record.confirmations, record.confirmed_at) = (record.confirmations + 1, Some(now));
            record.confirmed_in.extend(session.filter(|session| !record.confirmed_in.contains(session)));
            record.confirmed_in.drain(..record.confirmed_in.len().saturating_sub(MAX_CONFIRMING_SESSIONS));
            self.report_entry(Verb::Confirmed, scope, &entry.key, &entry.text);
        }
        Ok(())
    }

    pub(crate) fn copy_to_archive(&mut self, scope: Scope, entries: &[Entry]) -> Result<()> {
        let (now, document) = (self.summary.at, self.document(scope)?);
        let lines = archive::lines(document, entries);
        archive::append(self.archive(scope)?, &lines, now);
        Ok(())
    }

    fn mark_left(
        &mut self,
        scope: Scope,
        entries: &[Entry],
        state: State,
        departure: Departure,
        reason: &str,
    ) -> Result<()> {
        let now = self.summary.at;
        for entry in entries {
            let has_copy = self.document(scope)?.find(&entry.key).is_some();
            if let Some(record) = self.records(scope)?.get_mut(&entry.key).filter(|_| !has_copy) {
                record.leave(state, departure, reason, now);
            }
        }
        Ok(())
    }

    /// Stores a new entry's record. One that was only reworded keeps its age, source and confirmations.
    fn record_new(
        &mut self,
        verb: Verb,
        scope: Scope,
        line: &str,
        new: &NewEntry,
        old: &[Entry],
    ) -> Result<()> {
        let (key, author, now) = (entry_key(line), self.summary.actor, self.summary.at);
        let records = self.records(scope)?;
        let parts: Vec<&Record> = old.iter().filter_map(|entry| records.get(&entry.key)).collect();
        let is_fresh = new.origin.is_some() || parts.is_empty();
        let mut tags: Vec<String> = Vec::new();
        for tag in new.tags.iter().chain(parts.iter().flat_map(|part| &part.tags)) {
            let tag = text::shorten(&text::normalise(&redact(tag)), TAG_CHARS);
            tags.extend((!tag.is_empty() && !tags.contains(&tag) && tags.len() < MAX_TAGS).then_some(tag));
        }
        let inherited = if is_fresh { &[][..] } else { &parts };
        let sessions = inherited.iter().map(|part| part.confirmed_in.clone());
        let known_paths = parts.iter().flat_map(|part| part.known_paths.clone());
        let record = Record {
            text: redact(line),
            author,
            since: if is_fresh { Some(now) } else { parts.iter().filter_map(|part| part.since).max() },
            origin: new.origin.clone().or_else(|| parts.iter().find_map(|part| part.origin.clone())),
            replaced: parts.iter().map(|part| part.text.clone()).collect(),
            confirmations: inherited.iter().map(|part| part.confirmations).sum(),
            confirmed_in: sessions.max_by_key(Vec::len).unwrap_or_default(),
            known_paths: known_paths.filter(|path| line.contains(path)).collect(),
            tags,
            ..Record::default()
        };
        // An entry that stood there all along keeps its own past.
        let is_other = old.iter().all(|entry| entry.key != key);
        match records.get_mut(&key).filter(|known| known.state == State::Live && is_other) {
            Some(known) => known.replaced.extend(record.replaced),
            None => drop(records.insert(key.clone(), record)),
        }
        self.report_entry(verb, scope, &key, line);
        self.must_load.extend((scope == Scope::Project).then_some(key));
        Ok(())
    }

    /// Writes detail, and text that is too long for MEMORY.md, to a topic file. Returns the entry's line.
    fn write_detail(
        &mut self,
        scope: Scope,
        category: Option<Category>,
        new: &NewEntry,
        old: Option<&Entry>,
        max_chars: usize,
    ) -> Result<String> {
        let text = entry_line(&new.text, scope);
        if scope == Scope::Global {
            return Ok(text);
        }
        let max_chars = max_chars.saturating_mul(if new.pinned { PINNED_LENGTH_FACTOR } else { 1 });
        let is_too_long = text.chars().count() > max_chars;
        let summary = if is_too_long { topic::summarise(topic::summary(&text)) } else { text.clone() };
        let body =
            [if is_too_long { new.text.as_str() } else { "" }, &new.detail].map(|part| redact(part.trim()));
        let body = body.join("\n\n").trim().to_owned();

        // A link stays a link, and its file takes any new detail.
        let old_text = old.map_or("", |old| &old.text);
        let (old_links, kept) = (topic::links(old_text), topic::links(&summary));
        let missing = old_links.iter().filter(|link| !kept.iter().any(|kept| kept.file == link.file));
        let mut links: Vec<String> =
            missing.map(|link| text::one_line(&old_text[link.span.clone()])).collect();
        let existing = old_links.first().map(|link| self.project.memory.join(&link.file));
        let existing = existing.filter(|path| is_topic(self.project, path) && self.draft(path).is_ok());
        let date = memcore::local_date(self.summary.at);
        match existing {
            Some(path) if new.origin.is_some() => {
                self.draft(&path)?
                    .append(&topic::supersession(date, &format!("{}\n\n{body}", topic::summary(&summary))));
                // A title that was made from the old words would go on saying them.
                let titles = [old_text, summary.as_str()]
                    .map(|text| format!("[{}](", topic::title(topic::summary(text))));
                links.iter_mut().for_each(|link| *link = link.replacen(&titles[0], &titles[1], 1));
            }
            _ if body.is_empty() => {}
            Some(path) => self.draft(&path)?.append(&format!("\n## Added {date}\n\n{body}\n")),
            None => links.insert(0, self.write_topic(category, new, &summary, &body)?),
        }
        Ok(if links.is_empty() { summary } else { format!("{} — {summary}", links.join(" ")) })
    }

    /// Writes a new topic file, and returns the link to it.
    fn write_topic(
        &mut self,
        category: Option<Category>,
        new: &NewEntry,
        description: &str,
        body: &str,
    ) -> Result<String> {
        let title = topic::title(description);
        let folder = &self.project.memory;
        let file = topic::free_name(&title, |name| {
            folder.join(name).symlink_metadata().is_ok() || self.is_drafted(&folder.join(name))
        });
        let session = self.summary.session.as_ref().or(new.origin.as_ref().map(|origin| &origin.session));
        let content = Topic { file: &file, description, category, session, body }.to_file();
        self.draft(&folder.join(&file))?.write_whole(&content);
        Ok(format!("[{title}]({file})"))
    }

    fn log_decision(&mut self, scope: Scope, new: &NewEntry, replaces: &str) -> Result<()> {
        if scope == Scope::Global {
            return Ok(());
        }
        let [choice, alternatives, why] =
            [&new.text, &new.alternatives, &new.why].map(|text| entry_line(text, scope));
        let date = memcore::local_date(new.origin.as_ref().map_or(self.summary.at, |origin| origin.said_at));
        let decision = Decision { date, choice: &choice, alternatives: &alternatives, why: &why, replaces };
        decisions::append(self.draft(&self.project.decisions())?, &decision);
        decisions::point_to_log(self.memory_file(scope)?);
        Ok(())
    }
}
