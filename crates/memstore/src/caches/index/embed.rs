//! Embeds the items of the search index that have no vectors yet.

use memembed::{Embedder, Model};
use memindex::{Pending, Reader};

use super::overlay::index_folder;
use crate::{Context, LockKind, Result};

/// Returns the next texts to embed, at most `limit`, and the number of all items that have no vectors yet.
pub fn pending(context: &Context, model: &Model, limit: usize) -> Result<(Vec<Pending>, usize)> {
    let Some(reader) = Reader::open(&index_folder(context))? else { return Ok((Vec::new(), 0)) };
    let vectors = reader.vectors(&model.id());
    Ok((vectors.pending(limit)?, vectors.count_pending(usize::MAX)))
}

/// Embeds these texts, `step` of them at a time, until `should_stop`. Stores the vectors, and returns the number
/// of texts that they are of. It holds no lock while the model runs.
pub fn embed(
    context: &Context,
    embedder: &Embedder,
    mut pending: Vec<Pending>,
    step: usize,
    mut should_stop: impl FnMut() -> bool,
) -> Result<usize> {
    let mut embedded = Vec::new();
    while !pending.is_empty() && (embedded.is_empty() || !should_stop()) {
        let texts = Vec::from_iter(pending.drain(..step.min(pending.len())));
        let mut vectors =
            embedder.embed(texts.iter().flat_map(|text| &text.chunks).map(String::as_str)).into_iter();
        for text in texts {
            let own = vectors.by_ref().take(text.chunks.len()).collect();
            embedded.push((text, own));
        }
    }
    // Opened anew, since a text may have moved to another segment meanwhile, or have been purged.
    let _index = context.lock(LockKind::Index)?;
    if let Some(reader) = Reader::open(&index_folder(context))? {
        reader.vectors(&embedder.model().id()).add(&embedded)?;
    }
    Ok(embedded.len())
}
