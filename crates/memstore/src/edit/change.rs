//! Drafts one change to memory. It holds the edit lock, and nothing is written until `commit`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use memcore::files::Lock;
use memcore::memory::{Document, Draft, Scope, folder};
use memcore::{Project, redact_markdown};

use super::records::EntryRecords;
use super::waiting::Waiting;
use super::{commit, rule_file};
use crate::db::{Actor, Line, Proposal, ProposalChange, Record, Summary, Verb, WriteSet};
use crate::{Context, LockKind, Result, notices};

pub struct Change<'a> {
    pub context: &'a Context,
    pub project: &'a Project,
    pub summary: Summary,
    pub writes: WriteSet,
    /// The keys of project entries that must end up inside the load limits.
    pub must_load: HashSet<String>,
    drafts: HashMap<PathBuf, Draft>,
    records: BTreeMap<Scope, EntryRecords>,
    /// The review queue by id, as it is stored and as this change has left it.
    proposals: Option<[BTreeMap<String, Proposal>; 2]>,
    _lock: Lock,
}

impl<'a> Change<'a> {
    /// Takes the edit lock, and first finishes any change that a crash cut short.
    pub fn begin(context: &'a Context, project: &'a Project, actor: Actor) -> Result<Self> {
        let lock = context.lock(LockKind::Edit)?;
        commit::finish_pending(context)?;
        Ok(Self {
            context,
            project,
            summary: Summary::new(actor, context.now()),
            writes: WriteSet::default(),
            must_load: HashSet::new(),
            drafts: HashMap::new(),
            records: BTreeMap::new(),
            proposals: None,
            _lock: lock,
        })
    }

    /// Returns a file as this change has left it so far, for more edits.
    pub fn draft(&mut self, path: &Path) -> Result<&mut Draft> {
        use std::collections::hash_map::Entry::{Occupied, Vacant};
        Ok(match self.drafts.entry(path.to_owned()) {
            Occupied(draft) => draft.into_mut(),
            Vacant(place) => place.insert(commit::open_draft(self.context, path)?),
        })
    }

    pub fn is_drafted(&self, path: &Path) -> bool {
        self.drafts.contains_key(path)
    }

    /// Returns the draft of MEMORY.md, or of the global memory file.
    pub fn memory_file(&mut self, scope: Scope) -> Result<&mut Draft> {
        self.records(scope)?;
        self.draft(&scope.memory_file(&self.context.layout, self.project))
    }

    pub fn archive(&mut self, scope: Scope) -> Result<&mut Draft> {
        self.draft(&scope.archive(&self.context.layout, self.project))
    }

    /// Returns the draft of the rule file, with each trigger under the id that its entry has by now.
    pub(super) fn rule_file(&mut self, scope: Scope) -> Result<&mut Draft> {
        let path = memrules::file::path(&self.context.layout, self.project, scope);
        self.records(scope)?;
        self.draft(&path)?;
        if let Some((rules, records)) = self.drafts.get_mut(&path).zip(self.records.get_mut(&scope)) {
            rule_file::follow(rules, scope, &mut records.current);
        }
        self.draft(&path)
    }

    pub(crate) fn is_archived(&mut self, scope: Scope, key: &str) -> Result<bool> {
        Ok(self.archive(scope)?.document().find(key).is_some())
    }

    pub fn document(&mut self, scope: Scope) -> Result<&Document> {
        Ok(self.memory_file(scope)?.document())
    }

    /// Returns the records by entry key. The first use of a scope also stores what other writers have done.
    pub fn records(&mut self, scope: Scope) -> Result<&mut BTreeMap<String, Record>> {
        let records = match self.records.remove(&scope) {
            Some(records) => records,
            None => {
                let (context, project) = (self.context, self.project);
                let file = self.draft(&scope.memory_file(&context.layout, project))?;
                let records = EntryRecords::open(context, project, scope, file)?;
                let pins = file.document().loaded_entries().iter().filter(|entry| entry.pinned);
                let pins: Vec<String> = pins.map(|entry| entry.key.clone()).collect();
                self.must_load.extend(pins.into_iter().filter(|_| scope == Scope::Project));
                records
            }
        };
        Ok(&mut self.records.entry(scope).or_insert(records).current)
    }

    /// Returns the proposals that wait for review, by their ids.
    pub(crate) fn proposals(&mut self) -> Result<&mut BTreeMap<String, Proposal>> {
        let both = match self.proposals.take() {
            Some(both) => both,
            None => self.context.store.proposals(self.project).map(|stored| [stored.clone(), stored])?,
        };
        Ok(&mut self.proposals.insert(both)[1])
    }

