//! Finds each item's vectors, lists the items that have none yet, and adds theirs.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::{Path, PathBuf};

use memcore::{Signs, Vector, files};
use rustc_hash::{FxHashMap, FxHashSet};
use tantivy::DocId;

use super::file::{self, NewRows, VectorFile};
use crate::Kind;
use crate::error::{Result, unwritable};
use crate::segment::Segment;

/// The rest of a longer item is found by its words only.
const MAX_CHUNKS: usize = 16;

/// A segment's number and a document in it.
pub(crate) type Place = (usize, DocId);

/// The chunk of an item that is closest to a vector.
#[derive(Clone, Copy)]
pub(crate) struct ClosestChunk {
    pub chunk: usize,
    pub cosine: f32,
}

/// One model's vectors, as they were when they were opened.
pub struct Vectors<'a> {
    root: PathBuf,
    folder: PathBuf,
    segments: &'a [Segment],
    files: Vec<Option<SegmentVectors>>,
}

/// A segment's file, and the rows of each of its documents.
type SegmentVectors = (VectorFile, Vec<Range<u32>>);

/// A text that is still to be embedded.
#[derive(Clone, PartialEq)]
pub struct Pending {
    key: u64,
    pub kind: Kind,
    pub chunks: Vec<String>,
}

impl<'a> Vectors<'a> {
    pub(crate) fn open(index: &Path, model: &str, segments: &'a [Segment]) -> Self {
        let (root, folder) = (file::root(index), file::root(index).join(model));
        let open = |segment: &Segment| {
            let file = VectorFile::open(&folder.join(segment.name()))?;
            let mut rows = vec![0..0; segment.reader.max_doc() as usize];
            for run in file.runs() {
                // The key shows up a damaged row.
                let own = rows
                    .get_mut(run.document as usize)
                    .filter(|_| segment.embedding_key(run.document) == run.key);
                if let Some(own) = own {
                    *own = run.rows;
                }
            }
            Some((file, rows))
        };
        Self { files: segments.iter().map(open).collect(), root, folder, segments }
    }

    fn rows(&self, (segment, document): Place) -> Option<(&VectorFile, Range<u32>)> {
        let (file, rows) = self.files[segment].as_ref()?;
        Some((file, rows[document as usize].clone())).filter(|(_, rows)| !rows.is_empty())
    }

    /// Counts the signs in which the item's closest chunk differs. That is a quick and rough measure of its angle.
    pub(crate) fn distance(&self, place: Place, signs: &Signs) -> Option<u32> {
        let (file, rows) = self.rows(place)?;
        file.signs(rows).map(|own| Vector::differing_signs(own, signs)).min()
    }

    pub(crate) fn closest_chunk(&self, place: Place, vector: &Vector) -> Option<ClosestChunk> {
        let (file, rows) = self.rows(place)?;
        let cosines = file.read(rows).ok()?.into_iter().map(|own| own.cosine(vector)).enumerate();
        // A text that the model cannot read has a cosine of 0 to all others, and a damaged one may be out of range.
        let sound = cosines.filter(|(_, cosine)| *cosine != 0.0 && cosine.abs() < 1.01);
        sound
            .max_by(|one, other| one.1.total_cmp(&other.1))
            .map(|(chunk, cosine)| ClosestChunk { chunk, cosine })
    }

    /// Returns the share of these items that are not waiting for their vectors. It is never quite 0.
    pub(crate) fn embedded_share(&self, places: impl Iterator<Item = Place>) -> f32 {
        let (mut embedded, mut all) = (1.0, 1.0);
        for place in places.filter(|&place| self.key(place) != 0) {
            embedded += f32::from(self.rows(place).is_some());
            all += 1.0;
        }
        embedded / all
    }

    fn pending_places(&self) -> impl Iterator<Item = Place> {
        let alive = self.segments.iter().enumerate();
        let alive = alive
            .flat_map(|(at, segment)| segment.reader.doc_ids_alive().map(move |document| (at, document)));
        alive.filter(|&place| self.rows(place).is_none() && self.key(place) != 0)
    }

    fn key(&self, (segment, document): Place) -> u64 {
        self.segments[segment].embedding_key(document)
    }

    /// Counts the items that are still to be embedded, up to `limit`.
    pub fn count_pending(&self, limit: usize) -> usize {
        self.pending_places().take(limit).count()
    }

