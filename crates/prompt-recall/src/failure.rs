//! Says what helped the last time that the same command failed in the same way.

use memcore::text;
use memcore::transcript::{ToolCall, error_lines, error_signature, is_same_command};
use memindex::{Item, Kind, Reader, Result};

use crate::context::Context;
use crate::frame::Note;

const CANDIDATES: usize = 20;
const COMMAND_CHARS: usize = 100;

pub fn recall(
    call: &ToolCall,
    output: &str,
    open: impl FnOnce() -> Result<Option<Reader>>,
    context: &Context,
) -> Result<Option<Note>> {
    let signature = error_signature(&error_lines(output));
    let Some(signature) = signature.filter(|signature| !context.shown.ids.contains(signature)) else {
        return Ok(None);
    };
    let Some(reader) = open()? else { return Ok(None) };
    let failures = reader.fixed_failures(&signature, &context.filter(&[Kind::Command]), CANDIDATES)?;
    // A script that calls the hook may give only the error.
    let is_same = |item: &&Item| {
        call.tool == "Bash" && call.subject.is_empty() || is_same_command(&item.text, &call.subject)
    };
    let Some(item @ Item { fix: Some(fix), .. }) = failures.iter().find(is_same) else { return Ok(None) };
    let text = format!("`{}` failed this way. {fix}", text::short_line(&item.text, COMMAND_CHARS));
    let is_forgotten = context.is_forgotten(item, &text);
    Ok((!is_forgotten).then(|| Note { key: signature, ..Note::of(item, text, context.now) }))
}
