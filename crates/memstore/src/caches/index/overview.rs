//! Makes the items that stand for a whole session: an overview, by which recall finds related work, and its name.

use memcore::transcript::{Author, Kind as TurnKind, paste};
use memcore::{SessionId, text};
use memindex::{Item, Kind, TITLE_ORIGIN};

use crate::sessions::{self, Activity};
use crate::{Context, Result};

const MAX_FILES: usize = 4;
/// What the user asked for first says what a session is about. Later requests stray.
const MAX_REQUESTS: usize = 5;
const REQUEST_CHARS: usize = 600;

/// The overview's text is the line that Claude is shown. Its detail is only searched.
pub(super) fn items(context: &Context, id: &SessionId) -> Result<Vec<Item>> {
    let Some(session) = context.store.session(id)? else { return Ok(Vec::new()) };
    let Some((title, activity)) = sessions::title(context, id)?.zip(Activity::of(context, &session)?) else {
        return Ok(Vec::new());
    };
    let mut requests = Vec::new();
    context.store.visit_turns(id, |turn| {
        if turn.kind == TurnKind::Prompt && turn.author != Author::Machine {
            requests.push(text::shorten(&paste::map_pasted(&turn.text, str::to_owned), REQUEST_CHARS));
        }
        requests.len() < MAX_REQUESTS
    })?;
    let edits = sessions::first_files(&activity.files, MAX_FILES).map(|files| format!(" It edited {files}."));
    let session = Item {
        id: id.short().to_owned(),
        time: activity.ended,
        session: Some(id.clone()),
        ..Item::default()
    };
    let text = format!("\"{title}\".{}", edits.unwrap_or_default());
    let mut items = vec![Item { kind: Kind::Overview, text, detail: requests.join("\n"), ..session.clone() }];
    // Any other title is part of a message, and is found there.
    if context.store.titles(id)?.iter().any(|title| title.author != Author::Pasted) {
        items.push(Item { kind: Kind::Session, text: title, origin: Some(TITLE_ORIGIN.into()), ..session });
    }
    Ok(items)
}
