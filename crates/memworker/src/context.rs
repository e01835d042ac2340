//! What every piece of work is handed: the folders, the environment, the database and the way out.

use std::cell::{OnceCell, RefCell};
use std::fmt::Display;

use chrono::Datelike;
use memcore::files::Lock;
use memcore::{Environment, Layout, Project, Settings, Time, local_date};

use crate::remote::{Offline, Remote};
use crate::spend::Payer;
use crate::store::Store;
use crate::{Error, Result};

pub struct Context {
    pub layout: Layout,
    pub environment: Environment,
    pub(crate) store: Store,
    /// See `search::overlay`.
    pub(crate) index_overlay: OnceCell<tempfile::TempDir>,
    pub(crate) remote: &'static dyn Remote,
    /// Set while a job or a command may call the model.
    pub(crate) payer: RefCell<Option<Payer>>,
}

/// One lock for each kind of work. A holder of one takes only those further down.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Activity {
    /// Learning and clean-up, which therefore never run beside each other.
    Jobs,
    /// Apart from `Jobs`, so that `/session-recharge` need not wait for a long learning call.
    Notes,
    /// One exchange with the team's service.
    Sharing,
    Intake,
    /// Held for a few milliseconds, and never during a model call.
    Edit,
    Index,
}

impl Context {
    pub fn open(layout: Layout, environment: Environment) -> Result<Self> {
        let store = Store::open(&layout, environment.now())?;
        Ok(Self::with_store(layout, environment, store))
    }

    /// As `open`, but in a read-only folder it serves what is stored, and takes in nothing new.
    pub fn open_to_read(layout: Layout, environment: Environment) -> Result<Self> {
        Self::open_or(layout, environment, Store::open_read_only)
    }

    /// As `open_to_read`, for work that writes to the database and then takes that back.
    pub fn open_for_dry_run(layout: Layout, environment: Environment) -> Result<Self> {
        Self::open_or(layout, environment, Store::private_copy)
    }

    fn open_or(
        layout: Layout,
        environment: Environment,
        if_read_only: fn(&Layout, Time) -> Result<Store>,
    ) -> Result<Self> {
        let store = match Store::open(&layout, environment.now()) {
            Err(Error::ReadOnly) => if_read_only(&layout, environment.now()),
            opened => opened,
        };
        Ok(Self::with_store(layout, environment, store?))
    }

    fn with_store(layout: Layout, environment: Environment, store: Store) -> Self {
        let context = Self {
            layout,
            environment,
            store,
            remote: &Offline,
            payer: RefCell::default(),
            index_overlay: OnceCell::new(),
        };
        // If it fails, the next process tries again.
        if !context.is_read_only()
            && let Err(error) = crate::namesakes::part(&context)
        {
            context.log(error);
        }
        context
    }

    pub fn is_read_only(&self) -> bool {
        self.store.is_read_only()
    }

    pub fn with_remote(self, remote: &'static dyn Remote) -> Self {
        Self { remote, ..self }
    }

    pub fn now(&self) -> Time {
        self.environment.now()
    }

    /// Today as a counter holds it, for what is done once a day.
    pub(crate) fn day_number(&self) -> i64 {
        local_date(self.now()).num_days_from_ce().into()
    }

    pub fn log(&self, message: impl Display) {
        memcore::log::write(&self.layout, self.now(), message);
    }

    pub fn settings(&self, project: &Project) -> Result<Settings> {
        Ok(Settings::load(&self.layout, Some(project), &self.environment)?)
    }

    pub(crate) fn global_settings(&self) -> Result<Settings> {
        Ok(Settings::load(&self.layout, None, &self.environment)?)
    }

    /// For what only reads, and so can do with defaults where a file is broken.
    pub fn readable_settings(&self, project: &Project) -> Settings {
        Settings::read(&self.layout, Some(project), &self.environment)
    }

    /// `false` while the settings cannot be read, so it is no guard for what stores or sends.
    pub(crate) fn is_known_excluded(&self, project: &Project) -> bool {
        self.settings(project).is_ok_and(|settings| settings.excludes(project, &self.environment))
    }

    pub(crate) fn lock(&self, activity: Activity) -> Result<Lock> {
        let path = self.layout.lock(&format!("{activity:?}").to_lowercase());
        Ok(if self.is_read_only() { Lock::wait_shared(&path) } else { Lock::wait(&path) }?)
    }
}
