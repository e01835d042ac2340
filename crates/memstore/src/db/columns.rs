//! Writes our own types to a column, and reads them back.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Row, ToSql};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::error::NewerValue;

pub(super) fn newer_value() -> FromSqlError {
    FromSqlError::other(NewerValue)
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
        serde_json::from_str(text)
            .map(Self)
            .map_err(|error| if is_json() { newer_value() } else { FromSqlError::other(error) })
    }
}

pub(super) fn json<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    row.get(column).map(|Json(value)| value)
}

/// Reads a text column as a type that serde makes from a string, such as an id or a path.
pub(super) fn named<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    serde_json::from_value(row.get::<_, String>(column)?.into())
        .map_err(|error| FromSqlError::other(error).into())
}

/// Reads a text column as an enum. A plain word that is none of its variants is from a newer memcore.
pub(super) fn variant<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    let is_word =
        || row.get(column).is_ok_and(|name: String| !name.is_empty() && name.bytes().all(is_letter));
    named(row, column).map_err(|error| if is_word() { newer_value().into() } else { error })
}

pub(super) fn name_of(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}
