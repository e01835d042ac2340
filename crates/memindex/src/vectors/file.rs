//! Reads and appends to the two files that hold one segment's vectors.
//!
//! Each has a row for each chunk, and an item's rows stand together. `SEGMENT.keys` has the document, the item's
//! `embedding_key` and the vector's signs, and is small enough to read whole. `SEGMENT.vectors` has the vectors.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use memcore::{Signs, Vector, files};
use tantivy::directory::{MmapDirectory, OwnedBytes};
use tantivy::{Directory, DocId};

use crate::error::{Result, damaged};
use crate::segment::Segment;

const VERIFIED_AT_ONCE: u32 = 1_024;
const KEY_ROW_BYTES: usize = size_of::<DocId>() + size_of::<u64>() + size_of::<Signs>();

/// Holds a folder for the model whose vectors there are.
pub(super) fn root(index: &Path) -> PathBuf {
    index.join("vectors")
}

/// Checks that each vector has the signs that its key says.
pub(crate) fn verify(index: &Path, segments: &[Segment]) -> Result<()> {
    for model in files::list(&root(index)).map_err(damaged)? {
        for file in segments.iter().filter_map(|segment| VectorFile::open(&model.join(segment.name()))) {
            let all = file.rows().len() as u32;
            for rows in
                (0..all).step_by(VERIFIED_AT_ONCE as usize).map(|at| at..all.min(at + VERIFIED_AT_ONCE))
            {
                let vectors = file.read(rows.clone()).map_err(damaged)?;
                if !vectors.iter().map(Vector::signs).eq(file.signs(rows).copied()) {
                    return Err(damaged("a vector has changed"));
                }
            }
        }
    }
    Ok(())
}

pub(super) struct VectorFile {
    keys: OwnedBytes,
    vectors: fs_err::File,
}

/// The rows of one item.
pub(super) struct Run {
    pub document: DocId,
    pub key: u64,
    pub rows: Range<u32>,
}

impl VectorFile {
    /// Opens the files at this path, which has no extension. Any that cannot be read count as empty.
    pub fn open(path: &Path) -> Option<Self> {
        let vectors = fs_err::File::open(path.with_extension("vectors")).ok()?;
        let keys = MmapDirectory::open(path.parent()?)
            .ok()?
            .open_read(path.with_extension("keys").file_name()?.as_ref());
        let keys = keys.ok()?.read_bytes().ok()?;
        let rows = whole_rows(keys.len() as u64, vectors.metadata().ok()?.len());
        Some(Self { keys: keys.slice(0..rows as usize * KEY_ROW_BYTES), vectors })
    }

    fn rows(&self) -> &[[u8; KEY_ROW_BYTES]] {
        self.keys.as_chunks().0
    }

    pub fn runs(&self) -> impl Iterator<Item = Run> {
        let owner = |&[a, b, c, d, e, f, g, h, i, j, k, l, ..]: &[u8; KEY_ROW_BYTES]| {
            (DocId::from_le_bytes([a, b, c, d]), u64::from_le_bytes([e, f, g, h, i, j, k, l]))
        };
        let mut end = 0;
        self.rows().chunk_by(move |one, other| owner(one) == owner(other)).map(move |rows| {
            let ((document, key), start) = (owner(&rows[0]), end);
            end += rows.len() as u32;
            Run { document, key, rows: start..end }
        })
    }

    pub fn signs(&self, rows: Range<u32>) -> impl Iterator<Item = &Signs> {
        self.rows()[rows.start as usize..rows.end as usize].iter().filter_map(|row| row.last_chunk())
    }

    pub fn read(&self, rows: Range<u32>) -> io::Result<Vec<Vector>> {
        let (mut file, mut bytes) = (&self.vectors, vec![[0; Vector::BYTES]; rows.len()]);
        file.seek(SeekFrom::Start(u64::from(rows.start) * Vector::BYTES as u64))?;
        file.read_exact(bytes.as_flattened_mut())?;
        Ok(bytes.iter().map(Vector::from_bytes).collect())
    }
}

/// Collects rows, and appends them to a segment's files. The caller sees to it that there is one writer at a time.
#[derive(Default)]
pub(super) struct NewRows {
    keys: Vec<u8>,
    vectors: Vec<u8>,
}

impl NewRows {
    pub fn add(&mut self, document: DocId, key: u64, vectors: &[Vector]) {
        for vector in vectors {
            self.keys.extend([&document.to_le_bytes()[..], &key.to_le_bytes(), &vector.signs()].concat());
            self.vectors.extend(vector.to_bytes());
        }
    }

    pub fn bytes(&self) -> usize {
        self.vectors.len()
    }

    pub fn append_to(self, path: &Path) -> io::Result<()> {
        if self.keys.is_empty() {
            return Ok(());
        }
        let mut keys = files::open_private(&path.with_extension("keys"))?;
        let mut vectors = files::open_private(&path.with_extension("vectors"))?;
        // A writer that was killed may have left part of a row, or vectors without their keys.
        let rows = whole_rows(keys.metadata()?.len(), vectors.metadata()?.len());
        files::truncate(keys.path(), rows * KEY_ROW_BYTES as u64)?;
        files::truncate(vectors.path(), rows * Vector::BYTES as u64)?;
        vectors.write_all(&self.vectors)?;
        keys.write_all(&self.keys)
    }
}

fn whole_rows(key_bytes: u64, vector_bytes: u64) -> u64 {
    (key_bytes / KEY_ROW_BYTES as u64).min(vector_bytes / Vector::BYTES as u64)
}
