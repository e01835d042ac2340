//! Reads Claude Code's own settings from the places, and in the order, that it does.

mod schema;
mod trust;

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use trust::{is_trusted, state};

use crate::files::{self, TextFile};
use crate::{Environment, Layout, client_process, git, platform};

/// Where a settings file comes from. The strongest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Managed,
    /// `--settings`.
    Flag,
    /// `.claude/settings.local.json`.
    Local,
    /// `.claude/settings.json`.
    Project,
    User,
}

pub struct SettingsFile {
    pub source: Source,
    /// `None` for JSON on the command line.
    pub path: Option<PathBuf>,
    text: String,
}

impl SettingsFile {
    fn read(source: Source, path: PathBuf) -> Option<Self> {
        Some(Self { source, text: TextFile::read(&path).ok()??.text, path: Some(path) })
    }

    /// Returns a setting, or `None` if it is missing or the client would ignore the whole file.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let mut settings = self.mentions(key).then(|| self.parse().ok())??;
        serde_json::from_value(settings.remove(key)?).ok()
    }

    /// Tells whether the text has the key anywhere. A hook need not parse a file that has none of ours.
    pub fn mentions(&self, key: &str) -> bool {
        self.text.contains(key)
    }

    /// Parses the file, or says why the client would ignore it. Managed settings are never ignored whole.
    pub fn parse(&self) -> Result<Map<String, Value>, String> {
        let settings: Value = serde_json::from_str(&self.text)
            .map_err(|error| format!("line {} is not valid JSON", error.line()))?;
        let fault = schema::first_fault(&settings).filter(|_| self.source != Source::Managed);
        match (settings, fault) {
            (Value::Object(settings), None) => Ok(settings),
            (_, Some(key)) => Err(format!("`{key}` has a value that it does not accept")),
            _ => Err("it is not a JSON object".into()),
        }
    }
}

/// Reads the settings of a session in `directory`, the strongest first. The caller decides whether it trusts
/// those of the project.
pub fn of_session(
    directory: &Path,
    root: &Path,
    layout: &Layout,
    environment: &Environment,
) -> Vec<SettingsFile> {
    let arguments = client_process::arguments(environment).unwrap_or_default();
    // A worker that one session woke also looks at other projects, which never had its flags.
    let flag = |name| {
        let value = last_value(&arguments, name)?;
        let start = client_process::directory(environment).unwrap_or_else(|| directory.to_owned());
        (git::repository_root(&start) == root).then_some((value, start))
    };
    let mut found = managed();
    found.extend(flag("--settings").and_then(|(value, start)| {
        if value.trim_start().starts_with('{') {
            Some(SettingsFile { source: Source::Flag, path: None, text: value.to_owned() })
        } else {
            SettingsFile::read(Source::Flag, start.join(value))
        }
    }));

    let chosen = flag("--setting-sources").map_or("user,project,local", |(names, _)| names);
    let mut places = vec![
        ("local", Source::Local, root.join(".claude/settings.local.json")),
        ("local", Source::Local, directory.join(".claude/settings.local.json")),
        ("project", Source::Project, directory.join(".claude/settings.json")),
        ("user", Source::User, layout.client_settings()),
    ];
    places.dedup();
    for (name, source, path) in places {
        // In the home folder, the project's file is the user's.
        let is_repeated = source == Source::Project && path == layout.client_settings();
        if !is_repeated && chosen.split(',').any(|chosen| chosen.trim() == name) {
            found.extend(SettingsFile::read(source, path));
        }
    }
    found
}

/// Returns `cleanupPeriodDays`, if the user or their organisation has set it.
pub fn cleanup_period_days(layout: &Layout) -> Option<u32> {
    // The wish to keep less holds even when another value makes the client ignore the file.
    let days = |file: SettingsFile| {
        serde_json::from_str::<Value>(&file.text).ok()?["cleanupPeriodDays"].as_u64()?.try_into().ok()
    };
    managed().into_iter().chain(SettingsFile::read(Source::User, layout.client_settings())).find_map(days)
}

/// Lists the managed settings that mention `key` but that may not apply: the client's copy of those on the
/// organisation's server, and a macOS device profile.
pub fn unread_policies(key: &str, layout: &Layout) -> Vec<PathBuf> {
    let mentions = |path: &PathBuf| {
        path.is_file()
            && std::fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, key.as_bytes()).is_some())
    };
    [layout.config().join("remote-settings.json")]
        .into_iter()
        .chain(platform::DEVICE_PROFILE.map(PathBuf::from))
        .filter(mentions)
        .collect()
}

/// Reads the managed settings, the strongest first. That is the drop-in file whose name sorts last.
fn managed() -> Vec<SettingsFile> {
    let folder = Path::new(platform::MANAGED_SETTINGS_FOLDER);
    let is_read = |path: &PathBuf| {
        files::has_extension(path, "json")
            && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
    };
    let drop_ins = files::list(&folder.join("managed-settings.d")).unwrap_or_default();
    let paths = drop_ins.into_iter().rev().filter(is_read).chain([folder.join("managed-settings.json")]);
    paths.filter_map(|path| SettingsFile::read(Source::Managed, path)).collect()
}

fn last_value<'a>(arguments: &'a [String], flag: &str) -> Option<&'a str> {
    let options = arguments.split(|argument| argument == "--").next()?;
    options.iter().enumerate().rev().find_map(|(at, option)| match option.strip_prefix(flag)? {
        "" => options.get(at + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_flag_before_two_dashes_counts() {
        let value = |line: &str| {
            let arguments: Vec<String> = line.split(' ').map(str::to_owned).collect();
            super::last_value(&arguments, "--settings").map(str::to_owned)
        };
        assert_eq!(value("--settings a -p --settings=b").as_deref(), Some("b"));
        assert_eq!(value("--settings a -- --settings b").as_deref(), Some("a"));
        assert_eq!(value("--settings-file a --settings"), None);
    }
}
