//! Erases an entry, a session or a project from everything that we keep, for good.
//!
//! All of it is drafted first, so the same code tells the user what would go and then erases that.

use std::collections::BTreeMap;
use std::path::PathBuf;

use memcore::memory::{Scope, journal, topic};
use memcore::{Project, SessionId, clones, files, redact, text};
use serde::Serialize;

use super::closeness::Closeness;
use super::eraser::{ErasedPassage, Eraser, Place};
use super::extra_notes::TOMBSTONE;
use super::{Target, leftovers, pending_cleanup};
use crate::db::{Actor, Property, Record, State, StoredChange, Summary, UserChoice, Verb};
use crate::edit::Change;

use crate::merge::{REPLACED, copy_id, says_something};
use crate::{Context, Error, LockKind, Result, caches, ingest};

/// How often each file has been purged, by its `file_id`.
pub(crate) const PURGED_FILES: Property<BTreeMap<String, u32>> = Property::new("purged files");

/// What a purge erases besides the text that the user named.
#[derive(Debug, Default, Serialize)]
pub struct PurgePlan {
    /// An entry's earlier wordings, or a session's entries.
    pub entries: Vec<String>,
    /// The files of the memory folder that go whole.
    pub files: Vec<PathBuf>,
    pub passages: Vec<ErasedPassage>,
}

#[derive(Debug, Serialize)]
pub struct Purged {
    #[serde(flatten)]
    pub summary: Summary,
    pub also_erased: PurgePlan,
    /// Other entries, files, sessions and projects that hold the text or a part of it, and are left.
    pub still_in: Vec<String>,
    /// Copies of `state.db` that were set aside, and may hold anything.
    pub damaged_databases: Vec<String>,
    /// Is `false` while a reader of `state.db` keeps the old bytes in it.
    pub finished: bool,
}

/// A purge whose files are drafted, and of which nothing is stored yet.
struct Drafted {
    eraser: Eraser,
    plan: PurgePlan,
    /// The projects whose conversations are erased from. A global entry may have been said in any, and clones search each other's.
    projects: Vec<Project>,
    others: Vec<Project>,
    /// The sessions that have something to erase.
    sessions: Vec<SessionId>,
    taken_out: Vec<SessionId>,
    still_in: Vec<String>,
}

/// Lists what a purge would erase, and changes nothing.
pub fn plan_purge(context: &Context, project: &Project, target: &Target) -> Result<PurgePlan> {
    let project = &target.prepare(context, project)?;
    let _intake = context.lock(LockKind::Intake)?;
    Ok(Change::begin(context, project, Actor::User)?.draft_purge(target)?.plan)
}

/// If the user was `shown` a plan, nothing is erased unless that plan still names all that would go.
pub fn purge(
    context: &Context,
    project: &Project,
    target: &Target,
    actor: Actor,
    shown: Option<&PurgePlan>,
) -> Result<Purged> {
    let project = &target.prepare(context, project)?;
    let intake = context.lock(LockKind::Intake)?;
    let mut change = Change::begin(context, project, actor)?;
    let Drafted { eraser, plan, projects, others, mut sessions, taken_out, mut still_in } =
        change.draft_purge(target)?;
    if shown.is_some_and(|shown| !shown.covers(&plan)) {
        return Err(Error::Refused(
            "more matching text has appeared since you were asked, so nothing was erased. Run the command again to see it."
                .into(),
        ));
    }
    let is_global = change.summary.is_global();

    // Before anything is erased at once, since a file that cannot be written stops the rest.
    change.changed_drafts().iter().try_for_each(|draft| files::ensure_writable(draft.path()))?;
    pending_cleanup::mark(context)?;
    sessions.iter().try_for_each(|session| erase_from_session(context, session, &eraser))?;
    projects.iter().try_for_each(|project| change.erase_from_changes(project, &eraser))?;
    taken_out.iter().try_for_each(|session| context.store.set_left_off(session, "", &[]))?;
    count_purged_files(&change)?;
    let summary = change.commit()?;

    sessions.extend(taken_out);
    pending_cleanup::delete_copies(context, &sessions, Some(project).filter(|_| !is_global))?;
    for clone in clones(&context.layout, project, &context.environment) {
        caches::clear(context, Some(&clone))?;
    }
    caches::refresh(context, std::slice::from_ref(project), caches::Changed::Files)?;
    pending_cleanup::clear(context)?;
    // Reading every other project may take a while, and needs no lock.
    drop(intake);
    let in_history = !is_global && !matches!(target, Target::Everything);
    still_in.extend(leftovers::in_other_projects(context, &others, project, &eraser, in_history)?);
    let (finished, damaged_databases) =
        (context.store.is_scrubbed()?, leftovers::damaged_databases(context)?);
    Ok(Purged { summary, also_erased: plan, still_in, damaged_databases, finished })
}

