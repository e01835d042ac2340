//! Finds a setting by its name, and parses and checks its value.

use toml::Value;

use super::connection::{GitUrl, Secret};
use super::schema::{Access, DESCRIPTIONS, KEYS, Key, Settings};
use super::value::{Setting, number};
use crate::redact;
use crate::text::shorten;

impl Key {
    /// Finds a setting in any case, taking a dash for an underscore. The error suggests the nearest name.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        let canonical = canonical_name(name);
        KEYS.iter().find(|key| key.name == canonical).ok_or_else(|| {
            let name = shorten(name, 60);
            match Self::nearest(&canonical) {
                Some(key) => format!("there is no setting {name}. Did you mean {}?", key.name),
                None => format!("there is no setting {name}. `claude-memory config list` shows them all."),
            }
        })
    }

    /// Finds the setting with the most similar name. For a key under the wrong table, the last part is enough.
    pub(super) fn nearest(name: &str) -> Option<&'static Self> {
        let name = shorten(&canonical_name(name), 60);
        let closest = |part: fn(&str) -> &str| {
            let rate = |key: &Key| strsim::normalized_damerau_levenshtein(part(&name), part(key.name));
            let similar = KEYS.iter().rev().filter(|key| rate(key) >= 0.7);
            similar.max_by(|one, other| rate(one).total_cmp(&rate(other)))
        };
        closest(|name| name).or_else(|| closest(|name| name.rsplit('.').next().unwrap_or(name)))
    }

    pub fn description(&self) -> &'static str {
        KEYS.iter().zip(DESCRIPTIONS).find(|(key, _)| key.name == self.name).map_or("", |(_, text)| text)
    }

    pub fn value_in(&self, settings: &Settings) -> Option<Value> {
        (self.get)(settings)
    }

    /// Returns a value as it may be printed: an API key is hidden, but the name of its variable is not.
    pub fn shown(&self, value: &Value) -> Value {
        let names_variable = value.as_str().is_some_and(|text| text.starts_with(Secret::VARIABLE_PREFIX));
        let redacted = |word: &Value| word.as_str().map_or(word.clone(), |word| redact(word).into());
        match value {
            _ if self.expected == Secret::EXPECTED && !names_variable => "[redacted]".into(),
            _ if self.expected == GitUrl::EXPECTED => redacted(value),
            Value::Array(words) => Value::Array(words.iter().map(redacted).collect()),
            _ => value.clone(),
        }
    }

    pub(crate) fn variable(&self) -> String {
        format!("MEMCORE_{}", self.name.replace('.', "_").to_uppercase())
    }

    pub(crate) fn is_guarded(&self) -> bool {
        matches!(self.access, Access::Guarded | Access::UserGuarded)
    }

    /// Reads a value as it is typed on a command line or in a variable, where text needs no quotes.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let text = text.trim();
        let switch = match text.to_lowercase().as_str() {
            "true" | "on" | "yes" | "1" => Some(true.into()),
            "false" | "off" | "no" | "0" => Some(false.into()),
            _ => None,
        };
        let list: Vec<&str> = text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
        let literals = [text.parse().ok(), text.parse::<f64>().ok().map(Value::from), switch];
        let readings: Vec<Value> = literals.into_iter().flatten().chain([text.into(), list.into()]).collect();
        // If none fits, the error is about the most likely one.
        self.checked(readings.iter().find(|value| self.checked(value).is_ok()).unwrap_or(&readings[0]))
    }

    /// Returns the value in its usual form, or says what is wrong with it.
    pub fn checked(&self, value: &Value) -> Result<Value, String> {
        let mut settings = Settings::default();
        self.apply(&mut settings, value)?;
        Ok(self.value_in(&settings).unwrap_or_else(|| value.clone()))
    }

    pub(super) fn apply(&self, settings: &mut Settings, value: &Value) -> Result<(), String> {
        let in_range = |((least, most), number)| (least..=most).contains(&number);
        let is_in_range = self.range.zip(number(value)).is_none_or(in_range);
        is_in_range.then(|| (self.set)(settings, value)).flatten().ok_or_else(|| {
            let shown = shorten(&redact(&self.shown(value).to_string()), 60);
            format!("{} is {shown}, but must be {}.", self.name, self.requirement())
        })
    }

    pub fn requirement(&self) -> String {
        self.range
            .map_or(self.expected.into(), |(least, most)| format!("{} from {least} to {most}", self.expected))
    }

    /// Tells whether a project's file may change the setting from `current` to `wanted`.
    pub fn project_may_set(&self, current: Option<&Value>, wanted: &Value) -> bool {
        match (self.access, wanted) {
            _ if current == Some(wanted) => true,
            (Access::Tuning | Access::Guarded, Value::Boolean(on)) => !on,
            (Access::Tuning, _) => true,
            (Access::Guarded, _) => number(wanted) <= current.and_then(number),
            (Access::UserGuarded | Access::User, _) => false,
        }
    }
}

pub(super) fn canonical_name(name: &str) -> String {
    name.trim().to_lowercase().replace('-', "_")
}
