//! Decodes the client's records permissively. Bulky fields stay raw until they are needed.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::jsonl::repair_unicode;

/// How often to look for the start of a record in one damaged line.
const MAX_SALVAGE_ATTEMPTS: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Record<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    pub uuid: Option<&'a str>,
    parent_uuid: Option<&'a str>,
    turn_position: Option<&'a RawValue>,
    pub timestamp: Option<&'a str>,
    #[serde(borrow)]
    pub git_branch: Option<Cow<'a, str>>,
    pub is_sidechain: Option<bool>,
    pub is_meta: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub is_visible_in_transcript_only: Option<bool>,
    pub is_api_error_message: Option<bool>,
    pub message: Option<Message<'a>>,
    pub origin: Option<&'a RawValue>,
    pub prompt_source: Option<&'a RawValue>,
    pub turn_origin: Option<&'a RawValue>,
    pub row_source: Option<&'a RawValue>,
    pub entrypoint: Option<&'a RawValue>,
    /// What a `queue-operation` record does, and why.
    pub operation: Option<&'a RawValue>,
    pub reason: Option<&'a RawValue>,
    /// The text of a `queue-operation` or `system` record.
    pub content: Option<&'a RawValue>,
    pub attachment: Option<&'a RawValue>,
    pub tool_use_result: Option<&'a RawValue>,
    pub plan_content: Option<&'a RawValue>,
    /// The session's name for its plan file.
    pub slug: Option<&'a RawValue>,
    pub user_feedback: Option<&'a RawValue>,
    pub forked_from: Option<&'a RawValue>,
    pub custom_title: Option<&'a RawValue>,
    pub ai_title: Option<&'a RawValue>,
    /// An older client's title, and the last record of the conversation that it is for.
    pub summary: Option<&'a RawValue>,
    pub leaf_uuid: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message<'a> {
    pub model: Option<Cow<'a, str>>,
    #[serde(borrow)]
    pub content: Content<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Block<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    pub text: String,
    pub id: &'a str,
    pub name: &'a str,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: &'a str,
    pub content: Option<&'a RawValue>,
    pub is_error: Option<bool>,
}

/// A list of blocks. A bare string is one text block.
#[derive(Default)]
pub(super) struct Content<'a>(pub Vec<Block<'a>>);

impl Record<'_> {
    /// Returns the parent's id, which is empty for the session's first prompt. A record with no parent need
    /// not be that: the chain may have broken, and taking that for a rewind would lose all the words before
    /// it.
    pub fn parent(&self) -> Option<&str> {
        let is_first = |position: serde_json::Value| position["promptIndex"] == 1;
        self.parent_uuid.or_else(|| decode(self.turn_position).is_some_and(is_first).then_some(""))
    }
}

impl Content<'_> {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|block| block.kind == "text").map(|block| block.text.as_str())
    }

    pub fn joined(&self) -> String {
        self.texts().collect::<Vec<_>>().join("\n")
    }
}

/// Decodes a raw field, if it has the expected shape.
pub(super) fn decode<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

/// Visits each record on a line, even beside damage, and returns whether the line was intact.
pub(super) fn for_each_record(line: &[u8], mut visit: impl FnMut(Record<'_>)) -> bool {
    let line = repair_unicode(line);
    let mut rest = line.trim_start_matches('\u{feff}').trim_ascii();
    let mut intact = true;
    for _ in 0..MAX_SALVAGE_ATTEMPTS {
        if rest.is_empty() {
            return intact;
        }
        let mut records = serde_json::Deserializer::from_str(rest).into_iter::<Record>();
        let record = records.next().and_then(Result::ok).filter(|_| rest.starts_with('{'));
        let after = rest[records.byte_offset()..].trim_ascii_start();
        // After damage, an object followed by `,` or `}` is a part of some record and not a record.
        match record.filter(|_| intact || after.is_empty() || after.starts_with(['{', '\0'])) {
            Some(record) => {
                visit(record);
                rest = after;
            }
            None if is_ignored_record(rest) => return intact,
            None => {
                intact = false;
                rest = next_record_start(rest);
            }
        }
    }
    false
}

/// Recognises a valid record of a type that we do not read, whose fields may have any shape.
fn is_ignored_record(json: &str) -> bool {
    #[derive(Deserialize)]
    struct Typed {
        r#type: String,
    }
    serde_json::from_str(json).is_ok_and(|Typed { r#type }| !matches!(r#type.as_str(), "user" | "assistant"))
}

fn next_record_start(damaged: &str) -> &str {
    let mut objects = damaged.match_indices("{\"").filter(|(at, _)| *at > 0).map(|(at, _)| &damaged[at..]);
    let starts_record =
        |json: &&str| ["parentUuid\"", "type\"", "uuid\""].iter().any(|key| json[2..].starts_with(key));
    objects.find(starts_record).unwrap_or_default()
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string or a list of blocks")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Content(vec![Block { kind: "text".into(), text: text.to_owned(), ..Block::default() }]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(blocks)).map(Content)
    }
}
