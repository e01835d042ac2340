//! Adds and removes items. The caller sees to it that there is one writer at a time.

use std::path::{Path, PathBuf};

use memcore::files;
use memcore::transcript::error_signature;
use tantivy::indexer::{LogMergePolicy, NoMergePolicy};
use tantivy::{Index, IndexWriter, TantivyDocument, Term};

use crate::corruption::CorruptionGuard;
use crate::directory::PatientDirectory;
use crate::error::{Result, damaged, unwritable};
use crate::reader::META_FILE;
use crate::schema::{Attributes, Fields, Payload, VERSION, label, schema};
use crate::terms::Analyser;
use crate::{Item, Role, dates, vectors};

pub const MAX_PASSAGE_ITEMS: usize = 128;
const LABEL_BYTES: usize = 256;
const BUFFER_BYTES: usize = 48 << 20;
/// Each segment costs every reader some files to open.
const SEGMENTS_PER_MERGE: usize = 4;
const DELETED_SHARE_TO_MERGE: f32 = 0.3;

pub struct Writer {
    folder: PathBuf,
    writer: IndexWriter,
    /// The segments that there were at the start.
    segments: Vec<vectors::SegmentState>,
    fields: Fields,
    analyser: Analyser,
    _guard: CorruptionGuard,
}

fn is_temporary(path: &Path) -> bool {
    files::name_of(path).starts_with(".tmp")
}

/// Removes the files in and below a folder. One that cannot go becomes a temporary file in `top`.
fn remove_or_set_aside(folder: &Path, top: &Path) -> std::io::Result<()> {
    for path in files::list(folder)? {
        if path.symlink_metadata()?.is_dir() {
            remove_or_set_aside(&path, top)?;
        } else if std::fs::remove_file(&path).is_err() && !is_temporary(&path) {
            files::rename(&path, &top.join(format!(".tmp-{}", files::name_of(&path))))?;
        }
    }
    Ok(())
}

impl Writer {
    /// Starts an empty index in the place of whatever is in the folder.
    pub fn create(folder: &Path) -> Result<Self> {
        Self::discard(folder).and_then(|()| files::create_folder(folder)).map_err(unwritable)?;
        let directory = PatientDirectory::open(folder).map_err(unwritable)?;
        Self::of(folder, &Index::create(directory, schema().0, Default::default()).map_err(unwritable)?)
    }

    /// Removes the index. Windows does not delete a file that a reader has mapped, so that is left to a later writer.
    pub fn discard(folder: &Path) -> std::io::Result<()> {
        files::remove_folder(folder).map(drop).or_else(|_| remove_or_set_aside(folder, folder))
    }

    pub fn open(folder: &Path) -> Result<Self> {
        Self::of(folder, &Index::open(PatientDirectory::open(folder).map_err(damaged)?).map_err(damaged)?)
    }

    fn of(folder: &Path, index: &Index) -> Result<Self> {
        let _guard = CorruptionGuard::new(folder)?;
        // A single thread keeps the documents in the order in which they are added.
        let writer = index.writer_with_num_threads(1, BUFFER_BYTES).map_err(unwritable)?;
        let mut policy = LogMergePolicy::default();
        policy.set_min_num_segments(SEGMENTS_PER_MERGE);
        policy.set_min_layer_size(500);
        policy.set_del_docs_ratio_before_merge(DELETED_SHARE_TO_MERGE);
        writer.set_merge_policy(Box::new(policy));
        // A writer that was killed leaves files behind, and this one would choose some of the same names.
        writer.garbage_collect_files().wait().map_err(unwritable)?;
        for path in files::list(folder).map_err(unwritable)?.iter().filter(|path| is_temporary(path)) {
            // One that a reader still has mapped is left to the next writer.
            let _ = std::fs::remove_file(path);
        }
        let (_, fields) = schema();
        let segments = vectors::segment_states(index)?;
        Ok(Self {
            folder: folder.to_owned(),
            writer,
            segments,
            fields,
            analyser: Analyser::default(),
            _guard,
        })
    }

    /// Removes the items that have been added under this source so far.
    pub fn remove(&mut self, source: &str) {
        self.writer.delete_term(Term::from_field_text(self.fields.labels, &label::source(source)));
    }

    /// Adds items that stand alone.
    pub fn add(&mut self, sources: &[&str], items: &[Item]) -> Result<()> {
        items.chunks(1).try_for_each(|item| self.add_passage(sources, item))
    }

