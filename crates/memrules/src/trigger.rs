//! Defines a trigger, and reads and writes it as the options that a user types.

use std::fmt;

use memcore::{redact, text};
use serde::Serialize;

use crate::shell;

const MAX_VALUE_CHARS: usize = 200;

/// What Claude is about to do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Before {
    /// Run a command that starts with these words.
    #[serde(rename = "before")]
    Command(String),
    /// Write a file under this glob.
    #[serde(rename = "before_edit")]
    Edit(String),
    /// Call the tool of this name.
    #[serde(rename = "before_tool")]
    Tool(String),
    /// End a turn in which it edited a file under this glob.
    #[serde(rename = "before_finish")]
    Finish(String),
}

/// Says when a rule acts. Any one of the exceptions lets a call pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trigger {
    #[serde(flatten)]
    pub before: Before,
    pub unless_has: Vec<String>,
    pub unless_ran: Vec<String>,
    pub unless_edited: Vec<String>,
    /// Whether a repeated call is held too.
    pub block: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TriggerError {
    #[error("a trigger needs exactly one of --before, --before-edit, --before-tool and --before-finish.")]
    NotOne,
    #[error("{0} is not an option of a trigger. Put a value of several words in straight quotes.")]
    UnknownOption(String),
    #[error("{0} needs a value of one line, with at most {MAX_VALUE_CHARS} characters.")]
    BadValue(String),
    #[error(
        "{0} takes the first words of one command, such as 'npm install', with no variable, pipe or `&&`."
    )]
    NotACommand(String),
    #[error("{0} takes a glob from the repository's root, such as 'db/**'.")]
    NotAGlob(String),
    #[error("the value of {0} looks like a secret, and those are never stored. Leave that part out.")]
    Secret(String),
    #[error(
        "--unless-has cannot be used with --before-finish, which holds no call. Use --unless-ran or --unless-edited."
    )]
    NoCall,
    #[error("a quote is not closed. Close it.")]
    OpenQuote,
}

impl Trigger {
    pub fn new(before: Before) -> Self {
        let [unless_has, unless_ran, unless_edited] = Default::default();
        Self { before, unless_has, unless_ran, unless_edited, block: false }
    }

    /// Reads the options, which are already split into words.
    pub fn parse(words: impl IntoIterator<Item = String>) -> Result<Self, TriggerError> {
        let (mut befores, mut trigger) = (Vec::new(), Self::new(Before::Command(String::new())));
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let (option, attached) =
                word.split_once('=').map_or((&*word, None), |(one, rest)| (one, Some(rest)));
            let mut value = || {
                let value = attached.map(str::to_owned).or_else(|| words.next());
                value
                    .filter(|value| !value.trim().is_empty())
                    .ok_or_else(|| TriggerError::BadValue(option.into()))
            };
            match option {
                "--before" => befores.push(Before::Command(value()?)),
                "--before-edit" => befores.push(Before::Edit(value()?)),
                "--before-tool" => befores.push(Before::Tool(value()?)),
                "--before-finish" => befores.push(Before::Finish(value()?)),
                "--unless-has" => trigger.unless_has.push(value()?),
                "--unless-ran" => trigger.unless_ran.push(value()?),
                "--unless-edited" => trigger.unless_edited.push(value()?),
                "--block" if attached.is_none() => trigger.block = true,
                _ => return Err(TriggerError::UnknownOption(text::short_line(&redact(&word), 40))),
            }
        }
        let before = befores.pop().filter(|_| befores.is_empty()).ok_or(TriggerError::NotOne)?;
        Ok(Self { before, ..trigger })
    }

    /// Returns the trigger without stray spaces, or says why it could never work as it was meant.
    pub fn checked(&self) -> Result<Self, TriggerError> {
        if self.is_finish() && !self.unless_has.is_empty() {
            return Err(TriggerError::NoCall);
        }
        let mut words = Vec::new();
        for (option, value) in self.options() {
            words.extend([option.to_owned(), checked_value(option, value)?]);
        }
        Ok(Self { block: self.block, ..Self::parse(words)? })
    }

    pub fn is_finish(&self) -> bool {
        matches!(self.before, Before::Finish(_))
    }

    /// Tells whether it depends on what the session has done so far.
    pub(crate) fn looks_back(&self) -> bool {
        self.is_finish() || !self.unless_ran.is_empty() || !self.unless_edited.is_empty()
    }

    /// Lists each option that has a value.
    fn options(&self) -> Vec<(&'static str, &String)> {
        let mut options = vec![match &self.before {
            Before::Command(words) => ("--before", words),
            Before::Edit(glob) => ("--before-edit", glob),
            Before::Tool(name) => ("--before-tool", name),
            Before::Finish(glob) => ("--before-finish", glob),
        }];
        options.extend(self.unless_has.iter().map(|text| ("--unless-has", text)));
        options.extend(self.unless_ran.iter().map(|words| ("--unless-ran", words)));
        options.extend(self.unless_edited.iter().map(|glob| ("--unless-edited", glob)));
        options
    }
}

