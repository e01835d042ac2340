//! Reads and writes the lines of a rule file. There is one such file for each memory file, and people may edit it.
//!
//! A line has an entry's id, a trigger's options, and the entry's words as a comment:
//! `4be19c2 --before 'npm install' # Use pnpm.`

use std::ops::Range;
use std::path::PathBuf;

use memcore::memory::Scope;
use memcore::{Layout, Project, encode_path, redact, text};

use crate::holds::HoldLog;
use crate::trigger::{Trigger, TriggerError};

pub const HEADING: &str = "# Each line has the id of a memory entry, and a trigger as `claude-memory rules set` takes it.\n\
    # An edit here counts at once. Add --off to a line to keep it from acting.\n";
pub const PROMOTED: &str = "--promoted";
const ID_CHARS: usize = 7;
const WORDS_CHARS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Switch {
    On,
    Off,
    /// A model has proposed it, and only the user can switch it on.
    Suggested,
}

/// A trigger as a rule file has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub trigger: Trigger,
    pub switch: Switch,
    /// Whether the learning model gave it, and not the user.
    pub is_learnt: bool,
    /// Whether its entry has moved to a file such as CLAUDE.md. Then the line's own words are the rule.
    pub is_promoted: bool,
}

pub struct Line<'a> {
    /// With its line ending.
    pub span: Range<usize>,
    pub number: usize,
    pub id: &'a str,
    pub setting: Result<Setting, LineError>,
    /// The entry's words when the line was written.
    pub words: &'a str,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LineError {
    #[error("it must start with an entry's id, as `claude-memory show` lists it.")]
    NoId,
    #[error(transparent)]
    Trigger(#[from] TriggerError),
}

/// Returns the name that a memory file's rules go by.
fn owner(layout: &Layout, project: &Project, scope: Scope) -> String {
    let usual = project.memory.strip_prefix(layout.projects()).ok().filter(|path| path.ends_with("memory"));
    match scope {
        Scope::Global => "global".into(),
        Scope::Project => {
            format!("project{}", encode_path(usual.and_then(|path| path.parent()).unwrap_or(&project.memory)))
        }
    }
}

pub fn path(layout: &Layout, project: &Project, scope: Scope) -> PathBuf {
    layout.rules().join(owner(layout, project, scope) + ".txt")
}

pub fn log(layout: &Layout, project: &Project, scope: Scope, trigger: &Trigger) -> HoldLog {
    HoldLog::open(layout, &owner(layout, project, scope), trigger)
}

/// Lists the lines that are neither blank nor comments.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut end = 0;
    (1..).zip(text.split_inclusive('\n')).filter_map(move |(number, line)| {
        end += line.len();
        let (span, line) = (end - line.len()..end, line.trim());
        if line.is_empty() || line.starts_with('#') {
            return None;
        }
        let (id, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let is_id = id.len() == ID_CHARS && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        // A `#` inside quotes leaves them open, and then the comment starts later.
        let mut ends = rest.match_indices(" #").map(|(at, _)| at).chain([rest.len()]);
        let options = ends.find_map(|end| Some((shlex::split(&rest[..end])?, end)));
        let words = options.as_ref().map_or("", |(_, end)| rest[*end..].trim_start_matches([' ', '#']));
        let setting = match options {
            _ if !is_id => Err(LineError::NoId),
            Some((options, _)) => Setting::parse(options).map_err(Into::into),
            None => Err(TriggerError::OpenQuote.into()),
        };
        Some(Line { span, number, id, setting, words })
    })
}

impl Setting {
    pub fn by_user(trigger: Trigger) -> Self {
        Self { trigger, switch: Switch::On, is_learnt: false, is_promoted: false }
    }

    fn parse(mut options: Vec<String>) -> Result<Self, TriggerError> {
        let (mut switch, mut is_learnt, mut is_promoted, mut is_value) = (Switch::On, false, false, false);
        options.retain(|word| {
            match word.as_str() {
                _ if std::mem::take(&mut is_value) => return true,
                "--off" => switch = Switch::Off,
                "--suggested" => switch = Switch::Suggested,
                "--learnt" => is_learnt = true,
                PROMOTED => is_promoted = true,
                option => {
                    is_value = option != "--block" && !option.contains('=');
                    return true;
                }
            }
            false
        });
        Ok(Self { trigger: Trigger::parse(options)?, switch, is_learnt, is_promoted })
    }

    /// Reads what `options` wrote, and checks it, since it may come from an export.
    pub fn from_options(options: &str) -> Result<Self, TriggerError> {
        let setting = Self::parse(shlex::split(options).ok_or(TriggerError::OpenQuote)?)?;
        Ok(Self { trigger: setting.trigger.checked()?, ..setting })
    }

    pub fn options(&self) -> String {
        let switch = ["", " --off", " --suggested"][self.switch as usize];
        let learnt = if self.is_learnt { " --learnt" } else { "" };
        let promoted = if self.is_promoted { format!(" {PROMOTED}") } else { String::new() };
        format!("{}{learnt}{switch}{promoted}", self.trigger)
    }

    /// Writes its line for an entry.
    pub fn line(&self, id: &str, entry: &str) -> String {
        format!("{id} {}  # {}\n", self.options(), text::short_line(&redact(entry), WORDS_CHARS))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_reads_back_as_it_was_written() {
        let trigger = "--before 'git tag' --unless-has ' # it' --unless-has --off".parse().unwrap();
        let setting = Setting { trigger, switch: Switch::Suggested, is_learnt: true, is_promoted: true };
        let text = HEADING.to_owned() + &setting.line("4be19c2", "Don't tag\n# 1");
        let [line] = &Vec::from_iter(lines(&text))[..] else { panic!("{text}") };
        assert_eq!((line.id, line.number, line.words), ("4be19c2", 3, "Don't tag # 1"));
        assert_eq!(line.setting, Ok(setting));
    }

    #[test]
    fn a_broken_line_costs_only_itself() {
        let text = "4be19c2 --before 'npm\r\n\r\n--before npm\r\n  4be19c2\t--off --before=\"npm i\"\r\n";
        let read: Vec<_> = lines(text).map(|line| line.setting.map(|setting| setting.options())).collect();
        let broken = [Err(TriggerError::OpenQuote.into()), Err(LineError::NoId)];
        assert_eq!(read[..2], broken);
        assert_eq!(read[2..], [Ok("--before 'npm i' --off".into())]);
    }
}
