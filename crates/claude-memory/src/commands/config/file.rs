//! Changes one value in a settings file, and leaves its comments, order and encoding as they are.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use memcore::files;
use memcore::settings::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

const ATTEMPTS: usize = 20;

/// `None` removes the setting. Returns whether the file changed.
pub fn edit(path: &Path, name: &str, value: Option<&Value>) -> Result<bool> {
    // On the folder, since a project's must get no lock file.
    let _turn = path
        .parent()
        .and_then(|folder| std::fs::File::open(folder).ok())
        .filter(|folder| folder.lock().is_ok());
    for _ in 0..ATTEMPTS {
        let file = memcore::memory::read_settled(path, None)?;
        let expected = file.as_ref().map(|file| file.encode(&file.text));
        let file = file.unwrap_or_default();
        let text = edited(&file.text, name, value)
            .map_err(|cause| anyhow!("{}: {cause}. Mend that first; nothing was changed.", path.display()))?;
        if text == file.text {
            return Ok(false);
        }
        if files::replace_unless_changed(path, expected.as_deref(), Some(&file.encode(&text)))? {
            return Ok(true);
        }
    }
    bail!(memcore::Error::Contended(path.to_owned()))
}

fn edited(text: &str, name: &str, value: Option<&Value>) -> Result<String> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message().trim())
    })?;
    // In a file of comments alone, they would end up below the new table.
    let heading = if document.is_empty() {
        text.to_owned() + if text.is_empty() || text.ends_with('\n') { "" } else { "\n" }
    } else {
        String::new()
    };
    if document.is_empty() {
        document.set_trailing("");
    }

    let (tables, key) = name.rsplit_once('.').unwrap_or(("", name));
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for part in tables.split('.').filter(|part| !part.is_empty()) {
        let part = spelling_in(table, part);
        if value.is_none() && !table.contains_key(&part) {
            return Ok(text.to_owned());
        }
        table = table
            .entry(&part)
            .or_insert(Item::Table(Table::new()))
            .as_table_like_mut()
            .with_context(|| format!("{part} is not a table"))?;
    }
    let key = spelling_in(table, key);
    let mut orphaned = String::new();
    match (value.map(|value| value.to_string().parse::<toml_edit::Value>()).transpose()?, table.get_mut(&key))
    {
        (Some(mut new), Some(Item::Value(old))) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (Some(new), _) => drop(table.insert(&key, Item::Value(new))),
        (None, None) => return Ok(text.to_owned()),
        (None, Some(_)) => {
            orphaned = table
                .key(&key)
                .and_then(|key| key.leaf_decor().prefix()?.as_str())
                .unwrap_or_default()
                .to_owned();
            table.remove(&key);
        }
    }

    let new = (heading + &document.to_string()).replace("\r\n", "\n");
    let new = keep_comments(&text.replace("\r\n", "\n"), new, &orphaned.replace("\r\n", "\n"));
    Ok(if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new })
}

/// Puts back the comments above a removed key, which may be about more than that key.
fn keep_comments(old: &str, mut new: String, comments: &str) -> String {
    if let Some(at) =
        old.find(comments).filter(|&at| comments.contains('#') && new.get(..at) == old.get(..at))
    {
        new.insert_str(at, comments.trim_end_matches([' ', '\t']));
    }
    new
}

/// The key as the file spells it, which may be in another case.
fn spelling_in(table: &dyn TableLike, name: &str) -> String {
    let mut keys = table.iter().map(|(key, _)| key);
    keys.find(|key| key.replace('-', "_").eq_ignore_ascii_case(name)).unwrap_or(name).to_owned()
}
