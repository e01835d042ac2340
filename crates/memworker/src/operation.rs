//! What a model may propose, the handles by which it names entries, and the reasons for a no.

use std::collections::HashSet;

use memcore::memory::{Category, Entry, Scope};
use memcore::{Project, redact, text};
use memstore::Context;
use memstore::edit::Change;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Result;
use crate::conversation::escape_tags;
use memstore::db::Counter;

const SHOWN_CHARS: usize = 1200;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(crate) enum Operation {
    Add {
        scope: Option<Scope>,
        kind: Option<Category>,
        #[serde(flatten)]
        claim: Claim,
    },
    Supersede {
        entry: String,
        #[serde(flatten)]
        claim: Claim,
    },
    Confirm {
        entry: String,
    },
    Merge {
        entries: Vec<String>,
        text: String,
    },
    Archive {
        entry: String,
        reason: Option<String>,
        evidence: Option<String>,
    },
}

#[derive(Deserialize)]
pub(crate) struct Claim {
    pub text: String,
    pub evidence: Option<String>,
    pub tags: Option<Vec<String>>,
    pub detail: Option<String>,
    pub why: Option<String>,
    /// A string, or a list of them.
    #[serde(default)]
    alternatives: Value,
}

impl Claim {
    pub fn alternatives(&self) -> String {
        let list =
            self.alternatives.as_array().map_or(std::slice::from_ref(&self.alternatives), Vec::as_slice);
        list.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")
    }
}

/// The texts are stored as counter names, and shown by `stats`.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("malformed")]
    Malformed,
    #[error("evidence not found")]
    NoEvidence,
    #[error("global entry not in the user's typed words")]
    NotUsersWords,
    #[error("global change from an unattended session")]
    Unattended,
    #[error("unknown entry")]
    UnknownEntry,
    #[error("entry changed meanwhile")]
    Changed,
    #[error("pinned entry")]
    Pinned,
    #[error("removed before, and no newer evidence")]
    Tombstone,
    #[error("an old session against a newer entry")]
    Outdated,
    #[error("too many removals")]
    TooManyRemovals,
    #[error("too many additions")]
    TooManyAdditions,
    #[error("too long")]
    TooLong,
    #[error("would lose a command, path, number or link")]
    Lossy,
    #[error("says what no entry said")]
    Invented,
    #[error("not borne out by its evidence")]
    Unfounded,
    #[error("a command, path, address or number that its source lacks")]
    UnknownName,
    #[error("global entry from a one-off request")]
    OneOff,
    #[error("a merge that leaves out one of its entries")]
    DropsPart,
    #[error("seen in too few sessions")]
    TooFewSessions,
}

/// Ends one operation: either it is refused and the rest go on, or the whole change fails.
pub(crate) enum Stop {
    Refused(Refusal),
    Failed(crate::Error),
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<crate::Error> for Stop {
    fn from(error: crate::Error) -> Self {
        Self::Failed(error)
    }
}

impl From<memstore::Error> for Stop {
    fn from(error: memstore::Error) -> Self {
        Self::Failed(error.into())
    }
}

pub(crate) fn require(condition: bool, refusal: Refusal) -> Result<(), Refusal> {
    condition.then_some(()).ok_or(refusal)
}

/// Each operation is decoded by itself, so that one bad one costs only itself.
pub(crate) fn apply_each<T: DeserializeOwned>(
    proposed: Vec<Value>,
    mut apply: impl FnMut(T) -> Result<(), Stop>,
) -> Result<Vec<Refusal>> {
    let mut refusals = Vec::new();
    for operation in proposed {
        match serde_json::from_value(operation).map_err(|_| Refusal::Malformed.into()).and_then(&mut apply) {
            Ok(()) => {}
            Err(Stop::Refused(refusal)) => refusals.push(refusal),
            Err(Stop::Failed(error)) => return Err(error),
        }
    }
    Ok(refusals)
}

pub(crate) fn count_refusals(context: &Context, project: &Project, refusals: &[Refusal]) -> Result<()> {
    let count = |refusal: &Refusal| {
        context.store.increment(Counter::Refusals(project, &refusal.to_string())).map(drop)
    };
    Ok(context.store.transaction(|| refusals.iter().try_for_each(count))?)
}

/// The entries that a model was shown.
#[derive(Default)]
pub(crate) struct Handles(Vec<(Scope, String)>);

impl Handles {
    /// Lists entries as `[e1] text` under their headings, within `max_chars`. `note` adds a line to each.
    pub fn list(
        &mut self,
        scope: Scope,
        entries: &[Entry],
        max_chars: usize,
        note: impl Fn(&Entry) -> String,
    ) -> String {
        let mut listing = String::new();
        let mut section = None;
        let mut chars = 0;
        let shown = |text: &str| escape_tags(&text::short_line(&redact(text), SHOWN_CHARS));
        for (at, entry) in entries.iter().enumerate() {
            let line = shown(&entry.text);
            chars += line.chars().count();
            if chars > max_chars {
                return listing
                    + &format!("({} more are not shown.)\n", text::count(entries.len() - at, "entry"));
            }
            if entry.section != section {
                section.clone_from(&entry.section);
                listing += &format!("## {}\n", shown(section.as_deref().unwrap_or_default()));
            }
            self.0.push((scope, entry.key.clone()));
            listing += &format!("[e{}] {line}\n{}", self.0.len(), note(entry));
        }
        listing
    }

    /// The entry as it stands now. It is refused if it has changed since the model saw it.
    pub fn resolve(&self, handle: &str, change: &mut Change) -> Result<(Scope, Entry), Stop> {
        let (scope, key) = numbered(handle, 'e', &self.0).ok_or(Refusal::UnknownEntry)?;
        Ok((*scope, change.document(*scope)?.find(key).ok_or(Refusal::Changed)?.clone()))
    }

    /// Distinct, unpinned entries of one file.
    pub fn resolve_removable(
        &self,
        handles: &[String],
        change: &mut Change,
    ) -> Result<(Scope, Vec<Entry>), Stop> {
        let mut found =
            handles.iter().map(|handle| self.resolve(handle, change)).collect::<Result<Vec<_>, _>>()?;
        let scope = found.first().ok_or(Refusal::Malformed)?.0;
        require(found.iter().all(|(other, _)| *other == scope), Refusal::Malformed)?;
        let mut keys = HashSet::new();
        found.retain(|(_, entry)| keys.insert(entry.key.clone()));
        // A pin on any copy of an entry protects them all.
        let has_pin =
            change.document(scope)?.entries().iter().any(|entry| entry.pinned && keys.contains(&entry.key));
        require(!has_pin, Refusal::Pinned)?;
        Ok((scope, found.into_iter().map(|(_, entry)| entry).collect()))
    }
}

/// The item that a handle such as `e3` names.
pub(crate) fn numbered<'a, T>(handle: &str, letter: char, items: &'a [T]) -> Option<&'a T> {
    let number: usize = handle.trim_matches(['[', ']', ' ']).strip_prefix(letter)?.parse().ok()?;
    items.get(number.checked_sub(1)?)
}

/// Such as `; refused 2 (pinned entry, too long)`, or nothing.
pub(crate) fn describe(refusals: &[Refusal]) -> String {
    let reasons: std::collections::BTreeSet<String> = refusals.iter().map(Refusal::to_string).collect();
    let reasons = Vec::from_iter(reasons).join(", ");
    if refusals.is_empty() { String::new() } else { format!("; refused {} ({reasons})", refusals.len()) }
}

pub(crate) fn safe_reason(reason: Option<String>) -> String {
    text::short_line(&redact(&reason.unwrap_or_default()), 200)
}
