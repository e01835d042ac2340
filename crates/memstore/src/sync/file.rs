//! Gives a topic file, the decision log or an imported memory a version, and joins two versions of it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use memcore::Time;
use memcore::memory::topic;
use memcore::text::fingerprint;
use serde::{Deserialize, Serialize};

use crate::merge::{ImportedFile, common_lines, line_hash, merge_lines, says_something};

/// The machine that has synced less often has the common text among its last few.
const OUTLINES_KEPT: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct FileVersion {
    /// The ids of all edits that it holds. It replaces a version whose edits it all has.
    edits: BTreeSet<String>,
    /// Its text and the last few before it, newest first.
    outlines: Vec<Outline>,
    /// The hashes of the lines that were purged, by the edit that did it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    purged: BTreeMap<String, BTreeSet<String>>,
}

/// Stands for one text of a file. It has only hashes, so that a purge need not touch it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Outline {
    /// How many edits the text holds, and the last of them.
    edits: usize,
    heads: BTreeSet<String>,
    /// The lines of the front matter and of the body.
    parts: [String; 2],
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SyncedFile {
    pub version: FileVersion,
    /// Of a deleted file not even the name is left.
    pub content: Option<FileContent>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct FileContent {
    pub is_import: bool,
    pub name: String,
    pub modified: Option<Time>,
    pub text: String,
}

impl FileContent {
    pub fn to_imported(&self) -> ImportedFile {
        ImportedFile { modified: self.modified, ..ImportedFile::new(self.name.clone(), self.text.clone()) }
    }
}

impl FileVersion {
    /// Notes that the file has this text now, and returns the edit's id. An empty text deletes it.
    pub fn edit(&mut self, text: &str) -> String {
        let id = fingerprint(format!("{:?}{text}", self.edits));
        self.edits.insert(id.clone());
        self.add_outline([id.clone()].into(), text);
        id
    }

    pub fn purge(&mut self) {
        let lines = self
            .outlines
            .iter()
            .flat_map(|outline| outline.parts.iter().flat_map(|part| part.split_whitespace()));
        let (lines, id) = (lines.map(str::to_owned).collect(), self.edit(""));
        self.purged.insert(id, lines);
    }

    pub fn has_purges(&self) -> bool {
        !self.purged.is_empty()
    }

    fn add_outline(&mut self, heads: BTreeSet<String>, text: &str) {
        self.outlines.push(Outline { edits: self.edits.len(), heads, parts: hashes(text) });
        self.outlines.sort_by(|one, other| other.cmp(one));
        self.outlines.dedup();
        self.outlines.truncate(OUTLINES_KEPT);
    }

    /// Finds the latest text that both were made from. A copy that came by other ways is known by its lines.
    fn common_outline<'a>(&'a self, other: &'a Self) -> Option<&'a Outline> {
        let is_in = |version: &Self, outline: &Outline| outline.heads.is_subset(&version.edits);
        let all = self.outlines.iter().chain(&other.outlines);
        let copied = |copy: &'a Self, from: &Self| {
            copy.outlines.first().filter(|own| from.outlines.iter().any(|earlier| earlier.parts == own.parts))
        };
        let common = all.filter(|outline| is_in(self, outline) && is_in(other, outline)).max();
        common.or_else(|| copied(other, self)).or_else(|| copied(self, other))
    }
}

impl SyncedFile {
    pub fn text(&self) -> &str {
        self.content.as_ref().map_or("", |content| &content.text)
    }

    /// Returns a test for the lines that were purged here without the other version's knowledge, and not added again.
    pub fn purged_since(&self, other: &FileVersion) -> impl Fn(&str) -> bool + use<> {
        let unknown = self.version.purged.iter().filter(|(edit, _)| !other.edits.contains(*edit));
        let mut hashes: HashSet<String> = unknown.flat_map(|(_, lines)| lines.iter().cloned()).collect();
        self.text().lines().for_each(|line| _ = hashes.remove(&line_hash(line)));
        move |line| says_something(line) && hashes.contains(&line_hash(line))
    }

    /// Applies the edits of both. A deletion gives way to an edit that it has not seen, but purged lines stay out.
    pub fn join(&mut self, mut other: Self) {
        let rank = |file: &Self| (file.version.edits.len(), fingerprint(file.text()));
        if rank(&other) > rank(self) {
            std::mem::swap(self, &mut other);
        }
        if self.version.edits.is_superset(&other.version.edits) {
            return;
        }
        let base = self.version.common_outline(&other.version);
        let shared = self.version.edits.intersection(&other.version.edits).count();
        let text = match (self.text(), other.text()) {
            ("", text) | (text, "") if base.is_some_and(|base| base.parts == hashes(text)) => String::new(),
            ("", text) | (text, "") => text.to_owned(),
            (one, other) if one == other => one.to_owned(),
            (one, other) => merge(base, base.is_some_and(|base| base.edits == shared), [one, other]),
        };
        let is_purged = [self.purged_since(&other.version), other.purged_since(&self.version)];
        let is_left = |line: &&str| !is_purged.iter().any(|is_purged| is_purged(line));
        let text = Some(String::from_iter(text.split_inclusive('\n').filter(is_left)))
            .filter(|text| text.lines().any(says_something));

        let (version, FileVersion { edits, outlines, purged }) = (&mut self.version, other.version);
        let heads = version
            .outlines
            .first()
            .into_iter()
            .chain(outlines.first())
            .flat_map(|outline| outline.heads.clone())
            .collect();
        version.edits.extend(edits);
        version.purged.extend(purged);
        version.outlines.extend(outlines);
        version.add_outline(heads, text.as_deref().unwrap_or_default());
        self.content = self
            .content
            .take()
            .or(other.content)
            .zip(text)
            .map(|(content, text)| FileContent { text, ..content });
    }
}

/// Splits a file into the lines inside its front matter, and those after it.
fn parts(text: &str) -> [Vec<&str>; 2] {
    let front = text.trim_end().strip_suffix(topic::body(text)).unwrap_or_default().trim_end();
    let inside = Vec::from_iter(front.lines().filter(|line| line.trim_end() != "---"));
    [inside, text[front.len()..].trim_matches('\n').lines().collect()]
}

fn hashes(text: &str) -> [String; 2] {
    parts(text).map(|lines| Vec::from_iter(lines.into_iter().map(line_hash)).join(" "))
}

fn merge(base: Option<&Outline>, is_latest: bool, texts: [&str; 2]) -> String {
    let [one, other] = texts.map(parts);
    let [mut front, mut body] = [0, 1].map(|part| {
        let sides = [&one[part][..], &other[part][..]];
        let hashes = base.map(|base| base.parts[part].split_whitespace().map(str::to_owned).collect());
        merge_lines(&hashes.unwrap_or_else(|| common_lines(sides)), is_latest, sides)
    });
    // YAML takes each field once.
    let mut fields = HashSet::new();
    front.retain(|line| {
        !line.is_empty() && line.split_once(':').is_none_or(|(field, _)| fields.insert(field))
    });
    if texts.iter().all(|text| !text.contains("\n\n\n")) {
        body.dedup_by(|one, other| one.is_empty() && other.is_empty());
    }
    let front = if front.is_empty() { String::new() } else { format!("---\n{}\n---\n\n", front.join("\n")) };
    format!("{front}{}\n", body.join("\n").trim_matches('\n'))
}
