//! Lists, accepts and rejects what the learning model has proposed while `learning.review` was on.

use memcore::memory::{Category, Scope, entry_line};
use memcore::{SessionId, Time, redact, text};
use memrules::file::Setting;
use memstore::db::{Action, Origin, Proposal, Summary};
use memstore::edit::{Change, Waiting, id_matcher};
use memworker::Depth;
use serde::Serialize;

use crate::memory::Opened;
use crate::{Error, Memory, Result};

#[derive(Debug, Serialize)]
pub struct Review {
    /// Whether `learning.review` is on. What was proposed while it was on waits in any case.
    pub enabled: bool,
    /// Oldest first.
    pub proposals: Vec<ProposalView>,
}

#[derive(Debug, Serialize)]
pub struct ProposalView {
    pub id: String,
    pub action: Action,
    pub scope: Scope,
    /// The new entry. It is empty for `archive` and `trigger`.
    pub text: String,
    pub kind: Option<Category>,
    /// What would go to a topic file.
    pub detail: String,
    /// The reason for a decision, or for archiving.
    pub why: String,
    pub alternatives: String,
    /// The trigger that would act, as its options.
    pub trigger: Option<String>,
    /// The entries that it would replace, merge, archive or give a trigger.
    pub entries: Vec<AffectedEntry>,
    pub session: SessionId,
    pub at: Time,
    /// The words that it rests on. A merge has none.
    pub origin: Option<Origin>,
}

#[derive(Debug, Serialize)]
pub struct AffectedEntry {
    pub id: String,
    pub text: String,
}

/// Names the proposals to decide on.
#[derive(Clone, Copy)]
pub enum Selection<'a> {
    All,
    Ids(&'a [String]),
}

impl Memory {
    pub fn proposals(&self) -> Result<Review> {
        let Opened { context, project, .. } = self.read(Depth::Nothing)?;
        let proposals = Waiting::list(context, project)?.into_iter().map(view).collect();
        Ok(Review { enabled: context.readable_settings(project).learning.review, proposals })
    }

    /// Carries the proposals out, as one change. With `text`, the one proposal gets that wording first.
    pub fn accept(&self, selection: Selection, text: Option<&str>) -> Result<Summary> {
        if text.is_some() && !matches!(selection, Selection::Ids([_])) {
            return Err(Error::Refused(
                "a new text can be given to only one proposal. Name just its id.".into(),
            ));
        }
        let (context, project) = self.open_to_write()?;
        let max_chars = context.readable_settings(project).learning.max_entry_chars;
        self.decide(selection, |change, mut waiting| {
            text.iter().try_for_each(|text| reword(&mut waiting.proposal, text))?;
            Ok(memworker::learn::carry_out(change, waiting, max_chars)?)
        })
    }

    /// Drops the proposals, as one change. A rejected entry is not learnt again.
    pub fn reject(&self, selection: Selection) -> Result<Summary> {
        self.decide(selection, |change, waiting| Ok(change.reject(&waiting)?))
    }

    fn decide(
        &self,
        selection: Selection,
        act: impl Fn(&mut Change, Waiting) -> Result<()>,
    ) -> Result<Summary> {
        let (context, project) = self.open_to_write()?;
        let mut ids = Vec::from_iter(Waiting::list(context, project)?.iter().map(|one| one.proposal.id()));
        if let Selection::Ids(wanted) = selection {
            let chosen = wanted.iter().map(|id| whole_id(&ids, id)).collect::<Result<Vec<_>>>()?;
            ids.retain(|id| chosen.contains(id));
        }
        self.edit(|change| {
            for id in &ids {
                // An earlier one may have left this one nothing to do.
                change.take_proposal(id)?.map(|waiting| act(change, waiting)).transpose()?;
            }
            Ok(())
        })
    }
}

fn whole_id(ids: &[String], given: &str) -> Result<String> {
    let is_named = id_matcher(given);
    let found = Vec::from_iter(ids.iter().filter(|id| is_named(id)));
    let (given, next) = (text::short_line(given, 40), "`claude-memory review` lists what waits.");
    match found[..] {
        [id] => Ok(id.clone()),
        [] => Err(Error::Refused(format!(
            "no proposal with the id {given} is waiting, so nothing was changed. {next}"
        ))),
        _ => Err(Error::Refused(format!("several proposals have ids that start with {given}. {next}"))),
    }
}

fn reword(proposal: &mut Proposal, text: &str) -> Result<()> {
    if matches!(proposal.action, Action::Archive | Action::Trigger) {
        return Err(Error::Refused(
            "this proposal has no text to change. Accept or reject it as it is.".into(),
        ));
    }
    proposal.text = entry_line(text, proposal.scope);
    if !proposal.text.replace("[private]", "").contains(char::is_alphanumeric) {
        return Err(Error::Refused("the text is empty. To drop the proposal, reject it.".into()));
    }
    Ok(())
}

fn view(Waiting { proposal, entries }: Waiting) -> ProposalView {
    let id = proposal.id();
    let Proposal { action, scope, session, at, text, category, detail, why, alternatives, origin, .. } =
        proposal;
    let trigger = proposal.triggers.first().and_then(|options| Setting::from_options(options).ok());
    let trigger = trigger.map(|setting| setting.trigger.to_string());
    let entries =
        entries.iter().map(|entry| AffectedEntry { id: scope.id(&entry.key), text: redact(&entry.text) });
    let (kind, entries) = (category, entries.collect());
    ProposalView {
        id,
        action,
        scope,
        text,
        kind,
        detail,
        why,
        alternatives,
        trigger,
        entries,
        session,
        at,
        origin,
    }
}
