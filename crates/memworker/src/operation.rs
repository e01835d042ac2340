//! Applies the operations that a model has proposed, one by one, and counts those that are refused.

use memcore::{Project, redact, text};
use memstore::Context;
use memstore::db::Counter;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Result;
use crate::refusal::Refusal;

/// Says why an operation was not applied. After a refusal the rest go on, and a failure ends the whole change.
pub(crate) enum NotApplied {
    Refused(Refusal),
    Failed(crate::Error),
}

impl From<Refusal> for NotApplied {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<crate::Error> for NotApplied {
    fn from(error: crate::Error) -> Self {
        Self::Failed(error)
    }
}

impl From<memstore::Error> for NotApplied {
    fn from(error: memstore::Error) -> Self {
        Self::Failed(error.into())
    }
}

/// Applies the operations, and returns the refusals. Each is decoded by itself, so that one bad one costs only itself.
pub(crate) fn apply_each<T: DeserializeOwned>(
    proposed: Vec<Value>,
    mut apply: impl FnMut(T) -> Result<(), NotApplied>,
) -> Result<Vec<Refusal>> {
    let mut refusals = Vec::new();
    for operation in proposed {
        match serde_json::from_value(operation).map_err(|_| Refusal::Malformed.into()).and_then(&mut apply) {
            Ok(()) => {}
            Err(NotApplied::Refused(refusal)) => refusals.push(refusal),
            Err(NotApplied::Failed(error)) => return Err(error),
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

/// Returns a text such as `; refused 2 (pinned entry, too long)`, or nothing.
pub(crate) fn describe(refusals: &[Refusal]) -> String {
    let reasons: std::collections::BTreeSet<String> = refusals.iter().map(Refusal::to_string).collect();
    let reasons = Vec::from_iter(reasons).join(", ");
    if refusals.is_empty() { String::new() } else { format!("; refused {} ({reasons})", refusals.len()) }
}

pub(crate) fn safe_reason(reason: Option<String>) -> String {
    text::short_line(&redact(&reason.unwrap_or_default()), 200)
}
