//! Finds the records that give a session a name.

use memcore::transcript::Author;
use serde::Deserialize;

use super::record::{Record, decode};
use crate::turn_part::TurnPart;

/// Returns the name that a record gives, redacted.
pub(super) fn title_in(record: &Record) -> Option<TurnPart> {
    let (author, text, detail): (_, String, _) = match record.kind.as_ref() {
        "custom-title" => (Author::Typed, decode(record.custom_title)?, String::new()),
        "ai-title" => (Author::Machine, decode(record.ai_title)?, String::new()),
        // An older client writes these into whichever transcript is open, so most are about another session.
        "summary" => (Author::Machine, decode(record.summary)?, decode(record.leaf_uuid)?),
        "assistant" => (Author::Pasted, plan_in(record)?, String::new()),
        _ => return None,
    };
    Some(TurnPart { detail, ..TurnPart::title(author, &text)? })
}

fn plan_in(record: &Record) -> Option<String> {
    #[derive(Deserialize)]
    struct Input {
        plan: String,
    }

    let call = record.message.as_ref()?.content.0.iter().find(|block| block.name == "ExitPlanMode")?;
    decode(call.input).map(|Input { plan }| plan)
}
