//! Applies a linear layer in 8-bit integers.

use std::sync::OnceLock;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::{Matrix as MatrixView, NdTensorView};
use rten_vecmath::MinMax;

use crate::model_file::{Cause, Matrix, ModelFile};

/// Adding this rounds a small float into its lowest bits. Unlike a cast, the compiler vectorises it.
const ROUNDER: f32 = (3 << 22) as f32;

pub(crate) struct Linear {
    /// Has a row for each output.
    weights: Matrix,
    packed: OnceLock<PackedBMatrix<i8>>,
    bias: Vec<f32>,
}

/// A layer's input. Each row has its own scale, so a text's result does not depend on the rest of its batch.
#[derive(Default)]
pub(crate) struct Quantised {
    gemm: GemmExecutor<u8, i8, i32>,
    values: Vec<u8>,
    scales: Vec<f32>,
    zero_points: Vec<u8>,
}

impl Quantised {
    pub fn set(&mut self, input: &[f32], columns: usize) {
        // Without VNNI, x86 adds pairs of products in 16 bits, which 7-bit input cannot overflow.
        self.set_with_most(input, columns, if self.gemm.may_saturate() { 127 } else { 255 });
    }

    fn set_with_most(&mut self, input: &[f32], columns: usize, most_value: u8) {
        // Rounding the zero point can cost a step.
        let steps = f32::from(most_value - 1);
        self.values.resize(input.len(), 0);
        self.scales.clear();
        self.zero_points.clear();
        for (row, values) in input.chunks(columns).zip(self.values.chunks_mut(columns)) {
            let (least, most) = MinMax::new(row).dispatch();
            let scale = (most.max(0.0) - least.min(0.0)).max(f32::EPSILON) / steps;
            let (factor, zero_point) = (scale.recip(), (-least.min(0.0) / scale).ceil());
            for (value, float) in values.iter_mut().zip(row) {
                *value = (float * factor + (zero_point + ROUNDER)).to_bits() as u8;
            }
            self.scales.push(scale);
            self.zero_points.push(zero_point as u8);
        }
    }

    fn multiply(&self, weights: GemmInputB<i8>, sums: &mut [i32]) {
        let input = NdTensorView::from_data([self.scales.len(), weights.rows()], &self.values[..]);
        let a_quant = Some(QuantParams { zero_point: &self.zero_points[..] });
        self.gemm
            .gemm(
                sums,
                GemmInputA::Unpacked(input),
                weights,
                GemmOptions { a_quant, ..GemmOptions::default() },
            )
            .expect("the shapes agree, since they are made from one another");
    }
}

impl Linear {
    pub fn load(file: &ModelFile, name: &str) -> Result<Self, Cause> {
        let (weights, bias) =
            (file.matrix(&format!("{name}.weight"))?, file.vector(&format!("{name}.bias"))?);
        Ok(Self { weights, packed: OnceLock::new(), bias })
    }

    /// Keeps a copy of the weights in the order that the processor likes. It pays from the second batch on.
    pub fn pack(&self, file: &ModelFile) {
        self.packed.get_or_init(|| Quantised::default().gemm.prepack_b(self.view(file)));
    }

    fn view<'a>(&self, file: &'a ModelFile) -> MatrixView<'a, i8> {
        NdTensorView::from_data([self.bias.len(), self.weights.columns], file.values(&self.weights))
            .transposed()
    }

    pub fn apply(&self, file: &ModelFile, input: &Quantised, output: &mut Vec<f32>) {
        output.resize(input.scales.len() * self.bias.len(), 0.0);
        let weights = self.packed.get().map_or(GemmInputB::Unpacked(self.view(file)), GemmInputB::Packed);
        // The sums go where their floats will be, which spares a buffer.
        input.multiply(weights, bytemuck::cast_slice_mut(output));
        for (row, row_scale) in output.chunks_mut(self.bias.len()).zip(&input.scales) {
            for ((value, scale), bias) in row.iter_mut().zip(&self.weights.scales).zip(&self.bias) {
                *value = value.to_bits().cast_signed() as f32 * (row_scale * scale) + bias;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantised_product_is_close_to_the_exact_one() {
        let (mut random, columns) = (fastrand::Rng::with_seed(1), 384);
        let weights = Vec::from_iter((0..5 * columns).map(|_| random.i8(-127..=127)));
        let mut input = Vec::from_iter((0..2 * columns).map(|_| random.f32() * 4.0 - 1.0));
        input.extend([0.0, 3.0, -3.0].into_iter().flat_map(|value| vec![value; columns]));
        let (mut quantised, mut sums) = (Quantised::default(), [0; 25]);
        quantised.set(&input, columns);
        let view = NdTensorView::from_data([5, columns], &weights[..]).transposed();
        quantised.multiply(GemmInputB::Unpacked(view), &mut sums);
        for ((row, sums), scale) in input.chunks(columns).zip(sums.chunks(5)).zip(&quantised.scales) {
            for (weights, &sum) in weights.chunks(columns).zip(sums) {
                let exact: f32 =
                    row.iter().zip(weights).map(|(value, &weight)| value * f32::from(weight)).sum();
                assert!((sum as f32 * scale - exact).abs() < 50.0, "{} is not {exact}", sum as f32 * scale);
            }
        }
    }

    #[test]
    fn the_ends_of_a_row_stay_within_the_range() {
        let mut quantised = Quantised::default();
        for (least, most_value) in (0..2_000).flat_map(|least| [(least, 127), (least, 255)]) {
            quantised.set_with_most(&[least as f32 / -64.0, 1.0], 2, most_value);
            let [low, high] = quantised.values[..] else { panic!() };
            assert!(low <= 1 && (most_value - 2..=most_value).contains(&high), "{least}: {low}, {high}");
        }
    }
}
