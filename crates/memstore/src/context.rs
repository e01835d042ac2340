//! Holds what every piece of work needs: the folders, the environment and the database.

use std::cell::OnceCell;
use std::fmt::Display;

use chrono::NaiveDate;
use memcore::files::Lock;
use memcore::{Environment, Layout, Project, Settings, Time, local_date};

use crate::Result;
use crate::db::Store;

pub struct Context {
    pub layout: Layout,
    pub environment: Environment,
    pub store: Store,
    /// See `caches::index::overlay`.
    pub(crate) index_overlay: OnceCell<tempfile::TempDir>,
}

/// Names the lock for each kind of work. The holder of one may take only those further down.
#[derive(Clone, Copy, Debug)]
pub enum LockKind {
    /// Learning and clean-up, which therefore never run beside each other.
    Jobs,
    /// Session notes. They have a lock of their own, so that `/session-recharge` need not wait for a long learning call.
    Notes,
    /// One exchange with the team's service, or one sync through git.
    Sharing,
    Intake,
    /// Changing memory. It is held for a few milliseconds, and never during a model call.
    Edit,
    Index,
}

impl Context {
    pub fn is_read_only(&self) -> bool {
        self.store.is_read_only()
    }

    pub fn now(&self) -> Time {
        self.environment.now()
    }

    pub fn today(&self) -> NaiveDate {
        local_date(self.now())
    }

    pub fn log(&self, message: impl Display) {
        memcore::log::write(&self.layout, self.now(), message);
    }

    pub fn settings(&self, project: &Project) -> Result<Settings> {
        Ok(Settings::load(&self.layout, Some(project), &self.environment)?)
    }

    pub fn global_settings(&self) -> Result<Settings> {
        Ok(Settings::load(&self.layout, None, &self.environment)?)
    }

    /// Loads the settings with defaults where a file is broken, which is enough for what only reads.
    pub fn readable_settings(&self, project: &Project) -> Settings {
        Settings::read(&self.layout, Some(project), &self.environment)
    }

    /// Tells whether anything of the project may be stored or sent. Fails while its settings cannot be read.
    pub fn is_let_in(&self, project: &Project) -> Result<bool> {
        Ok(!self.settings(project)?.excludes(project, &self.environment))
    }

    /// Returns `false` while the settings cannot be read, so it is no guard for what stores or sends.
    pub fn is_known_excluded(&self, project: &Project) -> bool {
        self.is_let_in(project).is_ok_and(|is_let_in| !is_let_in)
    }

    pub fn lock(&self, kind: LockKind) -> Result<Lock> {
        let path = self.layout.lock(&format!("{kind:?}").to_lowercase());
        Ok(if self.is_read_only() { Lock::wait_shared(&path) } else { Lock::wait(&path) }?)
    }
}
