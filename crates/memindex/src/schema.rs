//! Defines how an item is laid out in tantivy.

use serde::{Deserialize, Serialize};
use tantivy::schema::{FAST, Field, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions};

use crate::{Kind, Owner, SessionKind};

/// Raise this with any change to the fields, the terms, the chunks or what is indexed: the index is then rebuilt.
pub(crate) const VERSION: u32 = 4;
pub(crate) const ATTRIBUTES: &str = "facts";
pub(crate) const EMBEDDING_KEY: &str = "embedding_key";
pub(crate) const TIME: &str = "time";

/// The data that is stored with each commit.
#[derive(Serialize, Deserialize)]
pub(crate) struct Payload {
    pub version: u32,
    /// The writer's own record of how much it has indexed.
    pub bookmark: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Fields {
    /// The terms, which arrive already analysed and separated by spaces.
    pub words: Field,
    /// Terms that are looked up whole: see `label`, and dates.
    pub labels: Field,
    pub attributes: Field,
    pub time: Field,
    pub embedding_key: Field,
    /// The `Item`, as JSON.
    pub item: Field,
}

pub(crate) fn schema() -> (Schema, Fields) {
    let indexed = |tokenizer, option, has_lengths| {
        let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer).set_index_option(option);
        TextOptions::default().set_indexing_options(indexing.set_fieldnorms(has_lengths))
    };
    let mut schema = Schema::builder();
    let fields = Fields {
        words: schema.add_text_field("words", indexed("whitespace", IndexRecordOption::WithFreqs, true)),
        labels: schema.add_text_field("labels", indexed("raw", IndexRecordOption::Basic, false)),
        attributes: schema.add_u64_field(ATTRIBUTES, FAST),
        time: schema.add_i64_field(TIME, FAST),
        embedding_key: schema.add_u64_field(EMBEDDING_KEY, FAST),
        item: schema.add_bytes_field("item", STORED),
    };
    (schema.build(), fields)
}

pub(crate) mod label {
    /// Labels the items that are replaced or removed together: a file, a session, or a passage of one.
    pub fn source(name: &str) -> String {
        format!("source {name}")
    }

    pub fn id(id: &str) -> String {
        format!("id {id}")
    }

    pub fn kind(kind: crate::Kind) -> String {
        format!("kind {}", kind.name())
    }

    pub fn fixed_error(signature: &str) -> String {
        format!("error {signature}")
    }
}

/// Holds all that ranking must know of an item, packed so that it costs one read.
///
/// A passage is a run of messages that were added together, and so have consecutive document numbers. Any
/// other item is a passage by itself.
#[derive(Clone, Copy)]
pub(crate) struct Attributes {
    /// See `Attributes::owner_hash`.
    pub owner: u32,
    pub kind: Kind,
    pub session_kind: SessionKind,
    pub is_from_user: bool,
    /// How many items of the passage come before and after this one.
    pub before: u8,
    pub after: u8,
    /// The number of terms in the passage.
    pub passage_length: u16,
}

impl Attributes {
    /// Hashes an owner into 24 bits. Two owners may share a hash, so a hit's owner is checked again once it
    /// is read.
    pub fn owner_hash(owner: &Owner) -> u32 {
        u32::from_str_radix(&memcore::text::fingerprint(owner.key())[..6], 16).unwrap_or(0)
    }

    pub fn pack(self) -> u64 {
        let [a, b, c, _] = self.owner.to_le_bytes();
        let [low, high] = self.passage_length.to_le_bytes();
        let kinds = u8::from(self.is_from_user) << 7 | (self.session_kind as u8) << 4 | self.kind as u8;
        u64::from_le_bytes([self.before, self.after, kinds, low, high, a, b, c])
    }

    pub fn unpack(packed: u64) -> Self {
        let [before, after, kinds, low, high, a, b, c] = packed.to_le_bytes();
        let kind = Kind::ALL.get(usize::from(kinds & 0xf)).copied().unwrap_or(Kind::Overview);
        let session_kind = SessionKind::ALL.get(usize::from(kinds >> 4 & 7)).copied().unwrap_or_default();
        let owner = u32::from_le_bytes([a, b, c, 0]);
        let passage_length = u16::from_le_bytes([low, high]);
        Self { owner, kind, session_kind, is_from_user: kinds >> 7 == 1, before, after, passage_length }
    }
}
