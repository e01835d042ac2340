//! Runs BERT's layers. The texts of a batch lie end to end in one matrix, so none needs padding.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix as MatrixView, NdTensorView};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use crate::linear::{Linear, Quantised};
use crate::model_file::{Cause, Matrix, ModelFile};
use crate::tokenizer::Tokens;

/// Every model in the catalogue has these dimensions.
pub(crate) const WIDTH: usize = 384;
const INTERMEDIATE_WIDTH: usize = 4 * WIDTH;
const HEAD_WIDTH: usize = 32;
const EPSILON: f32 = 1e-12;

pub(crate) struct Bert {
    pub file: ModelFile,
    words: Matrix,
    positions: Matrix,
    token_types: Matrix,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

/// What one thread works in. Fresh memory for each layer would cost about a tenth of the time.
#[derive(Default)]
pub(crate) struct Buffers {
    gemm: GemmExecutor<f32>,
    input: Quantised,
    states: Vec<f32>,
    outputs: [Vec<f32>; 3],
}

struct LayerNorm {
    weight: Vec<f32>,
    bias: Vec<f32>,
}

impl Bert {
    pub fn load(file: ModelFile, layers: usize) -> Result<Self, Cause> {
        let table = |name| file.matrix(&format!("embeddings.{name}_embeddings.weight"));
        Ok(Self {
            words: table("word")?,
            positions: table("position")?,
            token_types: table("token_type")?,
            norm: LayerNorm::load(&file, "embeddings")?,
            layers: (0..layers).map(|number| Layer::load(&file, number)).collect::<Result<_, _>>()?,
            file,
        })
    }

    pub fn pack(&self) {
        for Layer { query, key, value, attention_output, intermediate, output, .. } in &self.layers {
            [query, key, value, attention_output, intermediate, output]
                .iter()
                .for_each(|linear| linear.pack(&self.file));
        }
    }

    /// Returns a row of `WIDTH` numbers for each token of each text.
    pub fn run<'a>(&self, texts: &[Tokens], buffers: &'a mut Buffers) -> &'a [f32] {
        buffers.states.clear();
        for text in texts {
            for (position, &word) in text.ids.iter().enumerate() {
                let token_type = usize::from(position >= text.first_part);
                let mut state = [0.0; WIDTH];
                for (table, row) in [
                    (&self.words, word as usize),
                    (&self.positions, position),
                    (&self.token_types, token_type),
                ] {
                    let (values, scale) = (&self.file.values(table)[row * WIDTH..], table.scales[row]);
                    state.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f32::from(value) * scale);
                }
                buffers.states.extend(state);
            }
        }
        self.norm.apply(&mut buffers.states);
        self.layers.iter().for_each(|layer| layer.apply(&self.file, texts, buffers));
        &buffers.states
    }
}

impl Layer {
    fn load(file: &ModelFile, number: usize) -> Result<Self, Cause> {
        let name = |part| format!("encoder.layer.{number}.{part}");
        let linear = |part| Linear::load(file, &name(part));
        Ok(Self {
            query: linear("attention.self.query")?,
            key: linear("attention.self.key")?,
            value: linear("attention.self.value")?,
            attention_output: linear("attention.output.dense")?,
            attention_norm: LayerNorm::load(file, &name("attention.output"))?,
            intermediate: linear("intermediate.dense")?,
            output: linear("output.dense")?,
            output_norm: LayerNorm::load(file, &name("output"))?,
        })
    }

    fn apply(
        &self,
        file: &ModelFile,
        texts: &[Tokens],
        Buffers { gemm, input, states, outputs }: &mut Buffers,
    ) {
        let [queries, keys, values] = outputs;
        input.set(states, WIDTH);
        self.query.apply(file, input, queries);
        self.key.apply(file, input, keys);
        self.value.apply(file, input, values);
        let mut start = 0;
        for text in texts {
            let own = start..start + text.ids.len() * WIDTH;
            start = own.end;
            attend(gemm, &mut queries[own.clone()], &keys[own.clone()], &values[own]);
        }
        let [attended, wide, change] = outputs;
        input.set(attended, WIDTH);
        self.attention_output.apply(file, input, change);
        add(states, change);
        self.attention_norm.apply(states);

        input.set(states, WIDTH);
        self.intermediate.apply(file, input, wide);
        Gelu {}.map_mut(wide);
        input.set(wide, INTERMEDIATE_WIDTH);
        self.output.apply(file, input, change);
        add(states, change);
        self.output_norm.apply(states);
    }
}

/// Runs self-attention over one text. Each head's result takes the place of its queries.
fn attend(gemm: &GemmExecutor<f32>, queries: &mut [f32], keys: &[f32], values: &[f32]) {
    let tokens = keys.len() / WIDTH;
    let multiply = |product: &mut [f32], left: MatrixView, right: MatrixView, alpha| {
        let options = GemmOptions { alpha, ..GemmOptions::default() };
        gemm.gemm(product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
            .expect("the shapes agree, since they are made from one another");
    };
    let (mut weights, mut mixed) = (vec![0.0; tokens * tokens], vec![0.0; tokens * HEAD_WIDTH]);
    for start in (0..WIDTH).step_by(HEAD_WIDTH) {
        multiply(
            &mut weights,
            head(queries, start),
            head(keys, start).transposed(),
            (HEAD_WIDTH as f32).sqrt().recip(),
        );
        weights.chunks_mut(tokens).for_each(|row| _ = Softmax::new_mut(row).dispatch());
        multiply(
            &mut mixed,
            NdTensorView::from_data([tokens, tokens], &weights[..]),
            head(values, start),
            1.0,
        );
        for (row, mixed) in queries.chunks_mut(WIDTH).zip(mixed.chunks(HEAD_WIDTH)) {
            row[start..start + HEAD_WIDTH].copy_from_slice(mixed);
        }
    }
}

fn head(states: &[f32], start: usize) -> MatrixView<'_> {
    NdTensorView::from_data([states.len() / WIDTH, WIDTH], states).slice((.., start..start + HEAD_WIDTH))
}

pub(crate) fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

impl LayerNorm {
    fn load(file: &ModelFile, name: &str) -> Result<Self, Cause> {
        let part = |part| file.vector(&format!("{name}.LayerNorm.{part}"));
        Ok(Self { weight: part("weight")?, bias: part("bias")? })
    }

    fn apply(&self, states: &mut [f32]) {
        for state in states.chunks_mut(WIDTH) {
            let mean = Sum::new(state).dispatch() / WIDTH as f32;
            let variance = SumSquareSub::new(state, mean).dispatch() / WIDTH as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + EPSILON).sqrt().recip(),
                element_scale: Some(&self.weight),
                element_bias: Some(&self.bias),
                bias: 0.0,
            };
            Normalize::new_mut(state, options).dispatch();
        }
    }
}
