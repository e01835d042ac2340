//! A project's settings arrive with a repository, so they may only tune sizes and switch things off.

use std::path::Path;

use toml::{Table, Value};

use super::{Settings, parse};
use crate::{Error, Result};

pub(super) fn overlay(base: Settings, path: &Path, file: &str) -> Result<Settings> {
    let invalid = |cause: String| Error::Settings { path: path.to_owned(), cause };
    let checked = parse(path, file)?;
    let (mut merged, checked) = (table_of(&base).map_err(invalid)?, table_of(&checked).map_err(invalid)?);
    let named: Table = file.parse().map_err(|error: toml::de::Error| invalid(error.message().to_owned()))?;
    let mut ignored = base.ignored;
    for (section, keys) in &named {
        for key in keys.as_table().into_iter().flat_map(Table::keys) {
            let wanted = checked.get(section).and_then(|section| section.get(key));
            let current = merged.get_mut(section).and_then(|section| section.get_mut(key));
            let (Some(wanted), Some(current)) = (wanted, current) else { continue };
            if may_set(section, key, current, wanted) {
                *current = wanted.clone();
            } else if current != wanted {
                ignored.push(format!(
                    "{}: a project's file may not set {section}.{key} that way",
                    path.display()
                ));
            }
        }
    }
    let settings: Settings =
        merged.try_into().map_err(|error: toml::de::Error| invalid(error.to_string()))?;
    Ok(Settings { ignored, ..settings })
}

fn may_set(section: &str, key: &str, current: &Value, wanted: &Value) -> bool {
    match (section, key, current, wanted) {
        (_, _, _, Value::Boolean(on)) => !on,
        ("session_memory", "max_tokens", ..) | ("recall", ..) => true,
        ("gc", ..) => !key.starts_with("global") && (key.ends_with("_lines") || key.ends_with("_chars")),
        ("spend", _, Value::Float(current), Value::Float(wanted)) => wanted < current,
        ("spend", _, Value::Integer(current), Value::Integer(wanted)) => wanted < current,
        _ => false,
    }
}

fn table_of(settings: &Settings) -> Result<Table, String> {
    Table::try_from(settings).map_err(|error| error.to_string())
}
