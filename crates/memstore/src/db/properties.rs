//! Stores single values that memcore notes for itself, such as what the user has been told.

use std::borrow::Cow;
use std::fmt::Display;
use std::marker::PhantomData;

use memcore::Project;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use super::columns::{Json, json};
use crate::Result;

/// Names a stored value of type `T`. The name is part of the stored format.
pub struct Property<T> {
    name: Cow<'static, str>,
    value: PhantomData<T>,
}

impl<T> Property<T> {
    pub const fn new(name: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), value: PhantomData }
    }

    /// Names one of a family of values, such as one for each folder.
    pub fn named(name: impl Display) -> Self {
        Self { name: name.to_string().into(), value: PhantomData }
    }
}

impl Store {
    /// Returns the value for one project, or with none for all of them together.
    pub fn property<T: DeserializeOwned>(
        &self,
        project: Option<&Project>,
        property: &Property<T>,
    ) -> Result<Option<T>> {
        let key = project.map(Project::key).unwrap_or_default();
        let sql = "SELECT value FROM properties WHERE project_key = ? AND name = ?";
        self.one(sql, params![key, &*property.name], |row| json(row, "value"))
    }

    /// Stores the value, and returns whether it is a new one. One that is not takes no write lock.
    pub fn set_property<T: Serialize + DeserializeOwned + PartialEq>(
        &self,
        project: Option<&Project>,
        property: &Property<T>,
        value: T,
    ) -> Result<bool> {
        if self.property(project, property)?.as_ref() == Some(&value) {
            return Ok(false);
        }
        let key = project.map(Project::key).unwrap_or_default();
        let sql = "INSERT OR REPLACE INTO properties VALUES (?, ?, ?)";
        self.execute(sql, params![key, &*property.name, Json(value)])?;
        Ok(true)
    }
}
