//! What every piece of work is handed: the folders, the environment, the database and the way out.

use std::cell::RefCell;
use std::fmt::Display;

use chrono::Datelike;
use memcore::files::Lock;
use memcore::{Environment, Layout, Project, Settings, Time, local_date};

use crate::Result;
use crate::remote::{Offline, Remote};
use crate::spend::Payer;
use crate::store::Store;

pub struct Context {
    pub layout: Layout,
    pub environment: Environment,
    pub(crate) store: Store,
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
        Ok(Self { layout, environment, store, remote: &Offline, payer: RefCell::default() })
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
        Ok(Lock::wait(&self.layout.lock(&format!("{activity:?}").to_lowercase()))?)
    }
}