/// Notes the files that go whole, so that a sync can tell them from deleted ones.
fn count_purged_files(change: &Change) -> Result<()> {
    let (context, project) = (change.context, change.project);
    let mut counts = context.store.property(Some(project), &PURGED_FILES)?.unwrap_or_default();
    for draft in change.changed_drafts().iter().filter(|draft| ["", TOMBSTONE].contains(&draft.text())) {
        copy_id(context, project, draft.path())
            .into_iter()
            .for_each(|id| *counts.entry(id).or_default() += 1);
    }
    context.store.set_property(Some(project), &PURGED_FILES, counts).map(drop)
}

fn erase_from_session(context: &Context, session: &SessionId, eraser: &Eraser) -> Result<()> {
    let store = &context.store;
    let erase = |text: &mut String, closeness| {
        eraser.erase_prose(text, Place::unnamed(closeness)).map(|erased| *text = erased).is_some()
    };
    store.transaction(|| {
        let has_changed = store.rewrite_turns(session, |turn| {
            let closeness = eraser.closeness_of_turn(session, &turn.uuid);
            erase(&mut turn.text, closeness) | erase(&mut turn.detail, closeness)
        })?;
        if has_changed {
            store.erase_client_titles(session)?;
        }
        let (mut left_off, mut blockers) = store.left_off(session)?;
        for text in blockers.iter_mut().chain([&mut left_off]) {
            erase(text, eraser.closeness_of(Some(session)));
        }
        store.set_left_off(session, &left_off, &blockers)
    })
}

impl PurgePlan {
    fn covers(&self, other: &Self) -> bool {
        other.entries.iter().all(|entry| self.entries.contains(entry))
            && other.files.iter().all(|file| self.files.contains(file))
            && other.passages.iter().all(|passage| self.passages.iter().any(|own| own.text == passage.text))
    }
}

