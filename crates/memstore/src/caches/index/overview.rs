//! Sums up a session as one item, by which recall finds a session that is close to a new request.

use memcore::transcript::{Author, Kind as TurnKind, paste};
use memcore::{SessionId, text};
use memindex::{Item, Kind};

use crate::sessions::{self, Activity};
use crate::{Context, Result};

const MAX_FILES: usize = 4;
/// What the user asked for first says what a session is about. Later requests stray.
const MAX_REQUESTS: usize = 5;
const REQUEST_CHARS: usize = 600;

/// The item's text is the line that Claude is shown. Its detail is only searched.
pub(super) fn item(context: &Context, id: &SessionId) -> Result<Option<Item>> {
    let Some(session) = context.store.session(id)? else { return Ok(None) };
    let Some((title, activity)) = sessions::title(context, id)?.zip(Activity::of(context, &session)?) else {
        return Ok(None);
    };
    let mut requests = Vec::new();
    context.store.visit_turns(id, |turn| {
        if turn.kind == TurnKind::Prompt && turn.author != Author::Machine {
            requests.push(text::shorten(&paste::map_pasted(&turn.text, str::to_owned), REQUEST_CHARS));
        }
        requests.len() < MAX_REQUESTS
    })?;
    let files = Vec::from_iter(activity.files.iter().take(MAX_FILES).map(|file| file.to_string_lossy()));
    let edits = match (files.join(", "), activity.files.len() - files.len()) {
        (files, _) if files.is_empty() => String::new(),
        (files, 0) => format!(" It edited {files}."),
        (files, more) => format!(" It edited {files} and {more} more."),
    };
    Ok(Some(Item {
        id: id.short().to_owned(),
        kind: Kind::Overview,
        time: activity.ended,
        text: text::one_line(&format!("\"{title}\".{edits}")),
        detail: requests.join("\n"),
        session: Some(id.clone()),
        ..Item::default()
    }))
}
