//! Finds the entries and headings of any Markdown file, with their exact places.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::entry::{Entry, PIN, marker_length};
use super::topic;
use crate::front_matter;
use crate::redact::{Unclosed, private_spans};
use crate::text::Sketch;

#[derive(Clone, Debug)]
pub(super) struct Heading {
    pub span: Range<usize>,
    pub level: usize,
    pub title: String,
}

#[derive(Clone, Debug, Default)]
pub struct Document {
    text: String,
    entries: Vec<Entry>,
    pub(super) headings: Vec<Heading>,
    /// Where the front matter ends.
    pub(super) body_start: usize,
    /// Comments that start a line, which the client drops before it counts.
    pub(super) comments: Vec<Range<usize>>,
}

impl Document {
    /// Counts the headings with this title.
    pub fn headings_titled(&self, title: &str) -> usize {
        self.headings.iter().filter(|heading| heading.title == title).count()
    }

    /// Returns the title of the heading above the one that an entry stands under.
    pub fn outer_section(&self, entry: &Entry) -> Option<&str> {
        let mut above = self.headings.iter().rev().filter(|heading| heading.span.start < entry.span.start);
        let own = above.next()?;
        above.find(|heading| heading.level < own.level).map(|heading| &*heading.title)
    }

    pub fn parse(text: impl Into<String>) -> Self {
        let text = text.into();
        let body_start = front_matter::length(&text);
        let mut document = Self { body_start, ..Self::default() };
        let (mut depth, mut floor) = (0, body_start);
        // The blocks that a `<private>` span runs through are one entry, so that none is shown without its tags.
        let (is_private, mut private_from) = (inside_private(&text), None);
        for (event, range) in Parser::new_ext(&text[body_start..], Options::ENABLE_TABLES).into_offset_iter()
        {
            match event {
                // A list is only a wrapper: its items are the entries.
                Event::Start(Tag::List(_)) | Event::End(pulldown_cmark::TagEnd::List(_)) => {}
                Event::Start(tag) => {
                    depth += 1;
                    let range = (body_start + range.start).max(floor)..(body_start + range.end).max(floor);
                    if let Some(span) = whole_lines(&text, range).filter(|_| depth == 1) {
                        floor = span.end;
                        if is_private(span.end) {
                            private_from.get_or_insert(span.start);
                        } else if let Some(start) = private_from.take() {
                            document.add_entry(&text, start..span.end);
                        } else {
                            document.add_block(&text, &tag, span);
                        }
                    }
                }
                Event::End(_) => depth -= 1,
                _ => {}
            }
        }
        private_from.into_iter().for_each(|start| document.add_entry(&text, start..floor));
        Self { text, ..document }
    }

    pub(super) fn first_entry(lines: &str) -> Option<Entry> {
        Self::parse(lines).entries.into_iter().next()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Returns the entry's lines exactly as they stand.
    pub fn raw(&self, entry: &Entry) -> &str {
        &self.text[entry.span.clone()]
    }

    pub fn find(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    pub(super) fn copies(&self, key: &str) -> usize {
        self.entries.iter().filter(|entry| entry.key == key).count()
    }

    /// Finds what an edited entry has become: the candidate with its link, or the only similar one.
    pub fn successor<'a>(old_text: &str, candidates: &[&'a Entry]) -> Option<&'a Entry> {
        const MIN_SIMILARITY: f64 = 0.6;
        let only = |matches: &dyn Fn(&Entry) -> bool| {
            let mut found = candidates.iter().copied().filter(|entry| matches(entry));
            found.next().filter(|_| found.next().is_none())
        };
        let link = topic::link(old_text).map(|link| link.file);
        let old = Sketch::with_stop_words(old_text);
        only(&|entry| link.is_some() && topic::link(&entry.text).map(|link| link.file) == link).or_else(
            || only(&|entry| Sketch::with_stop_words(&entry.text).similarity(&old) >= MIN_SIMILARITY),
        )
    }

    /// Returns the span of each heading of this level with everything under it.
    pub(super) fn sections(&self, level: usize) -> Vec<Range<usize>> {
        let section = |(at, heading): (usize, &Heading)| {
            let next = self.headings[at + 1..].iter().find(|next| next.level <= level);
            heading.span.start..next.map_or(self.text.len(), |next| next.span.start)
        };
        self.headings.iter().enumerate().filter(|(_, heading)| heading.level == level).map(section).collect()
    }

    fn add_block(&mut self, text: &str, tag: &Tag, span: Range<usize>) {
        let raw = &text[span.clone()];
        match tag {
            Tag::Heading { level, .. } => {
                let title = raw.lines().next().unwrap_or_default().trim_matches(['#', ' ', '\t']).to_owned();
                self.headings.push(Heading { span, level: *level as usize, title });
            }
            Tag::HtmlBlock if raw.trim_start().starts_with("<!--") && raw.trim_end().ends_with("-->") => {
                self.comments.push(span);
            }
            Tag::Item | Tag::Paragraph => {
                // Markdown would run these lines into the note above, but people mean them as notes of their own.
                let starts_note =
                    |line: &str| line.starts_with(PIN) || line.starts_with('•') && marker_length(line) > 0;
                let (mut start, mut at) = (span.start, span.start);
                for line in raw.split_inclusive('\n') {
                    if at > start && starts_note(line) {
                        self.add_entry(text, start..at);
                        start = at;
                    }
                    at += line.len();
                }
                self.add_entry(text, start..span.end);
            }
            _ => self.add_entry(text, span),
        }
    }

    fn add_entry(&mut self, text: &str, span: Range<usize>) {
        let section = self.headings.last().map(|heading| heading.title.clone());
        self.entries.push(Entry::new(text, span, section));
    }
}

/// Tells whether an offset is between a `<private>` and its closing tag.
fn inside_private(text: &str) -> impl Fn(usize) -> bool + use<> {
    let spans = private_spans(text, Unclosed::Nothing);
    let (mut starts, mut ends): (Vec<_>, Vec<_>) =
        spans.into_iter().map(|span| (span.start, span.end)).unzip();
    starts.sort_unstable();
    ends.sort_unstable();
    move |at| starts.partition_point(|&start| start < at) > ends.partition_point(|&end| end <= at)
}

/// Widens a block to whole lines, without the blank ones around it.
fn whole_lines(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let block = text.get(range.clone())?;
    let first = range.start + block.find(|character: char| !character.is_ascii_whitespace())?;
    let last = range.start + block.trim_ascii_end().len();
    let start = text[..first].rfind('\n').map_or(0, |newline| newline + 1);
    Some(start..text[last..].find('\n').map_or(text.len(), |newline| last + newline + 1))
}
