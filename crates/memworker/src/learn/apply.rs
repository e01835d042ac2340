//! The checks that each operation from a learning call must pass.

use memcore::memory::{Category, Entry, Scope, entry_key, entry_line};
use memcore::transcript::Turn;
use memcore::{Settings, redact, text};

use crate::conversation::Conversation;
use crate::edit::{Change, NewEntry, Origin, State, Verb};
use crate::literals::checked_merge;
use crate::operation::{Claim, Handles, Operation, Refusal, Stop, require};
use crate::store::Job;

const MAX_EVIDENCE_CHARS: usize = 500;
const MAX_REASON_CHARS: usize = 1000;
const MAX_DETAIL_CHARS: usize = 20_000;

pub(super) struct Learner<'a> {
    job: &'a Job,
    conversation: &'a Conversation,
    still_said: &'a [Turn],
    handles: &'a Handles,
    settings: &'a Settings,
    additions: usize,
    removals: usize,
}

impl<'a> Learner<'a> {
    pub fn new(
        job: &'a Job,
        conversation: &'a Conversation,
        still_said: &'a [Turn],
        handles: &'a Handles,
        settings: &'a Settings,
    ) -> Self {
        Self { job, conversation, still_said, handles, settings, additions: 0, removals: 0 }
    }

    pub fn apply(&mut self, change: &mut Change, operation: Operation) -> Result<(), Stop> {
        let max_chars = self.settings.learning.max_entry_chars;
        match operation {
            Operation::Add { scope, kind, claim } => {
                let scope = scope.unwrap_or(Scope::Project);
                let new = self.checked(change, scope, claim)?;
                // A global entry covers this project too.
                for known_in in [scope, Scope::Global] {
                    if let Some(entry) = change.find_text(known_in, &new.text)? {
                        return self.confirm(change, known_in, &entry);
                    }
                }
                require(self.additions < self.settings.learning.max_additions, Refusal::TooManyAdditions)?;
                self.additions += 1;
                change.add(scope, kind.unwrap_or(Category::Fact), &new, max_chars)?;
            }
            Operation::Supersede { entry, claim } => {
                let (scope, old) = self.handles.resolve_removable(&[entry], change)?;
                let new = self.checked(change, scope, claim)?;
                if new.detail.is_empty() && old[0].key == entry_key(&entry_line(&new.text, scope)) {
                    return self.confirm(change, scope, &old[0]);
                }
                self.require_older(change, scope, &old[0])?;
                self.allow_removal(scope, 1)?;
                change.replace(Verb::Replaced, scope, &old, &new, max_chars)?;
            }
            Operation::Confirm { entry } => {
                let (scope, entry) = self.handles.resolve(&entry, change)?;
                self.confirm(change, scope, &entry)?;
            }
            Operation::Merge { entries, text } => {
                let (scope, parts) = self.handles.resolve_removable(&entries, change)?;
                let text = checked_merge(&parts, &text, scope, self.settings)?;
                self.allow_removal(scope, parts.len())?;
                change.replace(
                    Verb::Merged,
                    scope,
                    &parts,
                    &NewEntry { text, ..NewEntry::default() },
                    usize::MAX,
                )?;
            }
            Operation::Archive { entry, reason } => {
                let (scope, entries) = self.handles.resolve_removable(&[entry], change)?;
                self.require_older(change, scope, &entries[0])?;
                self.allow_removal(scope, 1)?;
                change.move_to_archive(
                    scope,
                    &entries,
                    State::Archived,
                    &crate::operation::safe_reason(reason),
                )?;
            }
        }
        Ok(())
    }

    fn checked(&self, change: &mut Change, scope: Scope, claim: Claim) -> Result<NewEntry, Stop> {
        let line = entry_line(&claim.text, scope);
        require(line.contains(char::is_alphanumeric), Refusal::Malformed)?;
        let evidence = claim.evidence.as_deref().unwrap_or_default();
        let source = self.conversation.find(evidence).filter(|source| self.still_said.contains(source.turn));
        let source = source.ok_or(Refusal::NoEvidence)?;
        if scope == Scope::Global {
            require(self.job.attended, Refusal::Unattended)?;
            require(source.typed_by_user, Refusal::NotUsersWords)?;
            // The rules folder is loaded whole, so it can have no topic files.
            require(line.chars().count() <= 2 * self.settings.learning.max_entry_chars, Refusal::TooLong)?;
        }
        let origin = Origin {
            session: self.job.session.clone(),
            message_id: source.turn.uuid.clone(),
            said_at: source.turn.timestamp.unwrap_or(change.summary.at),
            said_by_user: source.turn.kind.is_user(),
            evidence: text::short_line(&redact(evidence), MAX_EVIDENCE_CHARS),
        };
        let is_live = change.find_text(scope, &line)?.is_some();
        require(is_live || !change.has_tombstone(&line, &origin)?, Refusal::Tombstone)?;
        let bounded = |text: &str, max_chars| text::shorten(&redact(text), max_chars);
        Ok(NewEntry {
            text: bounded(&line, MAX_DETAIL_CHARS),
            detail: bounded(claim.detail.as_deref().unwrap_or_default(), MAX_DETAIL_CHARS),
            why: bounded(claim.why.as_deref().unwrap_or_default(), MAX_REASON_CHARS),
            alternatives: bounded(&claim.alternatives(), MAX_REASON_CHARS),
            tags: claim.tags.unwrap_or_default(),
            pinned: false,
            origin: Some(origin),
        })
    }

    /// In a backfill the conversation is old, and may only overrule what is known to be older still.
    fn require_older(&self, change: &mut Change, scope: Scope, entry: &Entry) -> Result<(), Stop> {
        let said_at = change.records(scope)?.get(&entry.key).and_then(|record| record.said_at());
        let is_older =
            said_at.is_some() && said_at <= self.conversation.last_turn().and_then(|turn| turn.timestamp);
        Ok(require(!self.job.backfill || is_older, Refusal::Outdated)?)
    }

    fn confirm(&self, change: &mut Change, scope: Scope, entry: &Entry) -> Result<(), Stop> {
        require(self.job.attended || scope == Scope::Project, Refusal::Unattended)?;
        Ok(change.confirm(scope, entry)?)
    }

    fn allow_removal(&mut self, scope: Scope, count: usize) -> Result<(), Refusal> {
        require(self.job.attended || scope == Scope::Project, Refusal::Unattended)?;
        require(self.removals + count <= self.settings.learning.max_removals, Refusal::TooManyRemovals)?;
        self.removals += count;
        Ok(())
    }
}