    /// Adds at most `MAX_PASSAGE_ITEMS` messages in a row, each of which is ranked with its neighbours.
    pub fn add_passage(&mut self, sources: &[&str], items: &[Item]) -> Result<()> {
        let mut length = 0usize;
        let mut analyse = |item: &Item| {
            let mut words = String::with_capacity(item.text.len());
            for text in [&item.text, &item.detail] {
                self.analyser.for_each_term(text, |term| {
                    words.extend([term.text, " "]);
                    length += 1;
                });
            }
            words
        };
        let words: Vec<String> = items.iter().map(&mut analyse).collect();
        let passage_length = length.try_into().unwrap_or(u16::MAX);
        let owner = items.first().map_or(0, |item| Attributes::owner_hash(&item.owner));
        let sources: Vec<String> = sources.iter().map(|source| label::source(source)).collect();
        for (at, (item, words)) in items.iter().zip(words).enumerate() {
            let (before, after) = (at as u8, (items.len() - 1 - at) as u8);
            let Item { kind, session_kind, .. } = *item;
            let is_from_user = item.role == Some(Role::User);
            let attributes =
                Attributes { owner, kind, session_kind, is_from_user, before, after, passage_length };
            let json = serde_json::to_vec(item).map_err(unwritable)?;
            let mut document = TantivyDocument::with_capacity(json.len() + words.len() + LABEL_BYTES);
            document.add_text(self.fields.words, words);
            for label in sources.iter().chain(&own_labels(item)) {
                document.add_text(self.fields.labels, label);
            }
            document.add_u64(self.fields.attributes, attributes.pack());
            document.add_i64(self.fields.time, item.time.timestamp());
            document.add_u64(self.fields.embedding_key, item.embedding_key());
            document.add_bytes(self.fields.item, &json);
            self.writer.add_document(document).map_err(unwritable)?;
        }
        Ok(())
    }

    /// Makes the changes visible, and `bookmark` with them, all at once.
    pub fn commit(mut self, bookmark: String) -> Result<()> {
        let mut commit = self.writer.prepare_commit().map_err(unwritable)?;
        let payload = serde_json::to_string(&Payload { version: VERSION, bookmark }).map_err(unwritable)?;
        commit.set_payload(&payload);
        commit.commit().map_err(unwritable)?;
        self.finish()
    }

    /// Rewrites the files that hold removed items. Until then such an item is only marked as removed.
    pub fn erase_removed(mut self) -> Result<()> {
        self.writer.set_merge_policy(Box::new(NoMergePolicy));
        let segments = self.writer.index().searchable_segment_metas().map_err(damaged)?;
        let ids: Vec<_> = segments.iter().filter(|meta| meta.has_deletes()).map(|meta| meta.id()).collect();
        if !ids.is_empty() {
            self.writer.merge(&ids).wait().map_err(unwritable)?;
        }
        self.writer.garbage_collect_files().wait().map_err(unwritable)?;
        self.finish()
    }

    fn finish(self) -> Result<()> {
        let index = self.writer.index().clone();
        self.writer.wait_merging_threads().map_err(unwritable)?;
        let make_private = |path: &PathBuf| memcore::platform::make_private(path);
        let paths = files::list(&self.folder).map_err(unwritable)?;
        let paths = || paths.iter().filter(|path| path.is_file());
        // A link leads to a file of another index, which may be read-only.
        paths().filter(|path| !path.is_symlink()).try_for_each(make_private).map_err(unwritable)?;
        // Readers refuse a file that is newer than the commit, as older ones are once the clock is set back.
        let newest = paths().filter_map(|path| path.metadata().ok()?.modified().ok()).max();
        let date_commit = |time| memcore::platform::set_modified(&self.folder.join(META_FILE), time);
        newest.map_or(Ok(()), date_commit).map_err(unwritable)?;
        vectors::carry_over(&self.folder, &index, &self.segments)
    }
}

fn own_labels(item: &Item) -> Vec<String> {
    let mut labels = if item.undated { Vec::new() } else { dates::terms_of(item.time).to_vec() };
    // A turn's id leads to `state.db`, and a term for each would make the index much slower to build.
    if !item.kind.is_turn() {
        labels.extend([label::id(&item.id), label::kind(item.kind)]);
    }
    let fixed_error = item.fix.as_ref().and_then(|_| error_signature(&item.detail));
    labels.extend(fixed_error.map(|signature| label::fixed_error(&signature)));
    labels
}
