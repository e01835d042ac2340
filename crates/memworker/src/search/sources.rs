//! Lists the Markdown that is searched, with stamps that tell when it has changed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use memcore::journals::{self, Day};
use memcore::memory::Scope;
use memcore::{Project, SessionId, files, text};
use memindex::{Item, Owner};

use super::markdown;
use crate::{Context, Error, Result};

/// A file that changed this lately may change again without its time moving.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// The sources in one folder. Those that were there before and are not now are removed from the index.
pub(super) struct Group {
    pub folder: PathBuf,
    pub sources: Vec<Source>,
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
    /// The index, with the folder's other Markdown files but the archive.
    Memory(Scope, PathBuf, Vec<PathBuf>),
    Archive(Scope, PathBuf, PathBuf),
    Journal(Day),
    Notes(SessionId, PathBuf),
}

pub(super) fn groups(context: &Context, projects: &[Project]) -> Result<Vec<Group>> {
    let layout = &context.layout;
    let global = memory_sources(
        Scope::Global,
        Owner::Global,
        layout.global_memory(),
        layout.global_archive(),
        Vec::new(),
    );
    let mut groups = vec![Group { folder: layout.global_memory(), sources: global }, session_notes(context)?];
    let forgettings = context.store.forgetting_count()?;
    for project in projects {
        let is_let_in =
            !context.settings(project).is_ok_and(|settings| settings.excludes(project, &context.environment));
        let owner = Owner::Project(project.root.clone());
        let mut add = |folder: &Path, is_let_in: bool, sources: &dyn Fn() -> Vec<Source>| {
            if groups.iter().all(|group| group.folder != folder) {
                groups.push(Group {
                    folder: folder.to_owned(),
                    sources: if is_let_in { sources() } else { Vec::new() },
                });
            }
        };
        add(&project.memory, is_let_in, &|| {
            let mut others = files::markdown_in(&project.memory).unwrap_or_default();
            others.retain(|path| ![project.index(), project.archive()].contains(path));
            memory_sources(Scope::Project, owner.clone(), project.index(), project.archive(), others)
        });
        for folder in journals::folders(layout, project, &context.environment) {
            let owner = if folder.is_shared { Owner::Global } else { owner.clone() };
            // memsearch's files stay as they are when a session is forgotten, so they are read again.
            let salt = if folder.path.starts_with(layout.journals()) {
                String::new()
            } else {
                forgettings.to_string()
            };
            let source =
                |day: Day| Source::new(&[&day.path.clone()], &salt, owner.clone(), Content::Journal(day));
            add(&folder.path, is_let_in || folder.is_shared, &|| {
                folder.days().into_iter().filter_map(source).collect()
            });
        }
    }
    Ok(groups)
}

fn memory_sources(
    scope: Scope,
    owner: Owner,
    index: PathBuf,
    archive: PathBuf,
    others: Vec<PathBuf>,
) -> Vec<Source> {
    let paths: Vec<&Path> = [&index].into_iter().chain(&others).map(PathBuf::as_path).collect();
    let memory =
        Source::new(&paths, "", owner.clone(), Content::Memory(scope, index.clone(), others.clone()));
    let archive = Source::new(&[&archive.clone()], "", owner, Content::Archive(scope, index, archive));
    memory.into_iter().chain(archive).collect()
}

fn session_notes(context: &Context) -> Result<Group> {
    let (folder, mut sources) = (context.layout.all_session_notes(), Vec::new());
    for path in files::list(&folder)? {
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md"));
        let Some(Ok(session)) = name.map(str::parse::<SessionId>) else { continue };
        let owner = context.store.project_root(&session)?.map_or(Owner::Unknown, Owner::Project);
        let salt = owner.label().to_string_lossy().into_owned();
        sources.extend(Source::new(&[&path.clone()], &salt, owner, Content::Notes(session, path)));
    }
    Ok(Group { folder, sources })
}

impl Source {
    /// `None` when none of the files exists. `salt` is whatever else the items depend on.
    fn new(paths: &[&Path], salt: &str, owner: Owner, content: Content) -> Option<Self> {
        let stamp = |path: &&Path| {
            let file = path.metadata().ok()?;
            let is_unsettled =
                file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age < CLOCK_TICK));
            if is_unsettled {
                std::thread::sleep(CLOCK_TICK);
            }
            Some(format!("{} {}\n", path.display(), files::stamp(&file)))
        };
        let stamps =
            Some(paths.iter().filter_map(stamp).collect::<String>()).filter(|stamps| !stamps.is_empty())?;
        let name = text::fingerprint(paths.first()?.as_os_str().as_encoded_bytes());
        Some(Self { name, stamp: text::fingerprint(stamps + salt), owner, content })
    }

    /// A file that cannot be read has no items, and leaves a warning.
    pub fn items(&self, context: &Context, warnings: &mut Vec<String>) -> Result<Vec<Item>> {
        let owner = &self.owner;
        let items = match &self.content {
            Content::Memory(scope, index, others) => {
                markdown::memory(context, *scope, owner, index, others, warnings)
            }
            Content::Archive(scope, index, archive) => {
                markdown::archive(context, *scope, owner, index, archive)
            }
            Content::Journal(day) => markdown::journal(context, owner, day),
            Content::Notes(session, path) => markdown::notes(context, owner, session, path),
        };
        match items {
            Err(Error::Core(error)) => {
                warnings.push(error.to_string());
                Ok(Vec::new())
            }
            other => other,
        }
    }
}