    /// Returns the next texts to embed, at most `limit`. Written memory comes first, and then the newest messages.
    pub fn pending(&self, limit: usize) -> Result<Vec<Pending>> {
        let urgency = |(at, document): Place| {
            let segment = &self.segments[at];
            (segment.attributes(document).kind.is_turn(), Reverse(segment.time(document)), (at, document))
        };
        let mut places = Vec::from_iter(self.pending_places().map(urgency));
        if places.len() > limit {
            places.select_nth_unstable(limit);
            places.truncate(limit);
        }
        places.sort_unstable();
        let mut seen = FxHashSet::default();
        let distinct =
            places.into_iter().map(|(.., place)| place).filter(|&place| seen.insert(self.key(place)));
        let read = |place: Place| {
            let item = self.segments[place.0].item(place.1)?;
            Ok(Pending {
                key: self.key(place),
                kind: item.kind,
                chunks: item.chunks().into_iter().take(MAX_CHUNKS).map(|chunk| chunk.prose).collect(),
            })
        };
        distinct.map(read).collect()
    }

    /// Stores the vectors of each text for the items that have it now, and deletes those of any other model. The
    /// caller has kept all writers out since it opened the index.
    pub fn add(&self, embedded: &[(Pending, Vec<Vector>)]) -> Result<()> {
        let others =
            files::list(&self.root).map_err(unwritable)?.into_iter().filter(|path| *path != self.folder);
        others
            .filter(|path| path.is_dir())
            .try_for_each(|path| files::remove_folder(&path).map(drop))
            .map_err(unwritable)?;
        let by_key = FxHashMap::from_iter(embedded.iter().map(|(text, vectors)| (text.key, vectors)));
        let mut new = Vec::from_iter(self.segments.iter().map(|_| NewRows::default()));
        for place in self.pending_places() {
            if let Some((&key, vectors)) = by_key.get_key_value(&self.key(place)) {
                new[place.0].add(place.1, key, vectors);
            }
        }
        let append = |(rows, segment): (NewRows, &Segment)| rows.append_to(&self.folder.join(segment.name()));
        new.into_iter().zip(self.segments).try_for_each(append).map_err(unwritable)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Item, Reader, Writer};

    fn item(kind: Kind, day: i64, text: &str) -> Item {
        let (time, text) =
            (chrono::DateTime::from_timestamp(day * 86_400, 0).unwrap(), format!("{text}, at some length"));
        Item { kind, time, text, ..Item::default() }
    }

    fn write(folder: &Path, items: &[Item]) -> Reader {
        let mut writer =
            if Reader::exists(folder) { Writer::open(folder) } else { Writer::create(folder) }.unwrap();
        writer.remove("all");
        writer.add(&["all"], items).unwrap();
        writer.commit(String::new()).unwrap();
        Reader::open(folder).unwrap().unwrap()
    }

    fn embedded(texts: Vec<Pending>) -> Vec<(Pending, Vec<Vector>)> {
        texts.into_iter().map(|text| (text, vec![Vector::new(&[1.0; 384])])).collect()
    }

    #[test]
    fn memory_is_embedded_first_then_the_newest_and_each_text_once() {
        let folder = tempfile::tempdir().unwrap();
        let items = [
            item(Kind::Message, 2, "an old message"),
            item(Kind::Message, 9, "a new message"),
            item(Kind::Command, 9, "a new command"),
            item(Kind::Message, 8, "a new message"),
            item(Kind::Message, 9, "ok"),
            item(Kind::Memory, 1, "an entry"),
        ];
        let reader = write(folder.path(), &items);
        let first = reader.vectors("a").pending(3).unwrap();
        assert_eq!(
            Vec::from_iter(first.iter().map(|text| &text.chunks[0])),
            [&items[5].text, &items[1].text]
        );
        reader.vectors("a").add(&embedded(first)).unwrap();
        assert_eq!(["a", "b"].map(|model| reader.vectors(model).count_pending(9)), [1, 4]);
        reader.vectors("b").add(&[]).unwrap();
        assert_eq!(reader.vectors("a").count_pending(9), 4);
    }

    #[test]
    fn a_text_that_has_gone_while_it_was_embedded_gets_no_vector() {
        let folder = tempfile::tempdir().unwrap();
        let items = [item(Kind::Memory, 1, "purged"), item(Kind::Memory, 1, "kept")];
        let texts = write(folder.path(), &items).vectors("a").pending(9).unwrap();
        let reader = write(folder.path(), &items[1..]);
        reader.vectors("a").add(&embedded(texts)).unwrap();
        let file =
            VectorFile::open(&file::root(folder.path()).join("a").join(reader.segments[0].name())).unwrap();
        assert_eq!(Vec::from_iter(file.runs().map(|run| run.key)), [items[1].embedding_key()]);
    }
}
