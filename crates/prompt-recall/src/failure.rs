//! Says what helped the last time that a command failed in the same way.

use memcore::text;
use memcore::transcript::{error_lines, error_signature};
use memindex::{Fix, Item, Kind, Reader, Result};

use crate::context::Context;
use crate::frame::Note;

const CANDIDATES: usize = 5;
const COMMAND_CHARS: usize = 100;

pub fn recall(
    output: &str,
    open: impl FnOnce() -> Result<Option<Reader>>,
    context: &Context,
) -> Result<Vec<Note>> {
    let signature = error_signature(&error_lines(output));
    let Some(signature) = signature.filter(|signature| !context.shown.ids.contains(signature)) else {
        return Ok(Vec::new());
    };
    let Some(reader) = open()? else { return Ok(Vec::new()) };
    let failures = reader.fixed_failures(&signature, &context.filter(&[Kind::Command]), CANDIDATES)?;
    let is_confirmed = |item: &&Item| item.fix.as_ref().is_some_and(|fix| fix.confirmed);
    let Some(item @ Item { fix: Some(Fix { steps, confirmed }), .. }) =
        failures.iter().find(is_confirmed).or(failures.first())
    else {
        return Ok(Vec::new());
    };
    let command = text::short_line(&item.text, COMMAND_CHARS);
    let steps = steps.join("; ");
    let text = if *confirmed {
        format!("`{command}` failed this way. Claude then {steps}; after that it worked.")
    } else {
        format!("`{command}` failed this way. Claude then {steps}, which gave no error.")
    };
    let is_forgotten = context.is_forgotten(item, &text);
    Ok(Vec::from_iter((!is_forgotten).then(|| Note { key: signature, ..Note::of(item, text, context.now) })))
}
