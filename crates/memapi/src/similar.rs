//! Finds the entries that resemble a new one. They may also say the opposite, so only the user acts on this.

use std::slice::from_ref;

use memcore::memory::Scope;
use memembed::{Embedder, Threads};
use memindex::{Filter, Kind, Meaning, Reader};
use memstore::caches::index::{self, Coverage};
use memstore::db::Line;
use serde::Serialize;

use crate::meaning::catch_up;
use crate::{Memory, Result};

/// From here on, two entries are mostly about the same thing.
const MIN_COSINE: f32 = 0.6;
const MAX_SIMILAR: usize = 3;
/// As many entries as Claude Code loads. Embedding them takes about half a second, once.
const MAX_CAUGHT_UP: usize = 200;

#[derive(Debug, Serialize)]
pub struct SimilarEntry {
    pub id: String,
    pub scope: Scope,
    pub text: String,
}

impl Memory {
    /// Returns the entries that resemble this one, the closest first. An error says why none were looked for.
    pub(crate) fn similar_entries(
        &self,
        new: &Line,
    ) -> Result<Vec<SimilarEntry>, Box<dyn std::error::Error>> {
        let (context, project) = self.stored()?;
        let semantic = context.readable_settings(project).semantic;
        if !semantic.enabled {
            return Ok(Vec::new());
        }
        let embedder = Embedder::load(semantic.model, &self.layout.models(), Threads::All)?;
        let filter =
            Filter { project: Some(project.clone()), kinds: vec![Kind::Memory], ..Filter::default() };
        let find = |reader: &Reader| {
            let vectors = || reader.vectors(&embedder.model().id());
            let mut pending = vectors().pending(MAX_CAUGHT_UP)?;
            pending.retain(|text| text.kind == Kind::Memory);
            catch_up(context, &embedder, pending);
            reader.closest(
                &Meaning { vectors: vectors(), query: embedder.embed_one(&new.text) },
                &filter,
                MIN_COSINE,
            )
        };
        let (items, _) = index::read(context, Coverage::Projects(from_ref(project)), find)?;
        let entries = items.into_iter().filter(|item| item.id != new.id).filter_map(|item| {
            let is_in = |scope: &Scope| item.files.first() == Some(&scope.memory_file(&self.layout, project));
            Some(SimilarEntry { scope: Scope::ALL.into_iter().find(is_in)?, id: item.id, text: item.text })
        });
        Ok(entries.take(MAX_SIMILAR).collect())
    }
}
