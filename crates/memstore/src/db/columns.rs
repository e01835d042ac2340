//! How our own types are written to a column and read back.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Row, ToSql};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::error::NewerValue;

pub(super) fn newer_value() -> FromSqlError {
    FromSqlError::other(NewerValue)
}

fn unreadable(error: serde_json::Error, is_well_formed: bool) -> FromSqlError {
    if is_well_formed { newer_value() } else { FromSqlError::other(error) }
}

/// A column that holds a value as JSON.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let json = serde_json::to_string(&self.0);
        json.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.into_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let text = value.as_str()?;
        let is_json = || serde_json::from_str::<IgnoredAny>(text).is_ok();
        serde_json::from_str(text).map(Self).map_err(|error| unreadable(error, is_json()))
    }
}

pub(super) fn json<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    row.get(column).map(|Json(value)| value)
}

/// Reads a text column as a type that serde makes from a string, such as an id or an enum.
pub(super) fn named<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    let name = serde_json::Value::String(row.get(column)?);
    T::deserialize(&name).map_err(|error| {
        let is_word = name.as_str().is_some_and(|name| {
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        });
        let is_variant = is_word && error.to_string().starts_with("unknown variant");
        unreadable(error, is_variant).into()
    })
}

pub(super) fn name_of(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}
