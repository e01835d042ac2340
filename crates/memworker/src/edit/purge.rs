//! Erases an entry, a session or a project from everything that we keep, for good.

use std::collections::BTreeMap;

use memcore::memory::{Entry, Scope, topic};
use memcore::{Project, SessionId, files};
use serde::Serialize;

use super::arriving_files::REPLACED;
use super::erase::Eraser;
use super::forget::refresh_digests;
use super::view::find_id;
use super::{Actor, Change, Origin, Record, State, Summary, Target, Verb, aftermath};
use crate::context::Activity;
use crate::{Context, Result};

#[derive(Debug, Serialize)]
pub struct Purged {
    #[serde(flatten)]
    pub summary: Summary,
    /// Other entries and topic files that hold the text too. They say more, so they are left.
    pub still_in: Vec<String>,
}

pub fn purge(context: &Context, project: &Project, target: &Target) -> Result<Purged> {
    let project = &target.prepare(context, project)?;
    // The unread end of a transcript may hold the text, and must be stored to be erased.
    crate::intake::take_in(context, |_| false)?;
    // So may an old one, which a later import would bring back.
    let mut import = crate::history::Import::of_everything(context)?;
    import.finish(context, &mut |_| {})?;
    let _intake = context.lock(Activity::Intake)?;
    let mut change = Change::begin(context, project, Actor::User)?;
    change.effects.irreversible = true;

    let (eraser, origins) = change.remove_for_good(target)?;
    aftermath::expect(context)?;
    let is_global = change.summary.is_global();
    change.erase_from_archives(&eraser)?;
    change.erase_from_file(&project.decisions(), &eraser)?;
    change.erase_from_bookkeeping(&eraser)?;
    change.erase_from_supplements(&eraser)?;
    let sessions = context.store.session_ids(Some(project).filter(|_| !is_global))?;
    let mut touched = change.erase_from_conversations(&sessions, &eraser, &origins, is_global)?;
    let taken_out = change.take_out_sessions(target, None)?;
    change.remove_remains(target)?;
    let still_in = change.mentions(&eraser)?;
    for session in &taken_out {
        context.store.set_left_off(session, "", &[])?;
    }
    let summary = change.commit()?;

    touched.extend(taken_out);
    context.store.drop_condensed()?;
    refresh_digests(context, &touched)?;
    context.store.scrub()?;
    crate::brief::discard(context, Some(project).filter(|_| !is_global))?;
    crate::derived::update_now(context, project)?;
    aftermath::done(context)?;
    Ok(Purged { summary, still_in })
}

