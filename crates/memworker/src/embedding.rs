//! Embeds what the search index holds, a batch at a time, when search by meaning is on.

use memcore::notice::Subject;
use memcore::{Diagnosis, Settings};
use memembed::{Embedder, Model, Threads};
use memindex::Pending;
use memstore::Context;
use memstore::caches::index;

use crate::Result;

pub const UNUSABLE_MODEL: Subject = Subject::general("embedding-model");
/// A few seconds of work, after which the vectors are stored.
const BATCH_ITEMS: usize = 256;
/// The worker looks for more urgent work after so many.
const STEP_ITEMS: usize = 8;

pub struct Embedding {
    threads: Threads,
    embedder: Option<Embedder>,
    /// The first text of the last batch. Should storing have no effect, it is not embedded again and again.
    last: Option<Pending>,
}

/// Counts the items that still had to be embedded before a batch, and the texts in that batch.
pub struct Batch {
    pub pending: usize,
    pub embedded: usize,
}

impl Embedding {
    pub fn new(threads: Threads) -> Self {
        Self { threads, embedder: None, last: None }
    }

    /// Embeds the next batch, or part of it if `should_stop`. Returns `None` if there is nothing to do, and the
    /// inner error if the model cannot be used.
    pub fn batch(
        &mut self,
        context: &Context,
        should_stop: impl FnMut() -> bool,
    ) -> Result<std::result::Result<Option<Batch>, Diagnosis>> {
        let semantic = Settings::read(&context.layout, None, &context.environment).semantic;
        if !semantic.enabled {
            return Ok(Ok(None));
        }
        let model = Model::embedder(semantic.model);
        let (texts, pending) = index::pending(context, model, BATCH_ITEMS)?;
        if texts.first().is_none_or(|first| self.last.replace(first.clone()).as_ref() == Some(first)) {
            return Ok(Ok(None));
        }
        let load = || Embedder::load(semantic.model, &context.layout.models(), self.threads);
        let embedder =
            match self.embedder.take().filter(|loaded| loaded.model() == model).map_or_else(load, Ok) {
                Ok(embedder) => self.embedder.insert(embedder),
                Err(unusable) => return Ok(Err(unusable)),
            };
        let step = if self.threads == Threads::Background { STEP_ITEMS } else { BATCH_ITEMS };
        Ok(Ok(Some(Batch { pending, embedded: index::embed(context, embedder, texts, step, should_stop)? })))
    }

    /// Does the worker's next step, and returns whether there may be another.
    pub(crate) fn step(&mut self, context: &Context, should_stop: impl FnMut() -> bool) -> Result<bool> {
        match self.batch(context, should_stop)? {
            Ok(batch) => Ok(batch.is_some()),
            Err(unusable) => {
                context.log(&unusable);
                let message = format!("memcore searches by words only, because {unusable}");
                Ok(UNUSABLE_MODEL.post(&context.layout, &message).map(|()| false)?)
            }
        }
    }
}
