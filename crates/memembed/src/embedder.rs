//! Turns texts into vectors whose cosine says how close their meanings are.

use std::path::Path;

use memcore::Vector;
use memcore::settings::EmbeddingModel;

use crate::bert::{WIDTH, add};
use crate::encoder::Encoder;
use crate::{Model, Result, Threads};

pub struct Embedder(Encoder);

impl Embedder {
    pub fn load(choice: EmbeddingModel, folder: &Path, threads: Threads) -> Result<Self> {
        let model = Model::embedder(choice);
        Encoder::load(model, folder, threads).map(Self).map_err(|cause| model.unusable(cause))
    }

    pub fn model(&self) -> &'static Model {
        self.0.model
    }

    /// Returns a vector for each text, which is the direction of the mean of its tokens. A text that the model
    /// cannot read gets the zero vector, which is close to nothing.
    pub fn embed<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Vec<Vector> {
        let texts = Vec::from_iter(
            texts.into_iter().map(|text| Some(text).filter(|text| self.model().can_read(text))),
        );
        let tokens = Vec::from_iter(texts.iter().flatten().map(|text| self.0.tokenizer.single(text)));
        let mean = |states: &[f32]| {
            let mut sum = [0.0; WIDTH];
            states.chunks(WIDTH).for_each(|state| add(&mut sum, state));
            Vector::new(&sum)
        };
        let mut vectors = self.0.run(&tokens, mean).into_iter();
        texts
            .iter()
            .map(|text| text.and_then(|_| vectors.next()).unwrap_or_else(|| Vector::new(&[0.0; WIDTH])))
            .collect()
    }

    pub fn embed_one(&self, text: &str) -> Vector {
        self.embed([text]).swap_remove(0)
    }
}
