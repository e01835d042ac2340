//! Moves vectors to the segments that a writer has made, and deletes those of the segments that are gone.

use std::io;
use std::path::Path;

use memcore::files;
use rustc_hash::FxHashMap;
use tantivy::{DocId, Index, SegmentMeta};

use super::file::{self, NewRows, VectorFile};
use crate::error::{Result, damaged, unwritable};
use crate::schema::schema;
use crate::segment::Segment;

const BUFFER_BYTES: usize = 4 << 20;

/// A segment's name and its number of removed items. Holding a `SegmentMeta` would keep its files on disk.
pub(crate) type SegmentState = (String, u32);

pub(crate) fn segment_states(index: &Index) -> Result<Vec<SegmentState>> {
    Ok(index.searchable_segment_metas().map_err(damaged)?.iter().map(state_of).collect())
}

fn state_of(meta: &SegmentMeta) -> SegmentState {
    (meta.id().uuid_string(), meta.num_deleted_docs())
}

/// `before` lists the segments that the writer found.
pub(crate) fn carry_over(folder: &Path, index: &Index, before: &[SegmentState]) -> Result<()> {
    for model in files::list(&file::root(folder)).map_err(unwritable)?.iter().filter(|path| path.is_dir()) {
        let now = index.searchable_segment_metas().map_err(damaged)?;
        let changed = before.iter().filter(|&old| now.iter().all(|meta| state_of(meta) != *old));
        let sources = Vec::from_iter(changed.filter_map(|(name, _)| VectorFile::open(&model.join(name))));
        let is_new = |meta: &&SegmentMeta| {
            !sources.is_empty() && before.iter().all(|(name, _)| *name != meta.id().uuid_string())
        };
        for meta in now.iter().filter(is_new) {
            let segment = Segment::open(&index.segment(meta.clone()), schema().1).map_err(damaged)?;
            // What is not copied, as on a full disk, is embedded again. The old files must go all the same.
            let _ = copy(&sources, &segment, &model.join(segment.name()));
        }
        // Windows may refuse to delete a file that is mapped.
        drop(sources);
        let is_in_use =
            |path: &Path| now.iter().any(|meta| path.file_stem() == Some(meta.id().uuid_string().as_ref()));
        let paths = files::list(model).map_err(unwritable)?;
        paths
            .iter()
            .filter(|path| !is_in_use(path))
            .try_for_each(|path| files::remove_if_present(path))
            .map_err(unwritable)?;
    }
    Ok(())
}

fn copy(sources: &[VectorFile], segment: &Segment, path: &Path) -> io::Result<()> {
    let mut wanted = FxHashMap::<u64, Vec<DocId>>::default();
    for document in segment.reader.doc_ids_alive() {
        wanted.entry(segment.embedding_key(document)).or_default().push(document);
    }
    wanted.remove(&0);
    let mut rows = NewRows::default();
    for source in sources {
        for run in source.runs() {
            let Some(documents) = wanted.remove(&run.key) else { continue };
            let vectors = source.read(run.rows)?;
            documents.into_iter().for_each(|document| rows.add(document, run.key, &vectors));
            if rows.bytes() > BUFFER_BYTES {
                std::mem::take(&mut rows).append_to(path)?;
            }
        }
    }
    rows.append_to(path)
}
