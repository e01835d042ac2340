//! Loads the models that a search needs. Whatever is wrong with them, the search goes on by words.

use memcore::settings::Semantic;
use memembed::{Embedder, Model, Reranker, Threads};
use memindex::{Hit, Meaning, Pending, Query, Reader};
use memstore::Context;
use memstore::caches::index;

/// A search embeds so many new items itself, so that it finds what was just said. More are the worker's job.
const MAX_CAUGHT_UP: usize = 16;
const TURNED_OFF: &str = "this search used words only, and the hits are not reranked. `claude-memory setup --semantic` turns on search by meaning.";
const OTHER_SCRIPT: &str = "this search used words only, because the model is for English. For other languages, set semantic.model to paraphrase-multilingual-minilm-l12-v2 and run `claude-memory setup --semantic`.";
const NO_RERANKER: &str = "the hits are not reranked, because the multilingual model has no reranker.";
pub(crate) const RERANKED_HITS: usize = 16;

#[derive(Default)]
pub(crate) struct Models {
    embedder: Option<Embedder>,
    pub reranker: Option<Reranker>,
    /// Says why a model that was wanted is not there.
    pub warning: Option<String>,
}

impl Models {
    pub fn load(context: &Context, semantic: &Semantic, query: &str, rerank: bool) -> Self {
        let (folder, without) = (context.layout.models(), |warning| Self { warning, ..Self::default() });
        if !semantic.enabled {
            return without(rerank.then(|| TURNED_OFF.into()));
        }
        if !Model::embedder(semantic.model).can_read(query) {
            return without(query.contains(char::is_alphabetic).then(|| OTHER_SCRIPT.into()));
        }
        let embedder = match Embedder::load(semantic.model, &folder, Threads::One) {
            Ok(embedder) => Some(embedder),
            Err(cause) => return without(Some(format!("this search used words only, because {cause}"))),
        };
        let load_reranker = || {
            let model = Model::reranker(semantic.model).ok_or(NO_RERANKER)?;
            Reranker::load(model, &folder, Threads::All)
                .map_err(|cause| format!("the hits are not reranked, because {cause}"))
        };
        match rerank.then(load_reranker).transpose() {
            Ok(reranker) => Self { embedder, reranker, warning: None },
            Err(warning) => Self { embedder, ..without(Some(warning)) },
        }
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
