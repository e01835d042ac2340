//! Loads the models that a search needs. Whatever is wrong with them, the search goes on by words.

use memcore::Diagnosis;
use memcore::settings::Semantic;
use memembed::{Embedder, Model, Reranker, Threads};
use memindex::{Hit, Meaning, Pending, Query, Reader};
use memstore::Context;
use memstore::caches::index;

/// A search embeds so many new items itself, so that it finds what was just said. More are the worker's job.
const MAX_CAUGHT_UP: usize = 16;
pub(crate) const RERANKED_HITS: usize = 16;

#[derive(Default)]
pub(crate) struct Models {
    pub embedder: Option<Embedder>,
    pub reranker: Option<Reranker>,
    /// Says why a model that was wanted is not there.
    pub warning: Option<String>,
}

impl Models {
    pub fn load(context: &Context, semantic: &Semantic, rerank: bool) -> Self {
        let (mut models, folder) = (Self::default(), context.layout.models());
        if !semantic.enabled {
            let off = "only words were compared, and the hits are not reranked. `claude-memory setup --semantic` turns on search by meaning.";
            return Self { warning: rerank.then(|| off.into()), ..models };
        }
        let mut warn =
            |result: &str, cause: Diagnosis| models.warning = Some(format!("{result}, because {cause}"));
        let embedder = Embedder::load(semantic.model, &folder, Threads::One);
        let embedder = embedder.map_err(|cause| warn("only words were compared", cause)).ok();
        let reranker =
            Model::reranker(semantic.model).filter(|_| rerank && embedder.is_some()).and_then(|model| {
                Reranker::load(model, &folder, Threads::All)
                    .map_err(|cause| warn("the hits are not reranked", cause))
                    .ok()
            });
        Self { embedder, reranker, ..models }
    }

    /// Embeds the query, and before it the few items that are new.
    pub fn meaning<'a>(
        &self,
        context: &Context,
        reader: &'a Reader,
        query: &str,
    ) -> memindex::Result<Option<Meaning<'a>>> {
        let Some(embedder) = &self.embedder else { return Ok(None) };
        let mut vectors = reader.vectors(&embedder.model().id());
        if (1..=MAX_CAUGHT_UP).contains(&vectors.count_pending(MAX_CAUGHT_UP + 1))
            && catch_up(context, embedder, vectors.pending(MAX_CAUGHT_UP)?)
        {
            vectors = reader.vectors(&embedder.model().id());
        }
        Ok(Some(Meaning { vectors, query: embedder.embed_one(query) }))
    }

    pub fn rerank(&self, text: &str, query: &Query, hits: &mut [Hit]) {
        let Some(reranker) = self.reranker.as_ref().filter(|_| !query.is_literal()) else { return };
        let chunks = Vec::from_iter(hits.iter().take(RERANKED_HITS).map(|hit| hit.best_chunk(query)));
        memindex::rerank(hits, &reranker.score(text, chunks.iter().map(String::as_str)));
    }
}

/// Embeds and stores these texts. Returns whether it did.
pub(crate) fn catch_up(context: &Context, embedder: &Embedder, texts: Vec<Pending>) -> bool {
    !texts.is_empty()
        && !context.is_read_only()
        && index::embed(context, embedder, texts, usize::MAX, || false)
            .map_err(|error| context.log(error))
            .is_ok()
}
