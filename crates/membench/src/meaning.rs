//! Turns on search by meaning for a history, and measures how fast the model embeds.

use std::time::Instant;

use anyhow::{Context, Result};
use memcore::Vector;
use memcore::settings::EmbeddingModel;
use memembed::{Embedder, Threads};
use memindex::{Pending, Reader};

use crate::home::Home;
use crate::measure::Samples;

const EMBEDDED_TEXTS: usize = 500;
const TEXTS_PER_BATCH: usize = 100_000;

/// Embeds the newest texts, and gives all others random vectors. Embedding a million turns takes an hour, and a
/// search does the same work whatever the vectors hold.
pub fn turn_on(home: &Home) -> Result<()> {
    Samples::default()
        .run(home.downloader(home.binaries.join("claude-memory")).args(["setup", "--semantic"]), "")?;
    let embedder = Embedder::load(EmbeddingModel::English, &home.data.join("models"), Threads::One)?;
    home.cli(&["search", "--exact", "--limit", "1", "the"])?;
    let reader = Reader::open(&home.data.join("index"))?.context("there is no index")?;
    let mut random = fastrand::Rng::with_seed(3);
    let mut chunks = 0;
    let mut add = |limit, embed: &mut dyn FnMut(&Pending) -> Vec<Vector>| {
        let vectors = reader.vectors(&embedder.model().id());
        let embedded =
            Vec::from_iter(vectors.pending(limit)?.into_iter().map(|text| (text.clone(), embed(&text))));
        let count: usize = embedded.iter().map(|(_, vectors)| vectors.len()).sum();
        chunks += count;
        vectors.add(&embedded).map(|()| count)
    };
    let started = Instant::now();
    let count = add(EMBEDDED_TEXTS, &mut |text| embedder.embed(text.chunks.iter().map(String::as_str)))?;
    let rate = count as f64 / started.elapsed().as_secs_f64();
    let mut random_vector = || Vector::new(&std::array::from_fn(|_| random.f32() - 0.5));
    while add(TEXTS_PER_BATCH, &mut |text| text.chunks.iter().map(|_| random_vector()).collect())? > 0 {}
    println!("\nWith search by meaning, on {chunks} chunks. One core embeds {rate:.0} of them a second.\n");
    Ok(())
}