impl Change<'_> {
    /// Removes the entries with their topic files, and leaves tombstones that hold only a hash.
    fn remove_for_good(&mut self, target: &Target) -> Result<(Eraser, Vec<Origin>)> {
        let mut eraser = Eraser::default();
        let mut origins = Vec::new();
        let now = self.summary.at;
        if let Some(imported) = target.imported(self.context, self.project) {
            eraser.add_entry(topic::body(self.draft(&imported.path)?.text()));
            self.take_out_imported(&imported, true)?;
            return Ok((eraser, origins));
        }
        let forgotten = self.context.layout.forgotten(self.project);
        let folders = [self.project.memory.clone(), forgotten.join(REPLACED), forgotten];
        let mut keys = self.keys_of(target)?;
        self.add_earlier_wordings(&mut keys)?;
        for (at, (scope, key)) in keys.into_iter().enumerate() {
            let copies: Vec<Entry> =
                self.document(scope)?.entries().iter().filter(|entry| entry.key == key).cloned().collect();
            let text = match target {
                Target::Entry(id) if at == 0 => find_id(self, id)?.text,
                _ => self.records(scope)?.get(&key).map(|record| record.text.clone()).unwrap_or_default(),
            };
            self.index(scope)?.remove(&copies);
            let tombstone = Record { state: State::Purged, left_at: Some(now), ..Record::default() };
            origins
                .extend(self.records(scope)?.insert(key.clone(), tombstone).and_then(|record| record.origin));
            eraser.add_key(&key);
            eraser.add_entry(&text);
            for folder in folders.iter().filter(|_| scope == Scope::Project) {
                for path in self.unshared_topics(&text, folder)? {
                    let draft = self.draft(&path)?;
                    eraser.add_detail(topic::body(draft.text()));
                    draft.write_whole("");
                }
            }
            self.note(Verb::Purged, scope, &key, "");
        }
        Ok((eraser, origins))
    }

    /// What was moved, merged or edited into an entry is the same fact. What newer words superseded is not.
    fn add_earlier_wordings(&mut self, keys: &mut Vec<(Scope, String)>) -> Result<()> {
        let mut at = 0;
        while let Some((scope, key)) = keys.get(at).cloned() {
            at += 1;
            let records = self.records(scope)?;
            let Some(record) = records.get(&key) else { continue };
            let parts: Vec<_> =
                records.iter().filter(|(_, part)| record.replaced.contains(&part.text)).collect();
            let is_reworded = record.author != Actor::Learning
                || record.origin.is_none()
                || parts.iter().any(|(_, part)| part.origin == record.origin);
            for (key, part) in parts {
                if is_reworded && part.state != State::Live && !keys.contains(&(scope, key.clone())) {
                    keys.push((scope, key.clone()));
                }
            }
        }
        Ok(())
    }

    /// From turns, notes and journals. Returns the sessions whose turns changed.
    fn erase_from_conversations(
        &mut self,
        sessions: &[SessionId],
        exact: &Eraser,
        origins: &[Origin],
        everywhere: bool,
    ) -> Result<Vec<SessionId>> {
        let (store, layout) = (&self.context.store, &self.context.layout);
        let loosened = |origin: &Origin| {
            let evidence = origins
                .iter()
                .filter(|other| other.session == origin.session)
                .map(|other| other.evidence.as_str());
            (origin.session.clone(), exact.loosened(evidence))
        };
        let loose: BTreeMap<SessionId, Eraser> = origins.iter().map(loosened).collect();
        let mut touched = Vec::new();
        for session in sessions {
            let eraser = loose.get(session).unwrap_or(exact);
            store.atomically(|| {
                let changed = store.rewrite_turns(session, |turn| {
                    // A fork has its own copy of the words that the entry came from.
                    let source = origins.iter().find(|origin| origin.message_id == turn.uuid);
                    let eraser = source.and_then(|origin| loose.get(&origin.session)).unwrap_or(eraser);
                    [&mut turn.text, &mut turn.detail]
                        .map(|text| eraser.erase_prose(text).map(|erased| *text = erased).is_some())
                        .contains(&true)
                })?;
                touched.extend(changed.then(|| session.clone()));
                let (left_off, blockers) = store.left_off(session)?;
                let erased = |text: &String| eraser.erase_prose(text).unwrap_or_else(|| text.clone());
                store.set_left_off(
                    session,
                    &erased(&left_off),
                    &blockers.iter().map(erased).collect::<Vec<_>>(),
                )
            })?;
            self.erase_from_file(&layout.session_notes(session), eraser)?;
        }

        let journals =
            if everywhere { files::list(&layout.journals())? } else { vec![layout.journal(self.project)] };
        for folder in journals.iter().chain([&layout.forgotten(self.project)]) {
            for path in files::markdown_in(folder)? {
                self.erase_from_file(&path, exact)?;
                for (session, eraser) in &loose {
                    self.erase_from_blocks(&path, session, eraser)?;
                }
            }
        }
        Ok(touched)
    }

    fn erase_from_blocks(
        &mut self,
        journal: &std::path::Path,
        session: &SessionId,
        eraser: &Eraser,
    ) -> Result<()> {
        let draft = self.draft(journal)?;
        let mut text = draft.text().to_owned();
        for block in memcore::memory::journal::blocks_of(draft.document(), session) {
            if let Some(erased) = eraser.erase_markdown(&text[block.clone()]) {
                text.replace_range(block, &erased);
            }
        }
        if text != draft.text() {
            draft.write_whole(&text);
        }
        Ok(())
    }

    /// Deletes the files and the history that belong to the target as a whole.
    fn remove_remains(&mut self, target: &Target) -> Result<()> {
        let project = self.project;
        let forgotten = self.context.layout.forgotten(self.project);
        let mut changes = self.context.store.changes(project, 0)?;
        match target {
            Target::Entry(_) => {
                changes.clear();
            }
            Target::Session(session) => {
                self.draft(&forgotten.join(format!("sessions/{session}.md")))?.write_whole("");
                for path in files::markdown_in(&forgotten.join("journal"))? {
                    let draft = self.draft(&path)?;
                    memcore::memory::journal::blocks_of(draft.document(), session)
                        .into_iter()
                        .for_each(|block| draft.remove_passage(block));
                }
                let mut own = Vec::new();
                for stored in changes {
                    let forgot_it = self
                        .context
                        .store
                        .effects(stored.id)?
                        .forgetting
                        .is_some_and(|forgetting| forgetting.session.as_ref() == Some(session));
                    let undid_own = stored.summary.undoes.is_some_and(|id| {
                        self.context.store.effects(id).is_ok_and(|effects| effects.forgetting.is_some())
                    });
                    own.extend(
                        (forgot_it || undid_own || stored.summary.session.as_ref() == Some(session))
                            .then_some(stored),
                    );
                }
                changes = own;
            }
            Target::Everything => {
                for path in
                    files::markdown_in(&project.memory)?.into_iter().chain(files::markdown_in(&forgotten)?)
                {
                    if !self.is_borrowed(&path) {
                        self.draft(&path)?.write_whole("");
                    }
                }
                changes.retain(|stored| stored.project_key == project.key());
            }
        }
        self.effects.deleted_changes.extend(changes.iter().map(|stored| stored.id));
        Ok(())
    }

    fn mentions(&mut self, eraser: &Eraser) -> Result<Vec<String>> {
        let mut places = Vec::new();
        for scope in Scope::ALL {
            let entries = self
                .document(scope)?
                .entries()
                .iter()
                .filter(|entry| eraser.erase_prose(&entry.text).is_some());
            places.extend(entries.map(|entry| format!("entry {}", scope.id(&entry.key))));
        }
        for path in files::markdown_in(&self.project.memory)? {
            // A file that cannot be decoded is no reason to stop a purge.
            if self.is_topic(&path)
                && self.draft(&path).is_ok_and(|topic| eraser.erase_prose(topic.text()).is_some())
            {
                places.push(path.display().to_string());
            }
        }
        Ok(places)
    }
}
