//! Brings all that a project had in its old folder over to its new one, as one change that can be undone.

use std::path::{Path, PathBuf};

use memcore::memory::{Scope, folder};
use memcore::settings::inherited_opt_out;
use memcore::{Layout, Project, files, text};
use memrules::lessons::{Lesson, Lessons};

use crate::db::{Actor, Record, RecordChange, Relink, Summary, Verb};
use crate::edit::{Change, Triggers, is_topic};
use crate::merge::{self, ImportedEntry, ImportedFile, Incoming, REPLACED, version_of};
use crate::{Context, Error, LockKind, Result, caches, identity, ingest};

/// Our folders that belong to one project.
const FOLDERS: [fn(&Layout, &Project) -> PathBuf; 4] =
    [Layout::journal, Layout::forgotten, Layout::imported, Layout::distilled];
const MAX_HINTS: usize = 10;

pub struct Relinked {
    pub summary: Summary,
    pub warnings: Vec<String>,
}

/// Finds the project that was in `directory`, or without one the folder that this project has left.
pub fn find_old(context: &Context, project: &Project, directory: Option<&Path>) -> Result<Project> {
    identity::record(context, project)?;
    let places = context.store.places()?.into_iter().map(|place| place.project);
    let mut known = Vec::from_iter(places.chain(ingest::all_projects(context)?));
    let Some(directory) = directory else {
        known.retain(|other| other.is_gone() && other.root.is_absolute() && other.memory_file().exists());
        return project.moved_from(&context.layout).ok_or_else(|| not_moved(&known));
    };
    // Only the folder above can be resolved. The old one is gone, or is a link to the new one.
    let path = files::without_dots(&std::path::absolute(directory)?);
    let above = path.parent().and_then(|above| files::real_path(above).ok());
    let root = above.zip(path.file_name()).map_or(path.clone(), |(above, name)| above.join(name));
    let old = known.into_iter().find(|other| other.root == root).unwrap_or_else(|| {
        let memory = context.layout.projects().join(memcore::encode_path(&root)).join("memory");
        Project { directory: root.clone(), root: root.clone(), memory, is_namesake: false }
            .with_own_key(&context.layout)
    });
    let has_anything = || {
        Ok::<_, Error>(
            old.memory.exists()
                || context.store.place(&old)?.is_some()
                || !context.store.session_ids(Some(&old))?.is_empty(),
        )
    };
    let cause = if old.root == project.root {
        "is this project's own folder. Run this in the new folder, and name the old one"
    } else if !old.is_gone() {
        "still exists, and keeps its memory. To copy that, run `claude-memory export` there and `import` here"
    } else if !has_anything()? {
        "is not a project that memcore knows. Name the folder as it was, up to the repository's root"
    } else {
        return Ok(old);
    };
    Err(Error::Refused(format!("{} {cause}.", root.display())))
}

fn not_moved(gone: &[Project]) -> Error {
    let mut roots = Vec::from_iter(gone.iter().map(|project| project.root.display().to_string()));
    roots.sort();
    roots.dedup();
    let hint = match roots.len() {
        0 => String::new(),
        1..=MAX_HINTS => format!(" These folders are gone and had memory: {}.", roots.join(", ")),
        count => {
            format!(" {count} folders are gone and had memory, such as {}.", roots[..MAX_HINTS].join(", "))
        }
    };
    Error::Refused(format!(
        "this project is not known to have moved. If it has, name its old folder: `claude-memory relink OLD_DIR`.{hint}"
    ))
}

