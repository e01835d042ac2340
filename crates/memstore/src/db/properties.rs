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
    /// Returns the value for one project, or with none for all of them together. A value of another type
    /// counts as missing, so that it can be set again.
    pub fn property<T: DeserializeOwned>(
        &self,
        project: Option<&Project>,
        property: &Property<T>,
    ) -> Result<Option<T>> {
        let key = project.map(Project::key).unwrap_or_default();
        let sql = "SELECT value FROM properties WHERE project_key = ? AND name = ?";
        let value = self.one(sql, params![key, &*property.name], |row| json(row, "value"))?;
        Ok(value.and_then(|value| serde_json::from_value(value).ok()))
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

#[cfg(test)]
mod tests {
    use super::super::store::MIGRATIONS;
    use super::*;

    #[test]
    fn a_value_of_another_type_counts_as_missing_and_can_be_set_again() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::connect(&folder.path().join("state.db")).unwrap();
        store.migrate(MIGRATIONS.len()).unwrap();
        let (number, flag) = (Property::<i64>::new("told"), Property::<bool>::new("told"));
        assert!(store.set_property(None, &number, 7).unwrap());
        assert!(!store.set_property(None, &number, 7).unwrap());
        assert_eq!(store.property(None, &flag).unwrap(), None);
        assert!(store.set_property(None, &flag, true).unwrap());
        assert_eq!(store.property(None, &flag).unwrap(), Some(true));
    }
}
