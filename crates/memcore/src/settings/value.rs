//! The types that settings have.

use toml::Value;

pub(super) const PRESETS: [&str; 2] = ["active-development", "research"];

/// A type that a setting can have.
pub(super) trait Setting: Sized {
    const EXPECTED: &'static str;
    fn from_value(value: &Value) -> Option<Self>;
    /// Returns the value for a settings file, or `None` when the setting is not set.
    fn to_value(&self) -> Option<Value>;
}

pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|integer| integer as f64))
}

impl Setting for bool {
    const EXPECTED: &'static str = "true or false";

    fn from_value(value: &Value) -> Option<Self> {
        value.as_bool()
    }

    fn to_value(&self) -> Option<Value> {
        Some((*self).into())
    }
}

macro_rules! whole_numbers {
    ($($type:ty),*) => {$(
        impl Setting for $type {
            const EXPECTED: &'static str = "a whole number";

            fn from_value(value: &Value) -> Option<Self> {
                value.as_integer()?.try_into().ok()
            }

            fn to_value(&self) -> Option<Value> {
                i64::try_from(*self).ok().map(Value::from)
            }
        }
    )*};
}
whole_numbers!(u32, usize);

impl Setting for f64 {
    const EXPECTED: &'static str = "a number";

    fn from_value(value: &Value) -> Option<Self> {
        number(value)
    }

    fn to_value(&self) -> Option<Value> {
        Some((*self).into())
    }
}

/// A name that is passed to another program, where a leading dash would read as an option.
impl Setting for String {
    const EXPECTED: &'static str = "a name";

    fn from_value(value: &Value) -> Option<Self> {
        value
            .as_str()
            .map(str::trim)
            .filter(|name| !name.is_empty() && !name.starts_with('-'))
            .map(str::to_owned)
    }

    fn to_value(&self) -> Option<Value> {
        Some(self.as_str().into())
    }
}

impl Setting for Vec<String> {
    const EXPECTED: &'static str = "a list of folders that start with / or ~/";

    fn from_value(value: &Value) -> Option<Self> {
        let folder = |value: &Value| {
            Some(value.as_str()?.trim().to_owned())
                .filter(|folder| folder.starts_with(['/', '~']) && !folder.contains('*'))
        };
        value.as_array()?.iter().map(folder).collect()
    }

    fn to_value(&self) -> Option<Value> {
        Some(self.clone().into())
    }
}

impl<T: Setting> Setting for Option<T> {
    const EXPECTED: &'static str = T::EXPECTED;

    fn from_value(value: &Value) -> Option<Self> {
        T::from_value(value).map(Some)
    }

    fn to_value(&self) -> Option<Value> {
        self.as_ref()?.to_value()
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
        let name = value.as_str()?.trim().to_lowercase().replace([' ', '_'], "-");
        WINDOWS.iter().find(|(own, _)| *own == name).map(|(_, days)| Self(*days))
    }

    fn to_value(&self) -> Option<Value> {
        WINDOWS.iter().find(|(_, days)| *days == self.0).map(|(name, _)| (*name).into())
    }
}

/// One of `PRESETS`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preset(pub &'static str);

impl Setting for Preset {
    const EXPECTED: &'static str = "active-development or research";

    fn from_value(value: &Value) -> Option<Self> {
        let name = value.as_str()?.trim().to_lowercase().replace([' ', '_'], "-");
        PRESETS.into_iter().find(|own| *own == name).map(Self)
    }

    fn to_value(&self) -> Option<Value> {
        Some(self.0.into())
    }
}
