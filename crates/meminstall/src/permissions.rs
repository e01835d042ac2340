//! The rules in the client's settings.json that let Claude read and add to global memory without asking.
//! A receipt names what we added, so that a rule the user wrote is never taken away.

use std::path::PathBuf;

use memcore::files::{self, TextFile};
use memcore::{Environment, Layout};
use serde::{Deserialize, Serialize};
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value, json};

use crate::{Error, Result};

#[derive(Default, Serialize, Deserialize)]
struct Receipt {
    rules: Vec<String>,
    made_file: bool,
    made_permissions: bool,
    made_allow: bool,
}

/// The user's settings.json, found valid.
pub struct ClientSettings {
    path: PathBuf,
    file: Option<TextFile>,
    values: Map<String, Value>,
}

impl ClientSettings {
    pub fn read(layout: &Layout) -> Result<Self> {
        let path = layout.client_settings();
        let file = TextFile::read(&path)?;
        let text = file.as_ref().map(|file| file.text.as_str()).filter(|text| !text.trim().is_empty());
        let invalid = |cause: &str| {
            Error::Refused(format!("{} is invalid ({cause}) and was left alone. Correct it.", path.display()))
        };
        // The parser's message for a wrong type would quote the value.
        let parsed =
            serde_json::from_str(text.unwrap_or("{}")).map_err(|error| invalid(&error.to_string()))?;
        let Value::Object(values) = parsed else { return Err(invalid("it is not an object")) };
        let is_sound = |permissions: &Value| {
            permissions.is_object() && permissions.get("allow").is_none_or(Value::is_array)
        };
        if !values.get("permissions").is_none_or(is_sound) {
            return Err(invalid("permissions.allow is not a list"));
        }
        Ok(Self { path, file, values })
    }

    pub fn disables_hooks(&self) -> bool {
        self.values.get("disableAllHooks") == Some(&Value::Bool(true))
    }

    pub fn missing_rules(&self, layout: &Layout, environment: &Environment) -> Vec<String> {
        let allowed = self.values.get("permissions").and_then(|permissions| permissions["allow"].as_array());
        let mut rules = rules(layout, environment);
        rules.retain(|rule| !allowed.is_some_and(|allowed| allowed.contains(&json!(rule))));
        rules
    }

    fn allowed(&mut self) -> Option<&mut Vec<Value>> {
        self.values.get_mut("permissions")?.get_mut("allow")?.as_array_mut()
    }

    fn bytes_as_read(&self) -> Option<Vec<u8>> {
        self.file.as_ref().map(|file| file.encode(&file.text))
    }

    /// With the indentation and line ends that the file had.
    fn to_bytes(&self) -> std::io::Result<Vec<u8>> {
        let file = self.file.clone().unwrap_or_default();
        let indents =
            file.text.lines().map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
        let indent = indents.into_iter().find(|indent| !indent.is_empty()).unwrap_or("  ");
        let mut json = Vec::new();
        self.values.serialize(&mut Serializer::with_formatter(
            &mut json,
            PrettyFormatter::with_indent(indent.as_bytes()),
        ))?;
        let text = String::from_utf8_lossy(&json) + if file.text.ends_with('}') { "" } else { "\n" };
        Ok(file.encode(&text.replace('\n', if file.text.contains("\r\n") { "\r\n" } else { "\n" })))
    }

    fn replace(&self, new: Option<&[u8]>) -> Result<()> {
        let replaced = files::replace_unless_changed(&self.path, self.bytes_as_read().as_deref(), new)?;
        if replaced { Ok(()) } else { Err(memcore::Error::Contended(self.path.clone()).into()) }
    }
}

pub fn grant(layout: &Layout, environment: &Environment) -> Result<()> {
    let mut settings = ClientSettings::read(layout)?;
    let missing = settings.missing_rules(layout, environment);
    if missing.is_empty() {
        return Ok(());
    }
    files::ensure_writable(&settings.path)?;
    let mut receipt = read_receipt(layout);
    receipt.rules.extend(missing.iter().cloned());
    receipt.made_file |= settings.file.is_none();
    receipt.made_permissions |= !settings.values.contains_key("permissions");
    receipt.made_allow |= settings.allowed().is_none();

    let mut allowed = settings.allowed().cloned().unwrap_or_default();
    allowed.extend(missing.into_iter().map(Value::from));
    settings.values.entry("permissions").or_insert(json!({}))["allow"] = allowed.into();

    if let Some(bytes) = settings.bytes_as_read() {
        files::replace_cache(&backup_path(layout), &bytes)?;
    }
    // The receipt first: after a crash it may name a rule that is not there, but it misses none.
    files::replace_cache(&receipt_path(layout), json!(receipt).to_string().as_bytes())?;
    settings.replace(Some(&settings.to_bytes()?))
}

/// Returns the rules that were taken out.
pub(super) fn revoke(layout: &Layout) -> Result<Vec<String>> {
    let mut settings = ClientSettings::read(layout)?;
    let mut receipt = read_receipt(layout);
    let mut left = settings.allowed().cloned().unwrap_or_default();
    receipt
        .rules
        .retain(|rule| left.iter().position(|allowed| allowed == rule).map(|at| left.remove(at)).is_some());
    if let Some(Value::Object(permissions)) = settings.values.get_mut("permissions")
        && !receipt.rules.is_empty()
    {
        if left.is_empty() && receipt.made_allow {
            permissions.shift_remove("allow");
        } else {
            permissions.insert("allow".into(), left.into());
        }
        if permissions.is_empty() && receipt.made_permissions {
            settings.values.shift_remove("permissions");
        }
        // If nothing else has changed since, the file gets its own layout back too.
        let backup = fs_err::read(backup_path(layout)).ok().filter(|backup| {
            serde_json::from_slice::<Map<_, _>>(backup).is_ok_and(|values| values == settings.values)
        });
        let bytes = backup.map_or_else(|| settings.to_bytes(), Ok)?;
        let is_needed = !(settings.values.is_empty() && receipt.made_file);
        settings.replace(is_needed.then_some(&bytes[..]))?;
    }
    files::remove_if_present(&receipt_path(layout))?;
    files::remove_if_present(&backup_path(layout))?;
    Ok(receipt.rules)
}

/// An `Edit` rule would do nothing: the client asks before any edit of a rules file. Our command's
/// additions are redacted, recorded and undoable.
fn rules(layout: &Layout, environment: &Environment) -> Vec<String> {
    let home = environment.path("HOME");
    // In a rule, one slash starts at the settings file's folder, and two at the root.
    let pattern = |path: PathBuf| match home.as_ref().and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) => format!("~/{}", rest.display()),
        None => format!("/{}", path.display()),
    };
    let patterns = [layout.global_memory(), layout.global_archive()].map(pattern);
    let reading = patterns.map(|path| format!("Read({path})"));
    reading.into_iter().chain(["Bash(claude-memory remember --global *)".into()]).collect()
}

fn read_receipt(layout: &Layout) -> Receipt {
    files::read_cache(&receipt_path(layout))
}

fn receipt_path(layout: &Layout) -> PathBuf {
    layout.data().join("setup.json")
}

fn backup_path(layout: &Layout) -> PathBuf {
    layout.data().join("settings.before-setup.json")
}
