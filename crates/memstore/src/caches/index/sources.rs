//! Lists the Markdown that is searched, with stamps that tell when it has changed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use memcore::extra_notes::NoteSource;
use memcore::files::{self, CLOCK_TICK};
use memcore::journals::{self, Day};
use memcore::memory::{Scope, folder};
use memcore::{Project, SessionId, Tombstone, text};
use memindex::{Item, Owner};

use super::markdown::ItemReader;
use super::turns;
use crate::{Context, Error, Result};

/// An older day that is changed in place, and not replaced, waits for `index` or the daily upkeep.
const LATEST_DAYS_CHECKED: usize = 30;

/// The sources in one folder. Those that were there before and are not now are removed from the index.
pub(super) struct Group {
    pub folder: PathBuf,
    pub sources: Vec<Source>,
    /// A stamp that stands for all of a journal's files in a quick check. Other groups have none.
    pub summary: String,
}

impl Group {
    fn of(folder: PathBuf, sources: Vec<Source>) -> Self {
        Self { folder, sources, summary: String::new() }
    }
}

/// Files whose items are replaced together.
pub(super) struct Source {
    /// A hash, since a file's name may be a piece of text that is purged.
    pub name: String,
    pub stamp: String,
    owner: Owner,
    content: Content,
}

enum Content {
    /// The memory file, with the folder's other Markdown files but the archive.
    Memory(Scope, PathBuf, Vec<PathBuf>),
    Archive(Scope, PathBuf, PathBuf),
    Journal(Day),
    Notes(SessionId, PathBuf),
    ExtraNotes(NoteSource),
}

/// A journal for whose folder and summary `is_unchanged` holds is left out.
pub(super) fn groups(
    context: &Context,
    projects: &[Project],
    is_unchanged: impl Fn(&Path, &str) -> bool,
) -> Result<Vec<Group>> {
    let layout = &context.layout;
    let (file, archive) = (layout.global_memory(), Some(layout.global_archive()));
    let global = memory_sources(Scope::Global, Owner::Global, file.clone(), archive, Vec::new(), "");
    let mut groups = vec![Group::of(file, global), session_notes(context)?];
    let forgettings = context.store.forgetting_count()?;
    let (mut folders_seen, mut journals_seen) = (HashSet::new(), HashSet::new());
    // A memory folder is listed once, and is searched if any of its projects is let in.
    let mut projects: Vec<_> =
        projects.iter().map(|project| (project, !context.is_known_excluded(project))).collect();
    projects.sort_by_key(|(_, is_let_in)| !is_let_in);
    for (project, is_let_in) in projects {
        let owner = Owner::Project(project.root.clone());
        if folders_seen.insert(project.memory.clone()) {
            let mut others = folder::own_files(layout, project).unwrap_or_default();
            let (file, archive) = (project.memory_file(), project.archive());
            let has_archive = others.contains(&archive);
            others.retain(|path| path.as_os_str() != file && path.as_os_str() != archive);
            let sources = if is_let_in {
                // A hand edit can overrule a logged decision, and may be noticed only after it was indexed.
                let retired = files::stamp_of(&Tombstone::cache_path(layout, &file));
                let archive = has_archive.then_some(archive);
                let owner = Owner::Memory { root: project.root.clone(), folder: project.memory.clone() };
                memory_sources(Scope::Project, owner, file, archive, others, &retired)
            } else {
                Vec::new()
            };
            groups.push(Group::of(project.memory.clone(), sources));
        }
        if folders_seen.insert(layout.imported(project)) {
            let all =
                if is_let_in { NoteSource::all(layout, project, &context.environment) } else { Vec::new() };
            let sources =
                all.into_iter().filter_map(|notes| Source::of_notes(notes, project, forgettings)).collect();
            groups.push(Group::of(layout.imported(project), sources));
        }
        let journals = journals::folders(layout, project, &context.environment);
        for folder in journals.into_iter().filter(|folder| journals_seen.insert(folder.path.clone())) {
            let owner = if folder.is_shared { Owner::Global } else { owner.clone() };
            // memsearch's files stay as they are when a session is forgotten, so they are read again.
            let is_ours = folder.path.starts_with(layout.journals());
            let salt = if is_ours { String::new() } else { forgettings.to_string() };
            let days = if is_let_in || folder.is_shared { folder.days() } else { Vec::new() };
            // A commit changes a file's label, and leaves the file as it is.
            let tracked = days.iter().rev().take(LATEST_DAYS_CHECKED).filter(|day| day.is_tracked()).count();
            let salt = format!("{salt} {tracked}");
            let latest = days.iter().rev().take(LATEST_DAYS_CHECKED).map(|day| day.path.as_path());
            let folder_if_used = days.first().map(|_| folder.path.as_path());
            let summary = stamp_of(latest.chain(folder_if_used), &salt).unwrap_or_default();
            if !is_unchanged(&folder.path, &summary) {
                let source =
                    |day: Day| Source::new(&[&day.path.clone()], &salt, owner.clone(), Content::Journal(day));
                let sources = days.into_iter().filter_map(source).collect();
                groups.push(Group { sources, folder: folder.path, summary });
            }
        }
    }
    Ok(groups)
}

