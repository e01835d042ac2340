//! Checks each operation from a learning call, and applies or queues those that pass.

use memcore::memory::{Entry, Scope, entry_key, entry_line};
use memcore::transcript::{Author, Turn, paste};
use memcore::{Settings, redact, text};
use memrules::History;
use memrules::file::Setting;
use memstore::db::{Action, Actor, Job, Origin, Proposal, UserChoice};
use memstore::edit::{Change, Waiting};
use memstore::instructions;
use serde_json::Value;

use super::answer::{Claim, Operation, is_given};
use super::proposal::carry_out;
use super::triggers;
use crate::Result;
use crate::conversation::Conversation;
use crate::evidence::{Evidence, Wording, checked_merge, restates, supported_sentences};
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
        match operation {
            Operation::Add { scope, kind, mut claim } => {
                let (scope, trigger) = (scope.unwrap_or(Scope::Project), claim.trigger.take());
                let new = Proposal { category: kind, ..self.checked(change, scope, claim, "")? };
                // A global entry covers this project too.
                for known_in in [scope, Scope::Global] {
                    if let Some(entry) = change.find_text(known_in, &new.text)? {
                        self.confirm(change, known_in, &entry)?;
                        // Words about one project are no reason to hold calls in all of them.
                        let is_allowed = is_typed(&new) && known_in == scope && !entry.pinned;
                        return self.attach(change, (known_in, entry), new.origin, trigger, is_allowed);
                    }
                }
                require(self.additions < self.settings.learning.max_additions, Refusal::TooManyAdditions)?;
                self.additions += 1;
                let settings = self.checked_trigger(trigger, &[], is_typed(&new));
                self.submit(change, new, Vec::new(), settings)
            }
            Operation::Supersede { entry, mut claim } => {
                let trigger = claim.trigger.take();
                let (scope, old) = self.shown.removable(&[entry], change)?;
                let new =
                    Proposal { action: Action::Replace, ..self.checked(change, scope, claim, &old[0].text)? };
                let is_typed = is_typed(&new);
                if new.detail.is_empty() && old[0].key == entry_key(&entry_line(&new.text, scope)) {
                    self.confirm(change, scope, &old[0])?;
                    return self.attach(change, (scope, old[0].clone()), new.origin, trigger, is_typed);
                }
                self.require_older(change, scope, &old[0])?;
                self.allow_removal(scope, 1)?;
                let inherited = triggers::inherited(change, scope, &old[0], &new.text)?;
                let settings = self.checked_trigger(trigger, &inherited, is_typed);
                self.submit(change, new, old, settings)
            }
            Operation::Confirm { entry } => {
                let (scope, entry) = self.shown.resolve(&entry, change)?;
                self.confirm(change, scope, &entry)
            }
            Operation::Merge { entries, text } => {
                let (scope, parts) = self.shown.removable(&entries, change)?;
                let text = checked_merge(&parts, &text, scope, self.settings.learning.max_entry_chars)?;
                require_wanted(change, scope, &text)?;
                self.allow_removal(scope, parts.len())?;
                let merge = Proposal { text, ..self.proposal(change, Action::Merge, scope) };
                self.submit(change, merge, parts, Ok(Vec::new()))
            }
            Operation::Archive { entry, reason, evidence } => {
                let (scope, entries) = self.shown.removable(&[entry], change)?;
                let supports =
                    |evidence: &Evidence| evidence.supports_removal(&entries[0].text, scope == Scope::Global);
                let (origin, ..) = self.source_of(change, &evidence.unwrap_or_default(), scope, supports)?;
                self.require_older(change, scope, &entries[0])?;
                self.allow_removal(scope, 1)?;
                let (why, origin) = (safe_reason(reason), Some(origin));
                let archive = Proposal { why, origin, ..self.proposal(change, Action::Archive, scope) };
                self.submit(change, archive, entries, Ok(Vec::new()))
            }
            Operation::Trigger { entry, evidence, trigger } => {
                require(is_given(&trigger), Refusal::BadTrigger)?;
                let (scope, entries) = self.shown.removable(&[entry], change)?;
                let is_about_it = |said: &Evidence| {
                    require(restates(&entries[0].text, &said.sentences), Refusal::Unfounded)
                };
                let quotation = evidence.filter(|quotation| !quotation.is_empty());
                let source =
                    quotation.map(|quotation| self.source_of(change, &quotation, scope, is_about_it));
                let origin = source.transpose()?.map(|(origin, ..)| origin);
                let is_typed = match &origin {
                    Some(origin) => origin.said_by_user,
                    None => self.is_users_rule(change, scope, &entries[0])?,
                };
                self.attach(change, (scope, entries[0].clone()), origin, trigger, is_typed)
            }
        }
    }

    fn proposal(&self, change: &Change, action: Action, scope: Scope) -> Proposal {
        Proposal::new(action, scope, self.job.session.clone(), change.summary.at)
    }

    /// Carries a proposal out, or queues it for review. A trigger that was refused does not cost the entry.
    fn submit(
        &self,
        change: &mut Change,
        proposal: Proposal,
        entries: Vec<Entry>,
        triggers: Result<Vec<Setting>, Refusal>,
    ) -> Result<()> {
        let targets = entries.iter().map(|entry| entry.key.clone()).collect();
        let options = triggers.iter().flatten().map(Setting::options).collect();
        let waiting = Waiting { proposal: Proposal { targets, triggers: options, ..proposal }, entries };
        match self.settings.learning.review {
            true => change.propose(waiting)?,
            false => carry_out(change, waiting, self.settings.learning.max_entry_chars)?,
        }
        Ok(triggers.map(drop)?)
    }

    /// Gives the proposed trigger to an entry that is in memory.
    fn attach(
        &self,
        change: &mut Change,
        (scope, entry): (Scope, Entry),
        origin: Option<Origin>,
        trigger: Value,
        is_typed: bool,
    ) -> Result<()> {
        let current = change.triggers(scope, &entry.key)?;
        let settings = self.checked_trigger(trigger, &current, is_typed)?;
        if settings.is_empty() || settings == current {
            return Ok(());
        }
        let proposal = Proposal { origin, ..self.proposal(change, Action::Trigger, scope) };
        self.submit(change, proposal, vec![entry], Ok(settings))
    }

    /// Returns nothing if the model gave no trigger.
    fn checked_trigger(
        &self,
        trigger: Value,
        current: &[Setting],
        is_typed: bool,
    ) -> Result<Vec<Setting>, Refusal> {
        let Some(history) = self.history.as_ref().filter(|_| is_given(&trigger)) else {
            return Ok(Vec::new());
        };
        require(is_typed && self.job.attended, Refusal::UntypedTrigger)?;
        triggers::checked(trigger, current, history)
    }

    /// Tells whether the user typed what an entry says, in this conversation or when it was made.
    fn is_users_rule(&self, change: &mut Change, scope: Scope, entry: &Entry) -> Result<bool> {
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
        change: &Change,
        quotation: &str,
        scope: Scope,
        check: impl Fn(&Evidence) -> Result<T, Refusal>,
    ) -> Result<(Origin, Evidence, T), Refusal> {
        let sources = self.conversation.find(quotation).filter(|(turn, _)| self.still_said.contains(turn));
        let mut verdicts = sources.map(|(turn, said)| check(&said).map(|found| (turn, said, found)));
        let first = verdicts.next().ok_or(Refusal::NoEvidence)?;
        self.require_access(scope)?;
        let (turn, said, found) = first.or_else(|refusal| verdicts.find_map(Result::ok).ok_or(refusal))?;
        let origin = Origin {
            session: self.job.session.clone(),
            message_id: turn.uuid.clone(),
            said_at: turn.timestamp.unwrap_or(change.summary.at),
            said_by_user: said.is_typed,
            evidence: text::short_line(&redact(quotation), MAX_EVIDENCE_CHARS),
        };
        Ok((origin, said, found))
    }

    /// Proposes the entry for a claim that its evidence supports. `replaces` is the text of the old entry, or empty.
    fn checked(&self, change: &mut Change, scope: Scope, claim: Claim, replaces: &str) -> Result<Proposal> {
        let line = entry_line(&claim.text, scope);
        require(line.contains(char::is_alphanumeric), Refusal::Malformed)?;
        let bounded = |text: &str, max_chars| text::shorten(&redact(text), max_chars);
        let detail = bounded(claim.detail.as_deref().unwrap_or_default(), MAX_DETAIL_CHARS);
        let why = bounded(claim.why.as_deref().unwrap_or_default(), MAX_REASON_CHARS);
        let alternatives = bounded(&claim.alternatives(), MAX_REASON_CHARS);
        let (line, rest) = (bounded(&line, MAX_DETAIL_CHARS), format!("{detail}\n{why}\n{alternatives}"));
        let evidence = claim.evidence.as_deref().unwrap_or_default();
        let supports = |evidence: &Evidence, text: &str, rest: &str| {
            let wording = Wording { text, rest, replaces };
            match scope {
                Scope::Global => evidence.supports_rule(&wording),
                Scope::Project => evidence.supports_entry(&wording, &self.conversation.text),
            }
        };
        let (origin, source, own_words) = self.source_of(change, evidence, scope, |evidence| {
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
        if change.find_text(scope, &line)?.is_none() {
            require_wanted(change, scope, &line)?;
            require(!change.has_tombstone(&line, &origin)?, Refusal::Tombstone)?;
        }
        let tags = claim.tags.iter().flatten().map(|tag| bounded(tag, MAX_REASON_CHARS)).collect();
        let add = self.proposal(change, Action::Add, scope);
        Ok(Proposal { text: line, detail, why, alternatives, tags, origin: Some(origin), ..add })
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

/// Refuses a text that the user has rejected, or has promoted to a file that still has it.
fn require_wanted(change: &mut Change, scope: Scope, text: &str) -> Result<()> {
    if change.document(scope)?.find(&entry_key(text)).is_some() {
        return Ok(());
    }
    for record in change.user_choices_about(text)? {
        require(record.user_choice != Some(UserChoice::Rejected), Refusal::Rejected)?;
        let has_it = |file: &str| instructions::has_entry(file, &record.text);
        require(
            instructions::files_where(&change.context.layout, change.project, has_it).is_empty(),
            Refusal::Promoted,
        )?;
    }
    Ok(())
}

fn is_typed(new: &Proposal) -> bool {
    new.origin.as_ref().is_some_and(|origin| origin.said_by_user)
}
