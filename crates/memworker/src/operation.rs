//! Applies the operations that a model has proposed, one by one, and counts those that are refused.

use itertools::Itertools;
use memcore::{Project, redact, text};
use memstore::Context;
use memstore::db::Counter;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::refusal::Refusal;
use crate::{Error, Result};

/// Applies the operations, and returns the refusals. Each is decoded by itself, so that one bad one costs only
/// itself. Any other error ends the whole change.
pub(crate) fn apply_each<T: DeserializeOwned>(
    proposed: Vec<Value>,
    mut apply: impl FnMut(T) -> Result<()>,
) -> Result<Vec<Refusal>> {
    let mut refusals = Vec::new();
    for operation in proposed {
        match serde_json::from_value(operation).map_err(|_| Refusal::Malformed.into()).and_then(&mut apply) {
            Err(Error::Operation(refusal)) => refusals.push(refusal),
            other => other?,
        }
    }
    Ok(refusals)
}

/// Counts the refusals for `stats`. Returns a text such as `; refused 2 (pinned entry, too long)`, or nothing.
pub(crate) fn count_refusals(context: &Context, project: &Project, refusals: &[Refusal]) -> Result<String> {
    let reasons = refusals.iter().map(Refusal::to_string).sorted().collect_vec();
    let count = |reason: &String| context.store.increment(Counter::Refusals(project, reason)).map(drop);
    context.store.transaction(|| reasons.iter().try_for_each(count))?;
    let listed = reasons.iter().dedup().join(", ");
    Ok(if reasons.is_empty() { listed } else { format!("; refused {} ({listed})", reasons.len()) })
}

pub(crate) fn safe_reason(reason: Option<String>) -> String {
    text::short_line(&redact(&reason.unwrap_or_default()), 200)
}
