//! Converts a model as it is published into the file that `model_file` describes, which is a quarter of the size.

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use yada::builder::DoubleArrayBuilder;

use crate::model_file::{Cause, ID, TOKEN_SCORES, VOCABULARY, floats, scales_of};
use crate::{Model, Result};

#[derive(Deserialize)]
struct PublishedTokenizer {
    model: TokenizerModel,
}

#[derive(Deserialize)]
struct TokenizerModel {
    vocab: Vocabulary,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Vocabulary {
    WordPiece(HashMap<String, u32>),
    Unigram(Vec<(String, f32)>),
}

impl Model {
    /// Returns the bytes of the converted model, given those of its published weights and tokenizer.
    pub fn convert(&self, weights: &[u8], tokenizer: &[u8]) -> Result<Vec<u8>> {
        convert(self, weights, tokenizer).map_err(|cause| self.unusable(cause))
    }
}

fn convert(model: &Model, weights: &[u8], tokenizer: &[u8]) -> std::result::Result<Vec<u8>, Cause> {
    let (mut tokens, scores) = match serde_json::from_slice::<PublishedTokenizer>(tokenizer)?.model.vocab {
        Vocabulary::WordPiece(tokens) => (Vec::from_iter(tokens), Vec::new()),
        Vocabulary::Unigram(tokens) => {
            tokens.into_iter().zip(0..).map(|((token, score), number)| ((token, number), score)).unzip()
        }
    };
    tokens.sort_unstable();
    let bytes = |name: &str, bytes: Vec<u8>| (name.to_owned(), Dtype::U8, vec![bytes.len()], bytes);
    let score_bytes = scores.iter().copied().flat_map(f32::to_le_bytes).collect();
    let mut tensors = vec![
        bytes(ID, model.id().into_bytes()),
        bytes(VOCABULARY, DoubleArrayBuilder::build(&tokens)?),
        (TOKEN_SCORES.into(), Dtype::F32, vec![scores.len()], score_bytes),
    ];
    let published = SafeTensors::deserialize(weights)?;
    for (name, tensor) in published.iter().filter(|(_, tensor)| tensor.dtype() == Dtype::F32) {
        // A model with a head keeps its encoder under this prefix.
        let (name, shape) = (name.trim_start_matches("bert.").to_owned(), tensor.shape().to_vec());
        if let [rows, columns] = shape[..] {
            let (mut values, mut scales) = (Vec::with_capacity(rows * columns), Vec::new());
            for row in tensor.data().chunks(columns * size_of::<f32>()).map(floats) {
                let scale = row.iter().fold(f32::MIN_POSITIVE, |most, value| value.abs().max(most)) / 127.0;
                values.extend(row.iter().map(|value| ((value / scale).round() as i8).cast_unsigned()));
                scales.extend(scale.to_le_bytes());
            }
            tensors.extend([
                (scales_of(&name), Dtype::F32, vec![rows], scales),
                (name, Dtype::I8, shape, values),
            ]);
        } else {
            tensors.push((name, Dtype::F32, shape, tensor.data().to_vec()));
        }
    }
    let mut views = Vec::new();
    for (name, dtype, shape, data) in &tensors {
        views.push((name, TensorView::new(*dtype, shape.clone(), data)?));
    }
    let mut bytes = safetensors::serialize(views, None)?;
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}
