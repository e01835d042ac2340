//! Loads a model with its tokenizer, and runs texts through it in batches.

use std::num::NonZero;
use std::path::Path;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Model;
use crate::bert::{Bert, Buffers, WIDTH};
use crate::model_file::{Cause, ModelFile};
use crate::tokenizer::{Tokenizer, Tokens};

/// Short texts share a pass over the weights. A larger batch no longer fits the processor's cache.
const BATCH_TOKENS: usize = 128;
const MAX_THREADS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Threads {
    One,
    /// One thread, which gives way to all other work.
    Background,
    /// A thread for each core, for work that the user waits for.
    All,
}

pub(crate) struct Encoder {
    pub model: &'static Model,
    pub bert: Bert,
    pub tokenizer: Tokenizer,
    pool: ThreadPool,
}

impl Encoder {
    pub fn load(model: &'static Model, folder: &Path, threads: Threads) -> Result<Self, Cause> {
        let file = ModelFile::open(model, &model.path_in(folder))?;
        let tokenizer = Tokenizer::load(&file, model.max_tokens)?;
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
        let mut pool =
            ThreadPoolBuilder::new().num_threads(if threads == Threads::All { cores() } else { 1 });
        if threads == Threads::Background {
            pool = pool.start_handler(|_| memcore::platform::lower_thread_priority());
        }
        Ok(Self { model, bert: Bert::load(file, model.layers)?, tokenizer, pool: pool.build()? })
    }

    /// Returns what `read` makes of each text's states, which are a row for each token.
    pub fn run<T: Send>(&self, texts: &[Tokens], read: impl Fn(&[f32]) -> T + Sync) -> Vec<T> {
        let run = |buffers: &mut Buffers, batch: &[Tokens]| {
            let mut states = self.bert.run(batch, buffers);
            let own = batch.iter().filter_map(|text| states.split_off(..text.ids.len() * WIDTH));
            own.map(&read).collect::<Vec<T>>()
        };
        let batches = batches(texts);
        self.pool.install(|| {
            if batches.len() > 2 {
                self.bert.pack();
            }
            batches.into_par_iter().map_init(Buffers::default, run).flatten_iter().collect()
        })
    }
}

fn batches(mut texts: &[Tokens]) -> Vec<&[Tokens]> {
    let next = || {
        let mut tokens = 0;
        let fitting = texts.iter().take_while(|text| {
            tokens += text.ids.len();
            tokens <= BATCH_TOKENS
        });
        texts.split_off(..fitting.count().max(1))
    };
    std::iter::from_fn(next).collect()
}
