//! Opens the store, and first finishes what an older version left to do.

use std::cell::OnceCell;

use memcore::{Environment, Layout, Time};

use crate::db::Store;
use crate::{Context, Error, Result};

impl Context {
    pub fn open(layout: Layout, environment: Environment) -> Result<Self> {
        let store = Store::open(&layout, environment.now())?;
        Ok(Self::with_store(layout, environment, store))
    }

    /// Works like `open`, but in a read-only folder it serves what is stored, and takes in nothing new.
    pub fn open_to_read(layout: Layout, environment: Environment) -> Result<Self> {
        Self::open_or(layout, environment, Store::open_read_only)
    }

    /// Works like `open_to_read`, for work that writes to the database and then takes that back.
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
        let context = Self { layout, environment, store, index_overlay: OnceCell::new() };
        // If it fails, the next process tries again.
        if !context.is_read_only()
            && let Err(error) = crate::key_collisions::split_projects(&context)
        {
            context.log(error);
        }
        context
    }
}