impl Change<'_> {
    fn draft_purge(&mut self, target: &Target) -> Result<Drafted> {
        let (context, project) = (self.context, self.project);
        self.writes.irreversible = true;
        let mut plan = PurgePlan::default();
        let mut eraser = self.remove_for_good(target, &mut plan)?;
        // What goes whole goes first, so that the plan lists no passages of it.
        let taken_out = self.take_out_sessions(target, None)?;
        taken_out.iter().for_each(|session| eraser.add_session(session));
        self.delete_own_files_and_changes(target, &mut plan)?;

        let is_global = self.summary.is_global();
        let mut others = ingest::all_projects(context)?;
        others.retain(|other| other.key() != project.key());
        let sharing = match target {
            _ if is_global => others.clone(),
            Target::Entry(_) => clones(&context.layout, project, &context.environment),
            _ => Vec::new(),
        };
        let projects = [vec![project.clone()], sharing].concat();

        self.erase_from_log(&project.decisions(), &eraser)?;
        self.erase_from_memory(&eraser)?;
        let mut still_in = self.left_in_memory(&eraser)?;
        still_in.extend(self.erase_from_written_history(&projects, is_global, &eraser)?);

        let mut sessions = Vec::new();
        let of_each = projects.iter().map(|project| context.store.session_ids(Some(project)));
        for session in of_each.collect::<Result<Vec<_>>>()?.concat() {
            let (notes, closeness) =
                (context.layout.session_notes(&session), eraser.closeness_of(Some(&session)));
            still_in.extend(self.erase_from_file(&notes, &eraser, closeness)?);
            if taken_out.contains(&session) {
                sessions.push(session);
                continue;
            }
            let name = format!("session {}", session.short());
            let (has_passage, has_trace) = self.preview_session(&session, &name, &eraser)?;
            still_in.extend(has_trace.then_some(name));
            sessions.extend(has_passage.then_some(session));
        }
        plan.passages = eraser.noted();
        Ok(Drafted { eraser, plan, projects, others, sessions, taken_out, still_in })
    }

    /// Removes the entries with their topic files, and leaves tombstones that hold only a hash.
    fn remove_for_good(&mut self, target: &Target, plan: &mut PurgePlan) -> Result<Eraser> {
        let mut eraser = Eraser::default();
        let now = self.summary.at;
        if let Some(imported) = target.imported(self.context, self.project) {
            eraser.add_entry(topic::body(self.draft(&imported.path)?.text()));
            self.take_out_imported(&imported, true)?;
            return Ok(eraser);
        }
        if let Target::Lines(path, lines) = target {
            eraser.add_file(files::name_of(path), &lines.join("\n"));
            let draft = self.draft(path)?;
            let is_left =
                |line: &&str| !lines.iter().any(|purged| purged == line.trim_end_matches(['\r', '\n']));
            let rest: String = draft.text().split_inclusive('\n').filter(is_left).collect();
            draft.write_whole(if rest.lines().any(says_something) { &rest } else { "" });
            self.report(
                Verb::Purged,
                Scope::Project,
                format!("{} of a file", text::count(lines.len(), "line")),
            );
        }
        let forgotten = self.context.layout.forgotten(self.project);
        let folders = [self.project.memory.clone(), forgotten.join(REPLACED), forgotten];
        let mut keys = self.keys_of(target)?;
        self.add_earlier_wordings(&mut keys)?;
        for (at, (scope, key)) in keys.into_iter().enumerate() {
            let copies = self.copies(scope, &key, None)?;
            let text = match target {
                Target::Entry(id) if at == 0 => self.find_id(id)?.text,
                _ => self.records(scope)?.get(&key).map(|record| record.text.clone()).unwrap_or_default(),
            };
            let is_named = matches!((target, at), (Target::Entry(_), 0) | (Target::Everything, _));
            plan.entries.extend((!is_named && !text.is_empty()).then(|| redact(&text)));
            self.memory_file(scope)?.remove(&copies);
            let choice = self.records(scope)?.get(&key).and_then(|record| record.user_choice);
            let user_choice = choice.filter(|choice| *choice == UserChoice::Rejected);
            let tombstone =
                Record { state: State::Purged, left_at: Some(now), user_choice, ..Record::default() };
            let old = self.records(scope)?.insert(key.clone(), tombstone);
            old.and_then(|old| old.origin).into_iter().for_each(|origin| eraser.add_origin(origin));
            eraser.add_key(&key);
            eraser.add_entry(&text);
            // The file has the secret that the record has masked.
            copies.iter().for_each(|copy| eraser.add_entry(&copy.text));
            for folder in folders.iter().filter(|_| scope == Scope::Project) {
                for path in self.unshared_topics(&text, folder)? {
                    let draft = self.draft(&path)?;
                    eraser.add_detail(topic::body(draft.text()));
                    draft.write_whole("");
                    plan.files.extend((!plan.files.contains(&path)).then_some(path));
                }
            }
            self.report_entry(Verb::Purged, scope, &key, "");
        }
        Ok(eraser)
    }

    /// Adds the entries that were moved, merged or edited into these. One that was superseded is another fact.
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

    /// Erases from journals, imports, what maintenance wrote, and the forgotten parts of these. Returns the
    /// files that still resemble the text.
    fn erase_from_written_history(
        &mut self,
        projects: &[Project],
        everywhere: bool,
        eraser: &Eraser,
    ) -> Result<Vec<String>> {
        let layout = &self.context.layout;
        let mut folders = Vec::from_iter(everywhere.then(|| layout.journals()));
        for project in projects {
            folders.extend((!everywhere).then(|| layout.journal(project)));
            folders.extend([layout.forgotten(project), layout.imported(project), layout.distilled(project)]);
        }
        let mut still_in = Vec::new();
        for folder in folders {
            for path in files::markdown_in(&folder)? {
                let name = path.strip_prefix(layout.data()).unwrap_or(&path);
                let session = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
                // A model wrote the distilled files out of memory and the journal.
                let is_distilled = name.iter().any(|part| part == "distilled");
                let closeness =
                    if is_distilled { Closeness::Source } else { eraser.closeness_of(session.as_ref()) };
                still_in.extend(self.erase_from_file(&path, eraser, closeness)?);
            }
        }
        Ok(still_in)
    }

    /// Notes what would be erased. Returns whether there is any, and whether what stays resembles the text.
    fn preview_session(&self, session: &SessionId, name: &str, eraser: &Eraser) -> Result<(bool, bool)> {
        let (mut has_passage, mut has_trace) = (false, false);
        let mut try_text = |text: &str, closeness: Closeness| {
            if closeness >= Closeness::Source || eraser.finds(text, Closeness::Source) {
                let erased = eraser.erase_prose(text, Place { closeness, name: Some(name) });
                has_passage |= erased.is_some();
                has_trace = has_trace || eraser.finds_trace(erased.as_deref().unwrap_or(text), closeness);
            }
        };
        for turn in self.context.store.turns_with_forgotten(session)? {
            let closeness = eraser.closeness_of_turn(session, &turn.uuid);
            [turn.text, turn.detail].iter().for_each(|text| try_text(text, closeness));
        }
        let (left_off, blockers) = self.context.store.left_off(session)?;
        let closeness = eraser.closeness_of(Some(session));
        blockers.iter().chain([&left_off]).for_each(|text| try_text(text, closeness));
        Ok((has_passage, has_trace))
    }

    /// Deletes the files and the changes that belong to the target as a whole.
    fn delete_own_files_and_changes(&mut self, target: &Target, plan: &mut PurgePlan) -> Result<()> {
        let (store, project) = (&self.context.store, self.project);
        let forgotten = self.context.layout.forgotten(project);
        match target {
            Target::Entry(_) | Target::Lines(..) => {}
            Target::Session(session) => {
                self.draft(&forgotten.join(format!("sessions/{session}.md")))?.write_whole("");
                for path in files::markdown_in(&forgotten.join("journal"))? {
                    let blocks = journal::blocks_of(self.draft(&path)?.document(), session);
                    self.move_passages(&path, blocks, None)?;
                }
                let was_forgetting = |id| store.write_set(id).is_ok_and(|writes| writes.forgetting.is_some());
                for StoredChange { id, summary, .. } in store.changes(project, 0)? {
                    let forgot = store.write_set(id)?.forgetting.and_then(|forgetting| forgetting.session);
                    let is_about_it = [forgot, summary.session].iter().flatten().any(|own| own == session);
                    if is_about_it || summary.undoes.is_some_and(was_forgetting) {
                        self.writes.deleted_changes.push(id);
                    }
                }
            }
            Target::Everything => {
                plan.files = self.removable_files()?;
                for path in plan.files.iter().cloned().chain(files::markdown_in(&forgotten)?) {
                    self.draft(&path)?.write_whole("");
                }
                let own =
                    store.changes(project, 0)?.into_iter().filter(|own| own.project_key == project.key());
                self.writes.deleted_changes.extend(own.map(|stored| stored.id));
            }
        }
        Ok(())
    }
}
