//! Holds a text's meaning as a direction, in one byte for each dimension.

const DIMENSIONS: usize = 384;

/// Has a bit for each dimension of a vector, which is set where that is positive.
pub type Signs = [u8; DIMENSIONS / 8];

#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    /// Brings `values` to a length of 1.
    scale: f32,
    values: [i8; DIMENSIONS],
}

impl Vector {
    pub const BYTES: usize = size_of::<f32>() + DIMENSIONS;

    pub fn new(direction: &[f32; DIMENSIONS]) -> Self {
        let step = direction.iter().fold(f32::EPSILON, |most, value| value.abs().max(most)) / 127.0;
        let values = direction.map(|value| (value / step).round() as i8);
        Self { scale: (dot(&values, &values).max(1) as f32).sqrt().recip(), values }
    }

    #[inline]
    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) as f32 * self.scale * other.scale
    }

    pub fn signs(&self) -> Signs {
        let (eights, _) = self.values.as_chunks::<8>();
        std::array::from_fn(|at| eights[at].iter().fold(0, |bits, &value| bits << 1 | u8::from(value > 0)))
    }

    /// Counts the differing signs. Their number grows with the angle between the vectors.
    #[inline]
    pub fn differing_signs(one: &Signs, other: &Signs) -> u32 {
        let words = one.as_chunks().0.iter().zip(other.as_chunks().0);
        words.map(|(&one, &other)| (u64::from_le_bytes(one) ^ u64::from_le_bytes(other)).count_ones()).sum()
    }

    pub fn to_bytes(&self) -> impl Iterator<Item = u8> {
        self.scale.to_le_bytes().into_iter().chain(self.values.map(i8::cast_unsigned))
    }

    #[inline]
    pub fn from_bytes(bytes: &[u8; Self::BYTES]) -> Self {
        let [a, b, c, d, values @ ..] = *bytes;
        Self { scale: f32::from_le_bytes([a, b, c, d]), values: values.map(u8::cast_signed) }
    }
}

#[inline]
fn dot(one: &[i8; DIMENSIONS], other: &[i8; DIMENSIONS]) -> i32 {
    one.iter().zip(other).map(|(&one, &other)| i32::from(one) * i32::from(other)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_angle(degrees: f32, length: f32) -> Vector {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        Vector::new(&std::array::from_fn(|at| length * if at % 2 == 0 { cosine } else { sine }))
    }

    #[test]
    fn the_cosine_survives_quantising_and_storing_whatever_the_lengths() {
        for (degrees, expected) in [(10.0, 1.0), (70.0, 0.5), (100.0, 0.0), (190.0, -1.0)] {
            let stored = Vec::from_iter(at_angle(degrees, 0.01).to_bytes());
            let cosine = at_angle(10.0, 40.0).cosine(&Vector::from_bytes(&stored.try_into().unwrap()));
            assert!((cosine - expected).abs() < 0.01, "{degrees}: {cosine}");
        }
        assert_eq!(at_angle(0.0, 0.0).cosine(&at_angle(0.0, 1.0)), 0.0);
    }

    #[test]
    fn more_signs_differ_as_the_angle_grows() {
        let differing =
            |degrees| Vector::differing_signs(&at_angle(45.0, 1.0).signs(), &at_angle(degrees, 1.0).signs());
        assert_eq!([50.0, 135.0, 225.0].map(differing), [0, 192, 384]);
    }
}