/// With `dry_run`, it only says what it would do.
pub fn relink(context: &Context, old: &Project, new: &Project, dry_run: bool) -> Result<Relinked> {
    let Context { layout, store, .. } = context;
    // No job may be at work on the old project meanwhile.
    let kinds = [LockKind::Jobs, LockKind::Sharing, LockKind::Intake].into_iter().filter(|_| !dry_run);
    let _locks = kinds.map(|kind| context.lock(kind)).collect::<Result<Vec<_>>>()?;
    let mut change = Change::begin(context, new, Actor::User)?;
    let mut warnings = Vec::new();

    let rule_files = [old, new].map(|project| memrules::file::path(layout, project, Scope::Project));
    let mut paths = Vec::from_iter(FOLDERS.map(|folder| (folder(layout, old), folder(layout, new))));
    paths.extend([(layout.exchanged(old), layout.exchanged(new)), rule_files.into()]);
    paths.extend([(old.memory.clone(), new.memory.clone()), (old.root.clone(), new.root.clone())]);
    let mut relink =
        Relink { from: old.clone(), to: new.clone(), paths, rows: store.rows_to_relink(old, new)? };
    if store.would_hide_conversations(old, new)? {
        relink.rows.retain(|(table, _)| !["sessions", "forgettings", "changes"].contains(&table.as_str()));
        warnings.push(
            "the conversations stay with the old folder, because `forget --everything` was used in one of the two, and would hide the other's too. `search --all` finds them.".into(),
        );
    }

    let counts = [
        (relink.rows_of("sessions").len(), "session"),
        (files::markdown_in(&layout.journal(old))?.len(), "journal file"),
    ];
    let counted = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!(", {}", text::count(*count, what)));
    change.report(
        Verb::Moved,
        Scope::Project,
        format!("from {}{}", old.root.display(), String::from_iter(counted)),
    );
    change.move_own_files(&relink)?;
    change.copy_hold_logs(old)?;
    let incoming = if old.memory == new.memory { Incoming::default() } else { change.bring_memory(old)? };
    if context.is_known_excluded(old)
        && !context.is_known_excluded(new)
        && let Some((path, record)) = inherited_opt_out(layout, old, new)
    {
        change.draft(&path)?.write_whole(&record);
        change.report(
            Verb::Moved,
            Scope::Project,
            "the opt-out: this folder is excluded, as the old one was".into(),
        );
    }
    if dry_run {
        return Ok(Relinked { summary: change.summary, warnings });
    }
    change.writes.relink = Some(relink);
    let summary = merge::commit(change, [&incoming])?;

    identity::update_lists(context, old)?;
    identity::move_notice(new).withdraw(layout)?;
    // It stays if anything else is in it.
    let _ = fs_err::remove_dir(&old.memory);
    caches::refresh(context, &[old.clone(), new.clone()], caches::Changed::Files)?;
    caches::clear(context, Some(old))?;
    Ok(Relinked { summary, warnings })
}

