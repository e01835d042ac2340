//! Opens the index and reads items from it. It takes no lock, and writes only to report damage.

use std::path::{Path, PathBuf};

use tantivy::index::SegmentComponent;
use tantivy::{DocId, Index};
use unicode_normalization::UnicodeNormalization;

use crate::corruption::CorruptionGuard;
use crate::error::{Result, damaged};
use crate::rank::{self, Filter, Meaning, Scored};
use crate::schema::{Payload, VERSION, label, schema};
use crate::segment::Segment;
use crate::{Item, Kind, Query, TermSet, Vectors, vectors};

pub(crate) const META_FILE: &str = "meta.json";
const PARTS: [SegmentComponent; 7] = {
    use SegmentComponent::*;
    [Postings, Positions, FastFields, FieldNorms, Terms, Store, Delete]
};

type TermTest<'a> = &'a dyn Fn(&Query, TermSet) -> bool;

pub struct Reader {
    folder: PathBuf,
    index: Index,
    pub(crate) segments: Vec<Segment>,
    bookmark: String,
    pub(crate) guard: CorruptionGuard,
}

#[derive(Debug)]
pub struct Hit {
    pub item: Item,
    pub score: f32,
    /// The query's terms that the item has.
    pub own_terms: TermSet,
    /// The query's terms that the messages before and after it have.
    pub adjacent_terms: TermSet,
    /// What the reranker made of it, if it was asked.
    pub logit: Option<f32>,
    pub(crate) is_literal_match: bool,
    /// The chunk that is closest by meaning, if the item was compared so.
    pub(crate) chunk: Option<usize>,
    /// The item's segment and document.
    pub(crate) place: (usize, DocId),
}

