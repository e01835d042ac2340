//! Defines the file of a converted model, and maps it into memory.
//!
//! It is a safetensors file followed by its CRC-32. Each matrix is stored as 8-bit integers, with a scale for each
//! row in a second tensor. The vocabulary and the model's id are tensors too.

use std::error::Error;
use std::ops::Range;
use std::path::Path;

use memmap2::Mmap;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};

use crate::{Model, Result};

pub(crate) const ID: &str = "id";
/// A double-array trie from each token to its number.
pub(crate) const VOCABULARY: &str = "vocabulary";
/// Each token's log probability. It is empty for a WordPiece vocabulary.
pub(crate) const TOKEN_SCORES: &str = "token_scores";

/// Why a file cannot be used, in a few words.
pub(crate) type Cause = Box<dyn Error + Send + Sync>;

pub(crate) fn scales_of(matrix: &str) -> String {
    format!("{matrix}.scales")
}

pub(crate) struct ModelFile {
    map: Mmap,
    tensors: Metadata,
    data_start: usize,
}

/// A matrix that stays in the mapped file.
pub(crate) struct Matrix {
    bytes: Range<usize>,
    pub columns: usize,
    pub scales: Vec<f32>,
}

impl Model {
    /// Checks that a file holds this model, whole.
    pub fn verify(&self, path: &Path) -> Result<()> {
        ModelFile::open(self, path).map(drop).map_err(|cause| self.unusable(cause))
    }
}

impl ModelFile {
    pub fn open(model: &Model, path: &Path) -> std::result::Result<Self, Cause> {
        let file = memcore::files::if_present(fs_err::File::open(path))?.ok_or("it is missing")?;
        // SAFETY: memcore replaces the file by a rename, and never changes it in place.
        #[expect(unsafe_code)]
        let map = unsafe { Mmap::map(file.file()) }?;
        let is_whole =
            |(body, checksum): &(&[u8], &[u8; 4])| crc32fast::hash(body).to_le_bytes() == **checksum;
        let (body, _) = map.split_last_chunk().filter(is_whole).ok_or("its file is damaged")?;
        let (header_bytes, tensors) = SafeTensors::read_metadata(body)?;
        let file = Self { map, tensors, data_start: size_of::<u64>() + header_bytes };
        if file.bytes(ID)? != model.id().as_bytes() {
            return Err("its file holds another model or version".into());
        }
        Ok(file)
    }

    fn range(&self, name: &str, dtype: Dtype) -> std::result::Result<Range<usize>, Cause> {
        let tensor = self.tensors.info(name).filter(|tensor| tensor.dtype == dtype);
        let (start, end) = tensor.ok_or_else(|| format!("it has no {name}"))?.data_offsets;
        Ok(self.data_start + start..self.data_start + end)
    }

    pub fn bytes(&self, name: &str) -> std::result::Result<&[u8], Cause> {
        Ok(&self.map[self.range(name, Dtype::U8)?])
    }

    pub fn vector(&self, name: &str) -> std::result::Result<Vec<f32>, Cause> {
        Ok(floats(&self.map[self.range(name, Dtype::F32)?]))
    }

    pub fn matrix(&self, name: &str) -> std::result::Result<Matrix, Cause> {
        let (bytes, scales) = (self.range(name, Dtype::I8)?, self.vector(&scales_of(name))?);
        Ok(Matrix { columns: bytes.len() / scales.len().max(1), bytes, scales })
    }

    pub fn values(&self, matrix: &Matrix) -> &[i8] {
        bytemuck::cast_slice(&self.map[matrix.bytes.clone()])
    }
}

pub(crate) fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}
