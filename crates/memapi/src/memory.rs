//! The handle that every operation is a method of. Its `read` and `write` catch up before an operation, and
//! `write` refreshes afterwards, so no operation does either by itself. Only erasing also updates the search
//! index, since the text is not gone until it has.

use std::cell::OnceCell;
use std::slice::from_ref;

use memcore::{Environment, Layout, Project};
use memindex::When;
use memstore::Context;
use memstore::caches::Changed;
use memstore::db::{Actor, Summary};
use memstore::edit::Change;
use memworker::{CaughtUp, Depth};

use crate::{Error, Result};

/// One project's memory, together with the global memory. The database is opened on first use.
pub struct Memory {
    pub layout: Layout,
    pub environment: Environment,
    pub project: Project,
    opened: OnceCell<(Context, Project)>,
}

/// What an operation works with, once it has caught up.
pub(crate) struct Opened<'a> {
    pub context: &'a Context,
    pub project: &'a Project,
    pub caught_up: CaughtUp,
}

/// Collects what a writing operation has changed, and in which project.
#[derive(Default)]
pub(crate) struct Changes(Vec<(Project, Changed)>);

impl Changes {
    pub fn add(&mut self, project: &Project, changed: impl Into<Changed>) {
        self.0.push((project.clone(), changed.into()));
    }
}

impl Memory {
    pub fn new(layout: Layout, environment: Environment, project: Project) -> Self {
        Self { layout, environment, project, opened: OnceCell::new() }
    }

    /// Opens the memory of the project that `directory` belongs to.
    pub fn of_directory(layout: Layout, environment: Environment, directory: &std::path::Path) -> Self {
        if !layout.keys().exists() && layout.database().exists() {
            // Opening it settles the keys of an earlier version's projects. Whoever needs it reports a failure.
            let _ = Context::open_to_read(layout.clone(), environment.clone());
        }
        let project = Project::resolve(directory, &layout, &environment);
        Self::new(layout, environment, project)
    }

    /// Returns the store as it is, for a check of its health. It may be read-only.
    pub fn context(&self) -> Result<&Context> {
        Ok(&self.stored()?.0)
    }

    /// Reads the value of the option `since` or `until`.
    pub(crate) fn when(&self, option: &'static str, text: Option<&str>) -> Result<Option<When>> {
        let invalid = |text| Error::InvalidTime { option, text: memcore::text::shorten(text, 60) };
        text.map(|text| When::parse(text, self.environment.now()).ok_or_else(|| invalid(text))).transpose()
    }

    /// Opens the store without catching up, for an operation that only reads what is stored.
    pub(crate) fn stored(&self) -> Result<&(Context, Project)> {
        self.open(Context::open_to_read)
    }

    /// Catches up for an operation that only reads. In a read-only folder it serves what is stored.
    pub(crate) fn read(&self, depth: Depth) -> Result<Opened<'_>> {
        let (context, project) = self.stored()?;
        Ok(Opened { context, project, caught_up: memworker::catch_up(context, from_ref(project), depth)? })
    }

    /// Catches up, runs an operation that writes, and refreshes what it has changed, even if it then failed.
    pub(crate) fn write<T>(
        &self,
        depth: Depth,
        act: impl FnOnce(Opened, &mut Changes) -> Result<T>,
    ) -> Result<T> {
        let (context, project) = self.open_to_write()?;
        let mut changes = Changes::default();
        let result = act(self.read(depth)?, &mut changes);
        if matches!(result, Err(Error::Failed(_))) {
            // It may have committed before it failed.
            changes.add(project, Changed::Commit(context.now()));
        } else if changes.0.is_empty() {
            // Even a change that was refused has recorded the outside edits that it met.
            changes.add(project, Changed::Entries);
        }
        let refresh =
            |(project, changed): &_| memworker::refresh(context, from_ref(project), *changed).map(drop);
        let refreshed = changes.0.iter().try_for_each(refresh);
        result.and_then(|value| Ok(refreshed.map(|()| value)?))
    }

    /// Makes one change in the user's name, and commits it.
    pub(crate) fn edit(&self, draft: impl FnOnce(&mut Change) -> Result<()>) -> Result<Summary> {
        self.write(Depth::Nothing, |Opened { context, project, .. }, changes| {
            let mut change = Change::begin(context, project, Actor::User)?;
            draft(&mut change)?;
            Ok(change.commit().inspect(|summary| changes.add(project, summary))?)
        })
    }

    /// Fails in a read-only folder.
    pub(crate) fn open_to_write(&self) -> Result<&(Context, Project)> {
        let opened = self.open(Context::open)?;
        if opened.0.is_read_only() { Err(memstore::Error::ReadOnly.into()) } else { Ok(opened) }
    }

    fn open(
        &self,
        open: fn(Layout, Environment) -> memstore::Result<Context>,
    ) -> Result<&(Context, Project)> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        let context = open(self.layout.clone(), self.environment.clone())?;
        // On the first run, this project takes its key before an import can give it to a namesake.
        Ok(self.opened.get_or_init(|| (context, self.project.clone().with_own_key(&self.layout))))
    }
}