fn memory_sources(
    scope: Scope,
    owner: Owner,
    file: PathBuf,
    archive: Option<PathBuf>,
    others: Vec<PathBuf>,
    salt: &str,
) -> Vec<Source> {
    let paths: Vec<&Path> = [&file].into_iter().chain(&others).map(PathBuf::as_path).collect();
    let memory =
        Source::new(&paths, salt, owner.clone(), Content::Memory(scope, file.clone(), others.clone()));
    let archive = archive
        .and_then(|path| Source::new(&[&path.clone()], "", owner, Content::Archive(scope, file, path)));
    memory.into_iter().chain(archive).collect()
}

fn session_notes(context: &Context) -> Result<Group> {
    let folder = context.layout.all_session_notes();
    let mut sources = Vec::new();
    for path in files::list(&folder)? {
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md"));
        let Some(Ok(session)) = name.map(str::parse::<SessionId>) else { continue };
        let owner = turns::owner(context, &session)?;
        let salt = owner.label().to_string_lossy().into_owned();
        sources.extend(Source::new(&[&path.clone()], &salt, owner, Content::Notes(session, path)));
    }
    Ok(Group::of(folder, sources))
}

impl Source {
    /// Returns `None` if none of the files exists. `salt` is whatever else the items depend on.
    fn new(paths: &[&Path], salt: &str, owner: Owner, content: Content) -> Option<Self> {
        let name = text::fingerprint(paths.first()?.as_os_str().as_encoded_bytes());
        // A project that was known only by its encoded name may get its real root later.
        let salt = if let Owner::Project(root) = &owner {
            format!("{salt} {}", root.display())
        } else {
            salt.into()
        };
        Some(Self { name, stamp: stamp_of(paths.iter().copied(), &salt)?, owner, content })
    }

    /// memsearch's notes may serve several projects, and are read again when anything is forgotten.
    fn of_notes(notes: NoteSource, project: &Project, forgettings: i64) -> Option<Self> {
        let name =
            text::fingerprint([project.key().as_bytes(), notes.path.as_os_str().as_encoded_bytes()].concat());
        let salt =
            if notes.is_foreign { format!("{forgettings} {}", notes.is_tracked) } else { String::new() };
        let salt = salt + &notes.own_memory_stamp();
        let stamp = stamp_of(notes.files().iter().map(PathBuf::as_path), &salt)?;
        let owner = Owner::Project(project.root.clone());
        Some(Self { name, stamp, owner, content: Content::ExtraNotes(notes) })
    }

    /// A file that cannot be read has no items, and leaves a warning.
    pub fn items(&self, reader: &mut ItemReader) -> Result<Vec<Item>> {
        let owner = &self.owner;
        let items = match &self.content {
            Content::Memory(scope, file, others) => reader.memory(*scope, owner, file, others),
            Content::Archive(scope, file, archive) => reader.archive(*scope, owner, file, archive),
            Content::Journal(day) => reader.journal(owner, day),
            Content::ExtraNotes(source) => Ok(reader.extra_notes(owner, source)),
            Content::Notes(session, path) => reader.notes(owner, session, path),
        };
        match items {
            Err(Error::Core(error)) => {
                reader.warnings.push(error.to_string());
                Ok(Vec::new())
            }
            other => other,
        }
    }
}

/// Returns one stamp for all the paths, or `None` if none of them exists.
fn stamp_of<'a>(paths: impl Iterator<Item = &'a Path>, salt: &str) -> Option<String> {
    let mut stamps = Vec::new();
    for (path, file) in paths.filter_map(|path| Some((path, path.metadata().ok()?))) {
        // What is read after this wait is what the stamp stands for.
        if file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age < CLOCK_TICK)) {
            std::thread::sleep(CLOCK_TICK);
        }
        stamps.extend([path.as_os_str().as_encoded_bytes(), files::stamp(&file).as_bytes()].concat());
    }
    (!stamps.is_empty()).then(|| text::fingerprint([&stamps, salt.as_bytes()].concat()))
}