    /// Drops the proposals that no longer apply to this file. They come back if the change is undone.
    fn drop_outdated_proposals(&mut self, scope: Scope) -> Result<()> {
        for (id, proposal) in self.proposals()?.clone() {
            if proposal.scope == scope && self.as_it_stands(&proposal)?.is_none() {
                self.proposals()?.remove(&id);
            }
        }
        Ok(())
    }

    pub(super) fn as_it_stands(&mut self, proposal: &Proposal) -> Result<Option<Waiting>> {
        let scope = proposal.scope;
        let path = self.memory_file(scope)?.path().to_owned();
        let opened = self.drafts.get(&path).zip(self.records.get(&scope));
        Ok(opened.and_then(|(file, records)| Waiting::of(proposal, file.document(), &records.current)))
    }

    fn proposal_changes(&self) -> Vec<ProposalChange> {
        let Some([stored, current]) = &self.proposals else { return Vec::new() };
        let ids = current.keys().chain(stored.keys().filter(|id| !current.contains_key(*id)));
        ids.filter_map(|id| ProposalChange::new(self.project, stored.get(id), current.get(id))).collect()
    }

    /// Adds a line about one entry to the summary.
    pub fn report_entry(&mut self, verb: Verb, scope: Scope, key: &str, text: &str) {
        self.summary.lines.push(Line::about(verb, scope, key, text));
    }

    /// Adds any other line to the summary.
    pub fn report(&mut self, verb: Verb, scope: Scope, text: String) {
        self.summary.lines.push(Line { verb, scope, id: String::new(), text });
    }

    pub fn changes_records(&self) -> bool {
        self.records.values().any(|records| !records.changes().is_empty())
    }

    /// Moves entries that this change has pushed past the load limits back inside them.
    pub fn keep_loaded(&mut self) {
        if let Some(file) = self.drafts.get_mut(&self.project.memory_file()) {
            file.keep_loaded(&std::mem::take(&mut self.must_load));
        }
    }

    /// Returns the files that would change, in the order of their paths.
    pub fn changed_drafts(&self) -> Vec<&Draft> {
        let mut drafts: Vec<&Draft> = self.drafts.values().filter(|draft| draft.edits().is_some()).collect();
        drafts.sort_by_key(|draft| draft.path());
        drafts
    }

    /// Returns the topic files that this change creates. A file that only comes back is not one of them.
    fn new_topics(&self) -> Vec<PathBuf> {
        let (project, forgotten) = (self.project, self.context.layout.forgotten(self.project));
        let is_back_or_elsewhere = |path: &Path| {
            path.strip_prefix(&project.memory).ok().is_none_or(|name| self.is_drafted(&forgotten.join(name)))
        };
        let is_new = |path: &&Path| {
            !path.exists()
                && ![project.memory_file(), project.archive(), project.decisions()]
                    .iter()
                    .any(|log| log == path)
                && !is_back_or_elsewhere(path)
        };
        let drafts = self.changed_drafts().into_iter().filter(|_| self.summary.undoes.is_none());
        drafts.map(Draft::path).filter(is_new).map(Path::to_owned).collect()
    }

    /// Writes the change and returns its summary, which has no id if nothing changed.
    pub fn commit(mut self) -> Result<Summary> {
        self.keep_loaded();
        for (scope, records) in &mut self.records {
            let Some(file) = self.drafts.get(&scope.memory_file(&self.context.layout, self.project)) else {
                continue;
            };
            if file.text() != file.original_text() {
                self.writes.snapshots.push((file.path().to_owned(), redact_markdown(file.text())));
            }
            records.align(self.project, file.document(), Some(self.summary.at), self.summary.at);
        }
        for scope in Vec::from_iter(self.records.keys().copied()) {
            // A rule file that cannot be read must not lock the user out of their memory.
            self.rule_file(scope).map(drop).unwrap_or_else(|error| self.context.log(error));
            self.drop_outdated_proposals(scope)?;
        }
        self.writes.proposals = self.proposal_changes();
        self.writes.records.extend(self.records.values().flat_map(EntryRecords::changes));
        self.writes.files = self.changed_drafts().into_iter().filter_map(Draft::edits).collect();
        self.writes.files.sort_by_key(|file| file.write_order());
        let (layout, changes_files) = (&self.context.layout, !self.writes.files.is_empty());
        if changes_files {
            folder::record_written(layout, self.project, &self.new_topics())?;
        }
        self.summary.change = commit::commit(self.context, self.project, &self.summary, self.writes)?;
        if changes_files {
            folder::record_written(layout, self.project, &[]).unwrap_or_else(|error| self.context.log(error));
        }
        if let Some(id) = self.summary.change {
            notices::update(self.context, self.project, id)?;
            let has_new = self.summary.lines.iter().any(|line| line.verb == Verb::Proposed);
            notices::update_review(self.context, self.project, has_new)?;
        }
        Ok(self.summary)
    }
}
