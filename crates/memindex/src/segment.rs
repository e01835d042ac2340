//! Reads one of tantivy's segments, and keeps open the columns that ranking needs.

use std::cell::OnceCell;
use std::sync::Arc;

use tantivy::columnar::ColumnValues;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::postings::SegmentPostings;
use tantivy::schema::{Field, IndexRecordOption, Value};
use tantivy::store::StoreReader;
use tantivy::{DocId, DocSet, SegmentReader, TERMINATED, TantivyDocument, Term};

use crate::Item;
use crate::error::{Result, damaged};
use crate::query::QueryTerm;
use crate::schema::{ATTRIBUTES, Attributes, EMBEDDING_KEY, Fields, TIME};

pub(crate) struct Segment {
    pub reader: SegmentReader,
    pub lengths: FieldNormReader,
    pub fields: Fields,
    attributes: Arc<dyn ColumnValues<u64>>,
    times: Arc<dyn ColumnValues<i64>>,
    embedding_keys: OnceCell<Option<Arc<dyn ColumnValues<u64>>>>,
    store: OnceCell<StoreReader>,
}

impl Segment {
    pub fn open(segment: &tantivy::Segment, fields: Fields) -> tantivy::Result<Self> {
        let reader = SegmentReader::open(segment)?;
        Ok(Self {
            lengths: reader.get_fieldnorms_reader(fields.words)?,
            attributes: reader.fast_fields().u64(ATTRIBUTES)?.first_or_default_col(0),
            times: reader.fast_fields().i64(TIME)?.first_or_default_col(0),
            embedding_keys: OnceCell::new(),
            store: OnceCell::new(),
            fields,
            reader,
        })
    }

    pub fn attributes(&self, document: DocId) -> Attributes {
        Attributes::unpack(self.attributes.get_val(document))
    }

    pub fn time(&self, document: DocId) -> i64 {
        self.times.get_val(document)
    }

    /// See `Item::embedding_key`.
    pub fn embedding_key(&self, document: DocId) -> u64 {
        let open = || Some(self.reader.fast_fields().u64(EMBEDDING_KEY).ok()?.first_or_default_col(0));
        self.embedding_keys.get_or_init(open).as_ref().map_or(0, |keys| keys.get_val(document))
    }

    pub fn name(&self) -> String {
        self.reader.segment_id().uuid_string()
    }

    pub fn total_terms(&self) -> Result<u64> {
        Ok(self.reader.inverted_index(self.fields.words).map_err(damaged)?.total_num_tokens())
    }

    pub fn postings(&self, term: &QueryTerm) -> Result<SegmentPostings> {
        self.postings_in(self.field_of(term), &term.text)
    }

    pub fn labelled(&self, label: &str) -> Result<Vec<DocId>> {
        let mut postings = self.postings_in(self.fields.labels, label)?;
        let documents = std::iter::successors(Some(postings.doc()), |&last| {
            (last != TERMINATED).then(|| postings.advance())
        });
        Ok(documents.filter(|&document| document != TERMINATED).collect())
    }

    pub fn count(&self, term: &QueryTerm) -> Result<u64> {
        let field = self.field_of(term);
        let index = self.reader.inverted_index(field).map_err(damaged)?;
        Ok(index.doc_freq(&Term::from_field_text(field, &term.text)).map_err(damaged)?.into())
    }

    fn field_of(&self, term: &QueryTerm) -> Field {
        if term.shape.is_some() { self.fields.words } else { self.fields.labels }
    }

    pub fn postings_in(&self, field: Field, text: &str) -> Result<SegmentPostings> {
        let index = self.reader.inverted_index(field).map_err(damaged)?;
        let postings = index.read_postings(&Term::from_field_text(field, text), IndexRecordOption::WithFreqs);
        Ok(postings.map_err(damaged)?.unwrap_or_else(SegmentPostings::empty))
    }

    pub fn item(&self, document: DocId) -> Result<Item> {
        let store = match self.store.get() {
            Some(store) => store,
            None => {
                let opened = self.reader.get_store_reader(4).map_err(damaged)?;
                self.store.get_or_init(|| opened)
            }
        };
        let stored: TantivyDocument = store.get(document).map_err(damaged)?;
        let json = stored.get_first(self.fields.item).and_then(|value| value.as_bytes());
        serde_json::from_slice(json.unwrap_or_default()).map_err(damaged)
    }
}
