//! Changes one value in a settings file, and leaves its comments, order and encoding as they are.

use std::path::{Path, PathBuf};

use memagents::switch;
use memapi::Memory;
use memcore::settings::{Key, Value, project_file};
use memcore::{Environment, Layout, Settings, files};
use toml_edit::{DocumentMut, Item, TableLike, TomlError};

use crate::{Error, Result};

const ATTEMPTS: usize = 20;

/// Returns the path of the user's settings file, or of the project's if `local`.
pub fn path(memory: &Memory, local: bool) -> Result<PathBuf> {
    if !local {
        return Ok(memory.layout.settings());
    }
    let path = project_file(memory.project.checkout());
    memory.project.ensure_confined(&path)?;
    Ok(path)
}

/// Sets a key in that file, or removes it if `value` is `None`. Returns the file's path.
pub fn set(memory: &Memory, local: bool, key: &Key, value: Option<&Value>) -> Result<PathBuf> {
    let (path, own) = (path(memory, local)?, key.value_in(&own_settings(&memory.layout)));
    if local && value.is_some_and(|value| !key.project_may_set(own.as_ref(), value)) {
        let cause = "a project's file may only change ranking and sizes, lower a cap or turn something off";
        return Err(Error::new(cause, format!("Set {} without --local.", key.name)));
    }
    noting_agents(&memory.layout, || edit(&path, key.name, value))?;
    if key.name.starts_with("service.") && memory.layout.database().exists() {
        memory.follow_settings()?;
    }
    if key.name.starts_with("semantic.") {
        memapi::follow_semantic_change(&memory.layout)?;
    }
    Ok(path)
}

/// Runs an edit, and records which agents it has turned on or off. An earlier edit by hand is recorded first,
/// while the file still has its time.
pub(crate) fn noting_agents(layout: &Layout, edit: impl FnOnce() -> Result<bool>) -> Result<()> {
    let record = || switch::record_all(&own_settings(layout), Environment::default().now(), layout);
    record()?;
    edit()?;
    Ok(record()?)
}

/// Reads the user's own file alone, without a project's or the environment.
pub(crate) fn own_settings(layout: &Layout) -> Settings {
    Settings::read(layout, None, &Environment::default())
}

/// Writes or removes a value under any name, with no check. Returns whether the file changed.
pub fn edit(path: &Path, name: &str, value: Option<&Value>) -> Result<bool> {
    // The folder itself is locked, since a project's must get no lock file.
    let _lock = path.parent().map(memcore::platform::lock_folder);
    let fix = "Fix that first; nothing was changed.";
    let invalid = |cause| Error::new(format!("{}: {cause}", path.display()), fix);
    for _ in 0..ATTEMPTS {
        let file = memcore::memory::read_when_stable(path, None)?;
        let expected = file.as_ref().map(|file| file.encode(&file.text));
        let file = file.unwrap_or_default();
        let text = edited(&file.text, name, value).map_err(invalid)?;
        if text == file.text {
            return Ok(false);
        }
        if files::replace_unless_changed(path, expected.as_deref(), Some(&file.encode(&text)))? {
            return Ok(true);
        }
    }
    Err(memcore::Error::Contended(path.to_owned()).into())
}

fn edited(text: &str, name: &str, value: Option<&Value>) -> Result<String, String> {
    let mut document: DocumentMut = text.parse().map_err(|error: TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, error.message().trim())
    })?;
    // In a file of comments alone, they would end up below the new table.
    let mut heading = String::new();
    if document.is_empty() {
        heading.extend(text.lines().flat_map(|line| [line, "\n"]));
        document.set_trailing("");
    }

    let (tables, key) = name.rsplit_once('.').unwrap_or(("", name));
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for part in tables.split('.').filter(|part| !part.is_empty()) {
        let part = spelling_in(table, part);
        if value.is_none() && !table.contains_key(&part) {
            return Ok(text.to_owned());
        }
        let inner = table.entry(&part).or_insert(toml_edit::table());
        table = inner.as_table_like_mut().ok_or_else(|| format!("{part} is not a table"))?;
    }
    let key = spelling_in(table, key);
    let mut orphaned = String::new();
    let new = value.map(|value| value.to_string().parse::<toml_edit::Value>()).transpose();
    match (new.map_err(|error| error.to_string())?, table.get_mut(&key)) {
        (Some(mut new), Some(Item::Value(old))) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (Some(new), _) => drop(table.insert(&key, Item::Value(new))),
        (None, None) => return Ok(text.to_owned()),
        (None, Some(_)) => {
            orphaned.extend(table.key(&key).and_then(|key| key.leaf_decor().prefix()?.as_str()));
            table.remove(&key);
        }
    }

    let new = (heading + &document.to_string()).replace("\r\n", "\n");
    let new = keep_comments(&text.replace("\r\n", "\n"), new, &orphaned.replace("\r\n", "\n"));
    Ok(if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new })
}

/// Puts back the comments above a removed key, which may be about more than that key.
fn keep_comments(old: &str, mut new: String, comments: &str) -> String {
    let place = old.find(comments).filter(|&at| comments.contains('#') && new.get(..at) == old.get(..at));
    if let Some(at) = place {
        new.insert_str(at, comments.trim_end_matches([' ', '\t']));
    }
    new
}

/// Returns the key as the file spells it, which may be in another case.
fn spelling_in(table: &dyn TableLike, name: &str) -> String {
    let mut keys = table.iter().map(|(key, _)| key);
    keys.find(|key| key.replace('-', "_").eq_ignore_ascii_case(name)).unwrap_or(name).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_comments_keeps_them_above_the_new_table() {
        let set = |text| edited(text, "git.days", Some(&3.into())).unwrap();
        assert_eq!(set("# Mine."), "# Mine.\n[git]\ndays = 3\n");
        assert_eq!(set("# Mine.\r\n"), "# Mine.\r\n[git]\r\ndays = 3\r\n");
    }

    #[test]
    fn a_value_in_the_place_of_a_table_is_refused() {
        assert_eq!(edited("git = 1\n", "git.days", Some(&3.into())), Err("git is not a table".into()));
    }
}
