//! Searches by meaning for a prompt that asks about the past, unless that takes too long.

use std::error::Error;
use std::sync::mpsc;
use std::time::Duration;

use memcore::Layout;
use memcore::settings::{EmbeddingModel, Semantic};
use memembed::{Embedder, Model, Reranker, Threads};
use memindex::{Filter, Hit, Meaning, Query, Reader};

use crate::context::Context;

/// The reranker takes about 15 ms for each.
const RERANKED_HITS: usize = 10;

/// The hits, with the index that they are from and the query that has learnt its weights there.
pub struct Found {
    pub reader: Reader,
    pub query: Query,
    pub hits: Vec<Hit>,
}

pub struct Request {
    pub prompt: String,
    pub query: Query,
    pub filter: Filter,
    pub limit: usize,
}

/// Returns `None` if search by meaning is off, fails or is late. A late thread ends with the process.
pub fn search(request: Request, context: &Context, settings: &Semantic) -> Option<Found> {
    if !settings.enabled
        || settings.recall_milliseconds == 0
        || !Model::embedder(settings.model).can_read(&request.prompt)
    {
        return None;
    }
    let ((sender, receiver), layout, model) = (mpsc::channel(), context.hook.layout.clone(), settings.model);
    let started = std::thread::Builder::new().spawn(move || drop(sender.send(find(request, &layout, model))));
    let late =
        || format!("it took over {} ms (semantic.recall_milliseconds)", settings.recall_milliseconds).into();
    let found = started.map_err(Into::into).and_then(|_| {
        receiver
            .recv_timeout(Duration::from_millis(settings.recall_milliseconds.into()))
            .unwrap_or_else(|_| Err(late()))
    });
    found.map_err(|cause| context.hook.log(format_args!("recall went by words alone: {cause}"))).ok()
}

fn find(
    Request { prompt, mut query, filter, limit }: Request,
    layout: &Layout,
    model: EmbeddingModel,
) -> Result<Found, Box<dyn Error + Send + Sync>> {
    let embedder = Embedder::load(model, &layout.models(), Threads::One)?;
    let reader = Reader::open(&layout.search_index())?.ok_or("there is no index")?;
    let meaning =
        Meaning { vectors: reader.vectors(&embedder.model().id()), query: embedder.embed_one(&prompt) };
    let mut hits = reader.search_with(&mut query, Some(&meaning), &filter, limit)?;
    drop(meaning);
    if let Some(model) = Model::reranker(model).filter(|_| !hits.is_empty()) {
        let reranker = Reranker::load(model, &layout.models(), Threads::All)?;
        let chunks = Vec::from_iter(hits.iter().take(RERANKED_HITS).map(|hit| hit.best_chunk(&query)));
        memindex::rerank(&mut hits, &reranker.score(&prompt, chunks.iter().map(String::as_str)));
    }
    Ok(Found { reader, query, hits })
}