fn checked_value(option: &str, value: &str) -> Result<String, TriggerError> {
    // A space may be the point of a text, as in `-f `.
    let value = if option == "--unless-has" { value } else { value.trim() };
    let is_line = !value.contains(char::is_control) && memcore::visible(value) == value;
    let is_command = || match &shell::commands(value)[..] {
        [command] => shlex::split(value).as_ref() == Some(&command.words),
        _ => false,
    };
    let error = match option {
        _ if !is_line || value.trim().is_empty() || value.chars().count() > MAX_VALUE_CHARS => {
            TriggerError::BadValue
        }
        _ if redact(value) != value => TriggerError::Secret,
        "--before" | "--unless-ran" if !is_command() => TriggerError::NotACommand,
        "--before-edit" | "--before-finish" | "--unless-edited"
            if value.starts_with(['/', '~', '!'])
                || value.starts_with("..")
                || std::path::Path::new(value).has_root() =>
        {
            TriggerError::NotAGlob
        }
        "--before-edit" | "--before-finish" | "--unless-edited" => return Ok(with_slashes(value)),
        _ => return Ok(value.to_owned()),
    };
    Err(error(option.into()))
}

/// On Windows a backslash in a glob is taken for a separator, unless it escapes a bracket, as in `app/\[id\]`.
fn with_slashes(glob: &str) -> String {
    let is_separator =
        |at: usize, mark| std::path::is_separator(mark) && !glob[at + 1..].starts_with(['[', ']', '{', '}']);
    glob.char_indices().map(|(at, mark)| if is_separator(at, mark) { '/' } else { mark }).collect()
}

impl std::str::FromStr for Trigger {
    type Err = TriggerError;

    fn from_str(options: &str) -> Result<Self, TriggerError> {
        Self::parse(shlex::split(options).ok_or(TriggerError::OpenQuote)?)
    }
}

/// Writes the options as a shell would need them.
impl fmt::Display for Trigger {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let written = |(option, value): (&str, &String)| {
            format!("{option} {}", shlex::try_quote(value).unwrap_or_default())
        };
        let options: Vec<String> = self.options().into_iter().map(written).collect();
        write!(formatter, "{}{}", options.join(" "), if self.block { " --block" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(options: &str) -> Result<String, TriggerError> {
        Ok(options.parse::<Trigger>()?.checked()?.to_string())
    }

    #[test]
    fn options_are_written_back_in_one_form() {
        let typed = r#"--block --unless-has=--draft --before " gh pr create" --unless-ran 'make "a b"'"#;
        let written = r#"--before 'gh pr create' --unless-has --draft --unless-ran 'make "a b"' --block"#;
        assert_eq!(checked(typed).unwrap(), written);
        assert_eq!(checked(written).unwrap(), written);
    }

    #[test]
    fn a_glob_may_have_the_separator_of_the_system() {
        let typed = ["é", "*.rs"].join(std::path::MAIN_SEPARATOR_STR);
        assert_eq!(checked_value("--before-edit", &typed).unwrap(), "é/*.rs");
        assert_eq!(checked_value("--before-edit", r"app/\[id\]").unwrap(), r"app/\[id\]");
    }

    #[test]
    fn a_trigger_that_could_never_act_is_refused() {
        use TriggerError::*;
        for (options, error) in [
            ("--unless-has x", NotOne),
            ("--before a --before-edit b", NotOne),
            ("--before npm install", UnknownOption("install".into())),
            ("--before 'npm", OpenQuote),
            ("--before", BadValue("--before".into())),
            ("--before 'a\nb'", BadValue("--before".into())),
            ("--before 'cd web && npm i'", NotACommand("--before".into())),
            ("--before a --unless-ran 'CI=1 make'", NotACommand("--unless-ran".into())),
            ("--before-edit /etc/hosts", NotAGlob("--before-edit".into())),
            ("--before-finish '**' --unless-has x", NoCall),
            ("--before 'deploy --password=hunter2hunter2'", Secret("--before".into())),
        ] {
            assert_eq!(checked(options), Err(error), "{options}");
        }
    }
}