impl Change<'_> {
    fn move_own_files(&mut self, relink: &Relink) -> Result<()> {
        let layout = &self.context.layout;
        let mut paths = vec![layout.exchanged(&relink.from)];
        for folder in FOLDERS {
            paths.extend(files::markdown_in(&folder(layout, &relink.from))?);
        }
        paths
            .iter()
            .try_for_each(|path| self.move_unless_there(path, &relink.moved(path), &relink.moved(path)))
    }

    /// Copies what became of each rule's and lesson's holds, so that one which is quiet or off stays so.
    fn copy_hold_logs(&mut self, old: &Project) -> Result<()> {
        let (layout, projects) = (&self.context.layout, [old, self.project]);
        let rules = self.draft(&memrules::file::path(layout, old, Scope::Project))?.text();
        let triggers = memrules::file::lines(rules).filter_map(|line| Some(line.setting.ok()?.trigger));
        let of_rule =
            |trigger| projects.map(|project| memrules::file::log(layout, project, Scope::Project, &trigger));
        let of_lesson = |trigger| projects.map(|project| Lessons::log(layout, project, &trigger));
        let lessons = Lessons::load(layout, old).lessons;
        let logs = Vec::from_iter(
            triggers.map(of_rule).chain(lessons.iter().filter_map(Lesson::trigger).map(of_lesson)),
        );
        for [from, to] in logs.iter().filter(|[_, to]| !to.path().exists()) {
            let text = self.draft(from.path())?.text().to_owned();
            self.draft(to.path())?.write_whole(&text);
        }
        Ok(())
    }

    /// Moves a file to `otherwise`, or only deletes it if `copy` has the same text.
    fn move_unless_there(&mut self, path: &Path, copy: &Path, otherwise: &Path) -> Result<()> {
        let text = self.draft(path)?.text().to_owned();
        if text != self.draft(copy)?.text() {
            self.move_file(path, otherwise)?;
        }
        self.draft(path)?.write_whole("");
        Ok(())
    }

    /// Merges the old memory folder into this project's, and empties it unless it has another owner too.
    fn bring_memory(&mut self, old: &Project) -> Result<Incoming> {
        let (context, new) = (self.context, self.project);
        let records = context.store.records(&old.memory_file())?;
        let paths = folder::own_files(&context.layout, old)?;
        let mut incoming = self.read_as_it_is(old, &paths)?;
        let rules = Triggers::read(&context.layout, old, Scope::Project);
        for entry in &mut incoming.entries {
            let triggers = rules.of(&entry.key).iter().map(|setting| setting.options()).collect();
            entry.record = Record { triggers, ..records.get(&entry.key).unwrap_or(&entry.record).clone() };
        }
        // A log that is new here is copied byte for byte. The archive has to come last, or it would keep entries out.
        let (blank, shared): (Vec<_>, _) = std::mem::take(&mut incoming.logs)
            .into_iter()
            .partition(|log| !new.memory.join(&log.name).exists());
        incoming.logs = shared;
        merge::draft(self, Scope::Project, &incoming)?;
        for log in blank {
            self.draft(&new.memory.join(&log.name))?.write_whole(&log.text);
        }
        for (key, record) in &records {
            self.records(Scope::Project)?.entry(key.clone()).or_insert_with(|| record.clone());
        }

        let uses_it = |other: &Project| other.memory == old.memory && !other.is_gone();
        if folder::is_chosen(&context.layout, old) || ingest::all_projects(context)?.iter().any(uses_it) {
            return Ok(incoming);
        }
        let kept = context.layout.forgotten(new).join(REPLACED);
        for path in paths.iter().filter(|path| !path.is_symlink()) {
            let name = path.strip_prefix(&old.memory).unwrap_or(path);
            self.move_unless_there(path, &new.memory.join(name), &kept.join(name))?;
        }
        // Line by line, so that a purge can take one rule out of this change.
        let rules = self.draft(&memrules::file::path(&context.layout, old, Scope::Project))?;
        for span in
            Vec::from_iter(memrules::file::lines(rules.text()).map(|line| line.span)).into_iter().rev()
        {
            rules.remove_passage(span);
        }
        rules.write_whole("");
        let (scope, file) = (Scope::Project, old.memory_file());
        let dropped = |(key, record)| RecordChange {
            scope,
            file: file.clone(),
            key,
            before: Some(record),
            after: None,
        };
        self.writes.records.extend(records.into_iter().map(dropped));
        self.writes.snapshots.push((file, String::new()));
        Ok(incoming)
    }

    /// Reads a memory folder of this machine. Nothing is redacted, since its files are about to go.
    fn read_as_it_is(&mut self, old: &Project, paths: &[PathBuf]) -> Result<Incoming> {
        let mut incoming = Incoming::default();
        for path in paths {
            let draft = self.draft(path)?;
            let name = files::slashed(path.strip_prefix(&old.memory).unwrap_or(path));
            let file = ImportedFile::new(name, draft.text().to_owned());
            if *path == old.memory_file() {
                let document = draft.document();
                incoming
                    .entries
                    .extend(document.entries().iter().map(|entry| ImportedEntry::found(document, entry)));
                incoming.memory_file = file.text;
            } else if is_topic(old, path) {
                let versions = [version_of(&memcore::redact_markdown(&file.text))].into();
                incoming.files.push(ImportedFile { versions, modified: files::modified(path), ..file });
            } else {
                incoming.logs.push(file);
            }
        }
        Ok(incoming)
    }
}
