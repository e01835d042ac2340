//! Reads a question and a passage together, and says how well the one answers the other.

use std::path::Path;

use crate::bert::WIDTH;
use crate::encoder::Encoder;
use crate::linear::{Linear, Quantised};
use crate::model_file::Cause;
use crate::{Model, Result, Threads};

pub struct Reranker {
    encoder: Encoder,
    pooler: Linear,
    classifier: Linear,
}

impl Reranker {
    pub fn load(model: &'static Model, folder: &Path, threads: Threads) -> Result<Self> {
        let load = || {
            let encoder = Encoder::load(model, folder, threads)?;
            let linear = |name| Linear::load(&encoder.bert.file, name);
            Ok::<_, Cause>(Self {
                pooler: linear("pooler.dense")?,
                classifier: linear("classifier")?,
                encoder,
            })
        };
        load().map_err(|cause| model.unusable(cause))
    }

    /// Returns a logit for each passage, from about -11 to 11. The higher it is, the likelier the passage answers the question.
    pub fn score<'a>(&self, question: &str, passages: impl IntoIterator<Item = &'a str>) -> Vec<f32> {
        let pairs = passages.into_iter().map(|passage| self.encoder.tokenizer.pair(question, passage));
        self.encoder.run(&Vec::from_iter(pairs), |states| {
            let (file, mut input, mut output) = (&self.encoder.bert.file, Quantised::default(), Vec::new());
            input.set(&states[..WIDTH], WIDTH);
            self.pooler.apply(file, &input, &mut output);
            output.iter_mut().for_each(|value| *value = value.tanh());
            input.set(&output, WIDTH);
            self.classifier.apply(file, &input, &mut output);
            output[0]
        })
    }
}
