//! Checks each operation from a learning call, and applies those that pass.

use memcore::memory::{Category, Entry, Scope, entry_key, entry_line};
use memcore::transcript::{Author, Turn, paste};
use memcore::{Settings, redact, text};
use memrules::History;
use memstore::db::{Actor, Job, Origin, State, Verb};
use memstore::edit::{Change, NewEntry};
use serde_json::Value;

use super::answer::{Claim, Operation, is_given};
use super::triggers;
use crate::Result;
use crate::conversation::Conversation;
use crate::evidence::{Evidence, Proposal, checked_merge, restates, supported_sentences};
use crate::operation::safe_reason;
use crate::refusal::{Refusal, require};
use crate::shown_entries::ShownEntries;

const MAX_EVIDENCE_CHARS: usize = 500;
const MAX_REASON_CHARS: usize = 1000;
const MAX_DETAIL_CHARS: usize = 20_000;

pub(super) struct Learner<'a> {
    pub job: &'a Job,
    pub settings: &'a Settings,
    pub conversation: Conversation,
    /// The conversation's turns, read again after the call.
    pub still_said: Vec<Turn>,
    pub shown: ShownEntries,
    /// The project's past calls. They are loaded only for an answer that has a trigger.
    pub history: Option<History>,
    pub additions: usize,
    pub removals: usize,
}

