//! Takes an entry, a session or a project out of memory: for now, or for good.

use memcore::memory::{Scope, decisions};
use memcore::{Sketch, text};
use memstore::db::{Actor, State, Summary};
use memstore::edit::WhichCopy;
use memstore::erase::{self, PurgePlan, Purged, Target};
use memworker::{Depth, sharing};

use crate::memory::Opened;
use crate::{EntryView, Error, Memory, Provenance, Result, entries};

const EVERY_TRANSCRIPT: Depth = Depth::Everything(&|_| {});

#[derive(Clone, Copy, Default)]
pub struct ForgetOptions {
    /// Names one of several equal lines. The others stay, with the topic file and the decision.
    pub copy: Option<WhichCopy>,
    /// Is set when another agent asks. Only the user may remove a pinned entry, or one that a rewrite dropped.
    pub by_agent: bool,
}

/// What a user's words name.
pub enum Lookup {
    /// Holds the id of the only entry that fits.
    One(String),
    /// Several entries have the words in their order.
    Several(Vec<EntryView>),
    /// No entry has that. These have the most of the words, in any order. The list may be empty.
    Similar(Vec<EntryView>),
}

impl Memory {
    /// Takes the target out of memory, in a way that `undo` reverses.
    pub fn forget(&self, target: &Target, options: ForgetOptions) -> Result<Summary> {
        let depth = if let Target::Entry(id) = target {
            if options.by_agent {
                self.refuse_if_protected(id)?;
            }
            if let copy @ Some(WhichCopy { of: 2.., .. }) = options.copy {
                return self.edit(|change| {
                    entries::move_to_archive(change, id, copy, State::Forgotten, "you forgot it")
                });
            }
            Depth::Nothing
        } else {
            // What has not been read yet must not turn up later.
            Depth::Transcripts
        };
        self.write(depth, |Opened { context, project, .. }, changes| {
            let project = target.prepare(context, project)?;
            Ok(erase::forget(context, &project, target).inspect(|summary| changes.add(&project, summary))?)
        })
    }

    fn refuse_if_protected(&self, id: &str) -> Result<()> {
        let Provenance { id, scope, record, .. } = self.why(id)?;
        let is_pinned = self.memory_view(scope)?.entries.iter().any(|entry| entry.id == id && entry.pinned);
        let state = match (record.was_dropped(), is_pinned) {
            (true, _) => "was deleted by a direct edit of the file",
            (_, true) => "is pinned",
            _ => return Ok(()),
        };
        Err(Error::Refused(format!("entry {id} {state}. Only the user can remove it.")))
    }

    /// Finds the entry to forget by its whole id, or by some of its words in their order.
    pub fn look_up(&self, wanted: &str) -> Result<Lookup> {
        let words = text::words(wanted);
        if words.is_empty() {
            return Err(Error::Refused("say what to forget: an entry's id, or some of its words.".into()));
        }
        self.open_to_write()?;
        let mut entries = Vec::new();
        for scope in Scope::ALL {
            entries.extend(self.memory_view(scope)?.entries);
        }
        // The id may be one that version 0.1.0 gave. Only a whole one counts, since words can look like its start.
        let known = self.why(wanted).ok().filter(|entry| entry.id.len() == wanted.len());
        let wanted = known.as_ref().map_or(wanted, |entry| &entry.id);
        entries.retain(|entry| entry.id == wanted || !decisions::is_pointer(&entry.text));
        if entries.is_empty() {
            return Err(Error::Refused("memory has no entries.".into()));
        }
        let is_match = |entry: &EntryView| {
            entry.id == wanted || text::words(&entry.text).windows(words.len()).any(|run| run == words)
        };
        let (matches, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_match);
        Ok(match matches.as_slice() {
            [] => Lookup::Similar(with_most_of(wanted, others)),
            [first, rest @ ..] if rest.iter().all(|entry| entry.id == first.id) => {
                Lookup::One(first.id.clone())
            }
            _ => Lookup::Several(matches),
        })
    }

    /// Returns the text of an entry or an imported memory, for the question before a purge.
    pub fn text_of(&self, id: &str) -> Result<String> {
        let (context, project) = self.stored()?;
        Ok(erase::text_of(context, project, id)?)
    }

    /// Lists what a purge would erase besides its target.
    pub fn plan_purge(&self, target: &Target) -> Result<PurgePlan> {
        self.write(EVERY_TRANSCRIPT, |Opened { context, project, .. }, _| {
            Ok(erase::plan_purge(context, project, target)?)
        })
    }

    /// Erases the target's text for good. If the user was `shown` a plan, nothing beyond that plan is erased.
    ///
    /// It first reads every transcript, since a later import could otherwise bring the text back.
    pub fn purge(&self, target: &Target, shown: Option<&PurgePlan>) -> Result<Purged> {
        self.write(EVERY_TRANSCRIPT, |Opened { context, project, .. }, changes| {
            let project = target.prepare(context, project)?;
            Ok(erase::purge(context, &project, target, Actor::User, shown)
                .inspect(|purged| changes.add(&project, &purged.summary))?)
        })
    }

    /// Counts the entries that have left memory and stay on the team's service, because that is switched off.
    pub fn pending_withdrawals(&self) -> Result<usize> {
        let (context, project) = self.stored()?;
        Ok(sharing::pending_withdrawals(context, project)?)
    }
}

/// Keeps the entries that have the most of these words. Words such as "the" do not count.
fn with_most_of(words: &str, mut entries: Vec<EntryView>) -> Vec<EntryView> {
    let wanted = Sketch::of(words);
    let share = |entry: &EntryView| wanted.share_in(&Sketch::of(&entry.text));
    let best = entries.iter().map(share).fold(0.0, f32::max);
    entries.retain(|entry| best > 0.0 && share(entry) >= best);
    entries
}

/// Fails if another program has kept a purge from erasing the old text in the database's files.
pub fn ensure_finished(purged: &Purged) -> Result<()> {
    if purged.finished { Ok(()) } else { Err(memstore::Error::NotScrubbed.into()) }
}
