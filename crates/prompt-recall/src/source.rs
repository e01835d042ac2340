//! Checks a hit against the files, since the index may be older than they are.

use memcore::files::TextFile;
use memcore::memory::{Scope, topic};
use memcore::{Sketch, redact_markdown};
use memindex::{Item, Kind};

use crate::context::{Context, current_place};

/// Returns the part of the item that Claude does not have yet, or `None` for a deleted entry.
pub fn unseen_text(item: &Item, context: &Context) -> Option<String> {
    let Some(scope) = scope_of_entry(item, context) else { return Some(item.whole_text()) };
    let is_known = context.is_loaded(item, scope)? && !context.is_newer_than_context(item);
    let detail = topic::current(&item.detail);
    Some(if is_known { detail.to_owned() } else { format!("{}\n\n{detail}", item.text) })
}

/// Tells whether the item's files still say this, and no entry that said the same has been taken out since.
pub fn is_still_current(item: &Item, excerpt: &str, context: &Context) -> bool {
    let words = Sketch::of(excerpt);
    let in_files = || {
        let mut texts = Vec::from_iter(current_place(item).map(|_| item.text.clone()));
        let unread = &item.files[texts.len()..];
        texts.extend(
            unread.iter().map(|path| redact_markdown(&TextFile::read_text(path).unwrap_or_default())),
        );
        words.share_in(&Sketch::of(&texts.join("\n"))) >= 1.0
    };
    (item.files.is_empty() || in_files())
        && (scope_of_entry(item, context).is_some() || !context.is_forgotten(item, excerpt))
}

/// Returns `None` if the item is no entry of this project's memory or of the global one.
fn scope_of_entry(item: &Item, context: &Context) -> Option<Scope> {
    let is_index = |scope: &Scope| {
        item.files.first() == Some(&scope.memory_file(&context.hook.layout, &context.hook.project))
    };
    Scope::ALL.into_iter().find(is_index).filter(|_| item.kind == Kind::Memory)
}
