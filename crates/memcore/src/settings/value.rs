//! Defines the plain types that settings have.

use serde::{Serialize, Serializer};
use toml::Value;

/// A type that a setting can have. It serializes to its value in a settings file.
pub(super) trait Setting: Serialize + Sized {
    const EXPECTED: &'static str;
    fn from_value(value: &Value) -> Option<Self>;
}

pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|integer| integer as f64))
}

impl Setting for bool {
    const EXPECTED: &'static str = "true or false";

    fn from_value(value: &Value) -> Option<Self> {
        value.as_bool()
    }
}

impl Setting for u32 {
    const EXPECTED: &'static str = "a whole number";

    fn from_value(value: &Value) -> Option<Self> {
        value.as_integer()?.try_into().ok()
    }
}

impl Setting for usize {
    const EXPECTED: &'static str = "a whole number";

    fn from_value(value: &Value) -> Option<Self> {
        value.as_integer()?.try_into().ok()
    }
}

impl Setting for f64 {
    const EXPECTED: &'static str = "a number";

    fn from_value(value: &Value) -> Option<Self> {
        number(value)
    }
}

/// A name that is passed to another program, where a leading dash would read as an option.
impl Setting for String {
    const EXPECTED: &'static str = "a name";

    fn from_value(value: &Value) -> Option<Self> {
        let name = value.as_str()?.trim();
        (!name.is_empty() && !name.starts_with('-')).then(|| name.into())
    }
}

/// Tells whether a path starts at the root, at a drive or at the home folder.
pub(super) fn is_full_path(path: &str) -> bool {
    std::path::Path::new(path.strip_prefix('~').unwrap_or(path)).has_root()
}

impl Setting for Vec<String> {
    const EXPECTED: &'static str = "a list of folders that start with / or ~/";

    fn from_value(value: &Value) -> Option<Self> {
        let is_full =
            |folder: &&str| (folder.starts_with('~') || is_full_path(folder)) && !folder.contains('*');
        let folder = |value: &Value| value.as_str().map(str::trim).filter(is_full).map(str::to_owned);
        value.as_array()?.iter().map(folder).collect()
    }
}

impl Setting for Vec<OtherAgent> {
    const EXPECTED: &'static str = "a list of agents (codex, gemini)";

    fn from_value(value: &Value) -> Option<Self> {
        value.as_array()?.iter().map(OtherAgent::from_value).collect()
    }
}

impl<T: Setting> Setting for Option<T> {
    const EXPECTED: &'static str = T::EXPECTED;

    fn from_value(value: &Value) -> Option<Self> {
        T::from_value(value).map(Some)
    }
}

/// A span of time up to now, in days.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window(pub u32);

const WINDOWS: [(&str, u32); 5] =
    [("last-day", 1), ("last-week", 7), ("last-2-weeks", 14), ("last-month", 30), ("last-3-months", 90)];

impl Setting for Window {
    const EXPECTED: &'static str = "last-day, last-week, last-2-weeks, last-month or last-3-months";

    fn from_value(value: &Value) -> Option<Self> {
        let name = canonical_choice(value)?;
        WINDOWS.iter().find(|(own, _)| *own == name).map(|(_, days)| Self(*days))
    }
}

impl Serialize for Window {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WINDOWS.iter().find(|(_, days)| *days == self.0).map(|(name, _)| name).serialize(serializer)
    }
}

/// Makes an enum whose value is one of a few names.
macro_rules! choice {
    ($name:ident, $expected:literal, $($variant:ident $text:literal),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        pub enum $name { $(#[serde(rename = $text)] $variant,)* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl Setting for $name {
            const EXPECTED: &'static str = $expected;

            fn from_value(value: &Value) -> Option<Self> {
                let name = canonical_choice(value)?;
                [$(Self::$variant,)*].into_iter().find(|own| own.name() == name)
            }
        }
    };
}

choice!(Provider, "client, anthropic or openai", Client "client", Anthropic "anthropic", OpenAi "openai");
choice!(Protocol, "auto, http or mcp", Auto "auto", Http "http", Mcp "mcp");
choice!(Transport, "http or mcp", Http "http", Mcp "mcp");
choice!(OtherAgent, "codex or gemini", Codex "codex", Gemini "gemini");
choice!(Preset, "active-development or research", Active "active-development", Research "research");
choice!(
    EmbeddingModel,
    "all-minilm-l6-v2 or paraphrase-multilingual-minilm-l12-v2",
    English "all-minilm-l6-v2",
    Multilingual "paraphrase-multilingual-minilm-l12-v2"
);

/// Reads a name in any case, taking a space or an underscore for a dash.
fn canonical_choice(value: &Value) -> Option<String> {
    // Hugging Face shows a model's name with its publisher.
    Some(
        value
            .as_str()?
            .trim()
            .trim_start_matches("sentence-transformers/")
            .to_lowercase()
            .replace([' ', '_'], "-"),
    )
}
