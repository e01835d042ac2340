//! Describes the proposals that wait for review.

use memapi::{Memory, ProposalView, Result};
use serde_json::{Value, json};

use crate::{diff, markdown};

pub(super) fn list(memory: &Memory) -> Result<Value> {
    let review = memory.proposals()?;
    Ok(
        json!({"enabled": review.enabled, "proposals": Value::from_iter(review.proposals.iter().map(describe))}),
    )
}

fn describe(proposal: &ProposalView) -> Value {
    let old = Vec::from_iter(proposal.entries.iter().map(|entry| entry.text.as_str())).join("\n");
    let is_rewording = !old.is_empty() && !proposal.text.is_empty();
    let mut described = json!(proposal);
    described["markdown"] =
        json!(markdown::parse(if proposal.text.is_empty() { &old } else { &proposal.text }));
    described["detail_markdown"] = json!(markdown::parse(&proposal.detail));
    described["diff"] = json!(is_rewording.then(|| diff::words(&old, &proposal.text)));
    described
}