impl Reader {
    /// Opens the index. Returns `None` when there is none, or it is of another version.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        if !Self::exists(folder) {
            return Ok(None);
        }
        // A merge may remove a segment between the reading of the list and the opening of its files.
        Self::try_open(folder).or_else(|_| Self::try_open(folder))
    }

    pub fn exists(folder: &Path) -> bool {
        folder.join(META_FILE).exists()
    }

    fn try_open(folder: &Path) -> Result<Option<Self>> {
        let guard = CorruptionGuard::new(folder)?;
        let index = Index::open_in_dir(folder).map_err(damaged)?;
        let metas = index.load_metas().map_err(damaged)?;
        let payload = metas.payload.and_then(|payload| serde_json::from_str::<Payload>(&payload).ok());
        let Some(Payload { version: VERSION, bookmark }) = payload else { return Ok(None) };
        // tantivy trusts what it reads. No file changes after its commit, so one that did is not opened.
        let modified = |name: &Path| folder.join(name).metadata().and_then(|file| file.modified()).ok();
        let committed = modified(Path::new(META_FILE));
        let mut parts =
            metas.segments.iter().flat_map(|segment| PARTS.map(|part| segment.relative_path(part)));
        if let Some(name) = parts.find(|name| modified(name) > committed) {
            return Err(damaged(format_args!("{} has changed", name.display())));
        }
        let fields = schema().1;
        let segments = metas.segments.into_iter().map(|meta| Segment::open(&index.segment(meta), fields));
        let segments = segments.collect::<tantivy::Result<_>>().map_err(damaged)?;
        Ok(Some(Self { folder: folder.to_owned(), index, segments, bookmark, guard }))
    }

    /// Returns the bookmark that the writer stored with its last commit.
    pub fn bookmark(&self) -> &str {
        &self.bookmark
    }

    /// Counts the items that a search can find.
    pub fn item_count(&self) -> u64 {
        let count = |segment: &Segment| {
            segment
                .reader
                .doc_ids_alive()
                .filter(|&item| segment.attributes(item).kind != Kind::Overview)
                .count() as u64
        };
        self.segments.iter().map(count).sum()
    }

    /// Checks every file against its checksum, and each vector against its signs.
    pub fn verify(&self) -> Result<()> {
        vectors::verify(&self.folder, &self.segments)?;
        let bad = self.index.validate_checksum().map_err(damaged)?;
        bad.iter().next().map_or(Ok(()), |path| Err(damaged(format_args!("{} has changed", path.display()))))
    }

    /// Returns the best `limit` hits, best first. It also records in `query` how common its terms are.
    pub fn search(&self, query: &mut Query, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
        self.search_with(query, None, filter, limit)
    }

    /// Works like `search`, but by meaning too if that is given.
    pub fn search_with(
        &self,
        query: &mut Query,
        meaning: Option<&Meaning>,
        filter: &Filter,
        limit: usize,
    ) -> Result<Vec<Hit>> {
        self.guard.check(self.best(query, meaning, filter, limit, &|_, _| true))
    }

    /// Works like `search`, but reads only the hits whose own terms are enough. The others still take their places.
    pub fn search_if(
        &self,
        query: &mut Query,
        filter: &Filter,
        limit: usize,
        is_enough: TermTest,
    ) -> Result<Vec<Hit>> {
        self.guard.check(self.best(query, None, filter, limit, is_enough))
    }

    /// Returns the items whose cosine is at least this, the closest first. Words play no part.
    pub fn closest(&self, meaning: &Meaning, filter: &Filter, min_cosine: f32) -> Result<Vec<Item>> {
        let filters = self.segments.iter().map(|segment| filter.for_segment(segment));
        let filters = self.guard.check(filters.collect::<Result<Vec<_>>>())?;
        let closest = meaning.closest(&self.segments, &filters).into_iter();
        let mut close = Vec::from_iter(
            closest.map(|(place, found)| (found.cosine, place)).filter(|found| found.0 >= min_cosine),
        );
        close.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1)));
        let items = close.into_iter().map(|(_, (segment, document))| self.segments[segment].item(document));
        let mut items = self.guard.check(items.collect::<Result<Vec<_>>>())?;
        items.retain(|item| filter.admits_owner(&item.owner));
        Ok(items)
    }

    /// Opens the vectors of the model with this id.
    pub fn vectors(&self, model: &str) -> Vectors<'_> {
        Vectors::open(&self.folder, model, &self.segments)
    }

    fn best(
        &self,
        query: &mut Query,
        meaning: Option<&Meaning>,
        filter: &Filter,
        limit: usize,
        is_enough: TermTest,
    ) -> Result<Vec<Hit>> {
        query.all_items = self.segments.iter().map(|segment| u64::from(segment.reader.max_doc())).sum();
        for term in &mut query.terms {
            term.items = self.segments.iter().map(|segment| segment.count(term)).sum::<Result<u64>>()?;
        }
        let hits = self.ranked(query, meaning, filter, limit, is_enough)?;
        if hits.is_empty() && query.has_unquoted_words && !query.phrases.is_empty() {
            // Beside other words, quotes may only set off a name that is remembered roughly.
            query.drop_phrases();
            return self.ranked(query, meaning, filter, limit, is_enough);
        }
        Ok(hits)
    }

    fn ranked(
        &self,
        query: &Query,
        meaning: Option<&Meaning>,
        filter: &Filter,
        limit: usize,
        is_enough: TermTest,
    ) -> Result<Vec<Hit>> {
        let (mut hits, mut unread) = (Vec::new(), 0);
        let best_first = rank::rank(&self.segments, query, meaning, filter, limit)?;
        for Scored { segment, document, score, own_terms, adjacent_terms, is_literal_match, chunk } in
            best_first
        {
            if hits.len() + unread == limit {
                break;
            }
            if !is_enough(query, own_terms) {
                unread += 1;
                continue;
            }
            let item = self.segments[segment].item(document)?;
            if filter.admits_owner(&item.owner) && query.has_phrases_in(&item.whole_text()) {
                hits.push(Hit {
                    item,
                    score,
                    own_terms,
                    adjacent_terms,
                    logit: None,
                    is_literal_match,
                    chunk,
                    place: (segment, document),
                });
            }
        }
        Ok(hits)
    }

    /// Returns the newest `limit` items that contain this text, in any case. It reads every item on the
    /// way.
    pub fn scan(&self, wanted: &str, filter: &Filter, limit: usize) -> Result<Vec<Item>> {
        // Letters that look the same may be stored composed or decomposed.
        let plain = |text: &str| {
            if text.is_ascii() { text.to_lowercase() } else { text.to_lowercase().nfc().collect() }
        };
        let wanted = plain(wanted);
        self.newest(None, filter, limit, |item| plain(&item.whole_text()).contains(&wanted))
    }

    /// Finds an item by its id. Only items from Markdown can be found this way.
    pub fn with_id(&self, id: &str, filter: &Filter) -> Result<Option<Item>> {
        Ok(self.newest(Some(&label::id(id)), filter, 1, |_| true)?.pop())
    }

    /// Finds commands that failed with this error and were followed by a fix, newest first.
    pub fn fixed_failures(&self, signature: &str, filter: &Filter, limit: usize) -> Result<Vec<Item>> {
        self.newest(Some(&label::fixed_error(signature)), filter, limit, |_| true)
    }

    /// Returns the newest `limit` wanted items that have the label, or of all items if none is given.
    fn newest(
        &self,
        label: Option<&str>,
        filter: &Filter,
        limit: usize,
        is_wanted: impl Fn(&Item) -> bool,
    ) -> Result<Vec<Item>> {
        let mut found: Vec<Item> = Vec::new();
        for segment in &self.segments {
            let segment_filter = self.guard.check(filter.for_segment(segment))?;
            let documents = match label {
                Some(label) => self.guard.check(segment.labelled(label))?,
                None => (0..segment.reader.max_doc()).collect(),
            };
            let is_admitted =
                |&document: &DocId| segment_filter.admits(document, segment.attributes(document));
            // In the order of storage, since the texts are compressed in blocks.
            for document in documents.into_iter().rev().filter(is_admitted) {
                let is_newer = |last: &Item| last.time.timestamp() > segment.time(document);
                if found.len() == limit && found.last().is_none_or(is_newer) {
                    continue;
                }
                let item = self.guard.check(segment.item(document))?;
                if filter.admits_owner(&item.owner) && is_wanted(&item) {
                    let at = found.partition_point(|other| other.time >= item.time);
                    found.insert(at, item);
                    found.truncate(limit);
                }
            }
        }
        Ok(found)
    }
}