impl Learner<'_> {
    pub fn apply(&mut self, change: &mut Change, operation: Operation) -> Result<()> {
        let max_chars = self.settings.learning.max_entry_chars;
        match operation {
            Operation::Add { scope, kind, mut claim } => {
                let (scope, trigger) = (scope.unwrap_or(Scope::Project), claim.trigger.take());
                let new = self.checked(change, scope, claim, "")?;
                // A global entry covers this project too.
                for known_in in [scope, Scope::Global] {
                    if let Some(entry) = change.find_text(known_in, &new.text)? {
                        self.confirm(change, known_in, &entry)?;
                        // Words about one project are no reason to hold calls in all of them.
                        let is_allowed = is_typed(&new) && known_in == scope && !entry.pinned;
                        return self.attach(change, (known_in, &entry.key), trigger, is_allowed);
                    }
                }
                require(self.additions < self.settings.learning.max_additions, Refusal::TooManyAdditions)?;
                self.additions += 1;
                let key = change.add(scope, kind.unwrap_or(Category::Fact), &new, max_chars)?;
                self.attach(change, (scope, &key), trigger, is_typed(&new))?;
            }
            Operation::Supersede { entry, mut claim } => {
                let trigger = claim.trigger.take();
                let (scope, old) = self.shown.removable(&[entry], change)?;
                let new = self.checked(change, scope, claim, &old[0].text)?;
                if new.detail.is_empty() && old[0].key == entry_key(&entry_line(&new.text, scope)) {
                    self.confirm(change, scope, &old[0])?;
                    return self.attach(change, (scope, &old[0].key), trigger, is_typed(&new));
                }
                self.require_older(change, scope, &old[0])?;
                self.allow_removal(scope, 1)?;
                // The new entry inherits the triggers that the old one has by then.
                triggers::drop_outdated(change, scope, &old[0], &new.text)?;
                let attached = self.attach(change, (scope, &old[0].key), trigger, is_typed(&new));
                change.replace(Verb::Replaced, scope, &old, &new, max_chars)?;
                attached?;
            }
            Operation::Confirm { entry } => {
                let (scope, entry) = self.shown.resolve(&entry, change)?;
                self.confirm(change, scope, &entry)?;
            }
            Operation::Merge { entries, text } => {
                let (scope, parts) = self.shown.removable(&entries, change)?;
                let text = checked_merge(&parts, &text, scope, max_chars)?;
                self.allow_removal(scope, parts.len())?;
                let new = NewEntry { text, ..NewEntry::default() };
                change.replace(Verb::Merged, scope, &parts, &new, usize::MAX)?;
            }
            Operation::Archive { entry, reason, evidence } => {
                let (scope, entries) = self.shown.removable(&[entry], change)?;
                let supports =
                    |evidence: &Evidence| evidence.supports_removal(&entries[0].text, scope == Scope::Global);
                self.source_of(&evidence.unwrap_or_default(), scope, supports)?;
                self.require_older(change, scope, &entries[0])?;
                self.allow_removal(scope, 1)?;
                change.move_to_archive(scope, &entries, State::Archived, &safe_reason(reason))?;
            }
            Operation::Trigger { entry, evidence, trigger } => {
                require(is_given(&trigger), Refusal::BadTrigger)?;
                let (scope, entries) = self.shown.removable(&[entry], change)?;
                let is_typed = self.is_users_rule(change, scope, &entries[0], evidence)?;
                self.attach(change, (scope, &entries[0].key), trigger, is_typed)?;
            }
        }
        Ok(())
    }

    fn attach(
        &self,
        change: &mut Change,
        entry: (Scope, &str),
        trigger: Value,
        is_typed: bool,
    ) -> Result<()> {
        let Some(history) = self.history.as_ref().filter(|_| is_given(&trigger)) else { return Ok(()) };
        require(is_typed && self.job.attended, Refusal::UntypedTrigger)?;
        triggers::attach(change, entry, trigger, history)
    }

    /// Tells whether the user typed what an entry says, in this conversation or when it was made.
    fn is_users_rule(
        &self,
        change: &mut Change,
        scope: Scope,
        entry: &Entry,
        evidence: Option<String>,
    ) -> Result<bool> {
        if let Some(quotation) = evidence.filter(|quotation| !quotation.is_empty()) {
            let is_about_it =
                |said: &Evidence| require(restates(&entry.text, &said.sentences), Refusal::Unfounded);
            return Ok(self.source_of(&quotation, scope, is_about_it)?.1.is_typed);
        }
        let record = change.records(scope)?.get(&entry.key);
        let was_typed = record.is_some_and(|record| {
            record.author == Actor::User || record.origin.as_ref().is_some_and(|origin| origin.said_by_user)
        });
        let typed = self.still_said.iter().filter(|turn| turn.kind.is_user() && turn.author == Author::Typed);
        let mut typed = typed.flat_map(|turn| paste::typed(&turn.text)).peekable();
        Ok(typed.peek().is_some() && (was_typed || typed.any(|words| restates(&entry.text, words))))
    }

    /// Returns the first place where the quotation stands and passes `check`, with what that returned.
    fn source_of<T>(
        &self,
        quotation: &str,
        scope: Scope,
        check: impl Fn(&Evidence) -> Result<T, Refusal>,
    ) -> Result<(&Turn, Evidence, T), Refusal> {
        let sources = self.conversation.find(quotation).filter(|(turn, _)| self.still_said.contains(turn));
        let mut verdicts = sources.map(|(turn, said)| check(&said).map(|found| (turn, said, found)));
        let first = verdicts.next().ok_or(Refusal::NoEvidence)?;
        self.require_access(scope)?;
        first.or_else(|refusal| verdicts.find_map(Result::ok).ok_or(refusal))
    }

    /// Makes the entry for a claim that its evidence supports. `replaces` is the text of the old entry, or empty.
    fn checked(&self, change: &mut Change, scope: Scope, claim: Claim, replaces: &str) -> Result<NewEntry> {
        let line = entry_line(&claim.text, scope);
        require(line.contains(char::is_alphanumeric), Refusal::Malformed)?;
        let bounded = |text: &str, max_chars| text::shorten(&redact(text), max_chars);
        let detail = bounded(claim.detail.as_deref().unwrap_or_default(), MAX_DETAIL_CHARS);
        let why = bounded(claim.why.as_deref().unwrap_or_default(), MAX_REASON_CHARS);
        let alternatives = bounded(&claim.alternatives(), MAX_REASON_CHARS);
        let (line, rest) = (bounded(&line, MAX_DETAIL_CHARS), format!("{detail}\n{why}\n{alternatives}"));
        let evidence = claim.evidence.as_deref().unwrap_or_default();
        let supports = |evidence: &Evidence, text: &str, rest: &str| {
            let proposal = Proposal { text, rest, replaces };
            match scope {
                Scope::Global => evidence.supports_rule(&proposal),
                Scope::Project => evidence.supports_entry(&proposal, &self.conversation.text),
            }
        };
        let (turn, source, own_words) = self.source_of(evidence, scope, |evidence| {
            let Err(refusal) = supports(evidence, &line, &rest) else { return Ok(None) };
            let own =
                evidence.untranslated(&line).filter(|_| refusal == Refusal::Unfounded).ok_or(refusal)?;
            supports(evidence, own, "").map(|()| Some(entry_line(own, scope)))
        })?;
        let is_untranslated = own_words.is_some();
        let line = own_words.unwrap_or(line);
        let said = match scope {
            Scope::Global => &format!("{}\n{}", source.question, source.message),
            Scope::Project => &self.conversation.text,
        };
        let [detail, why, alternatives] = [detail, why, alternatives]
            .map(|part| if is_untranslated { String::new() } else { supported_sentences(&part, said) });
        // The rules folder is loaded whole, so it can have no topic files.
        let fits = line.chars().count() <= 2 * self.settings.learning.max_entry_chars;
        require(fits || scope == Scope::Project, Refusal::TooLong)?;
        let origin = Origin {
            session: self.job.session.clone(),
            message_id: turn.uuid.clone(),
            said_at: turn.timestamp.unwrap_or(change.summary.at),
            said_by_user: source.is_typed,
            evidence: text::short_line(&redact(evidence), MAX_EVIDENCE_CHARS),
        };
        let is_live = change.find_text(scope, &line)?.is_some();
        require(is_live || !change.has_tombstone(&line, &origin)?, Refusal::Tombstone)?;
        let tags = claim.tags.unwrap_or_default();
        Ok(NewEntry { text: line, detail, why, alternatives, tags, pinned: false, origin: Some(origin) })
    }

    /// Refuses to let an old conversation, in a backfill, overrule an entry that is not known to be older.
    fn require_older(&self, change: &mut Change, scope: Scope, entry: &Entry) -> Result<()> {
        let said_at = change.records(scope)?.get(&entry.key).and_then(|record| record.said_at());
        let is_older = said_at.is_some() && said_at <= self.conversation.ended_at();
        Ok(require(!self.job.backfill || is_older, Refusal::Outdated)?)
    }

    fn require_access(&self, scope: Scope) -> Result<(), Refusal> {
        require(self.job.attended || scope == Scope::Project, Refusal::Unattended)
    }

    fn confirm(&self, change: &mut Change, scope: Scope, entry: &Entry) -> Result<()> {
        self.require_access(scope)?;
        Ok(change.confirm(scope, entry)?)
    }

    fn allow_removal(&mut self, scope: Scope, count: usize) -> Result<(), Refusal> {
        self.require_access(scope)?;
        require(self.removals + count <= self.settings.learning.max_removals, Refusal::TooManyRemovals)?;
        self.removals += count;
        Ok(())
    }
}

fn is_typed(new: &NewEntry) -> bool {
    new.origin.as_ref().is_some_and(|origin| origin.said_by_user)
}
