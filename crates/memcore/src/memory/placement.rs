//! Chooses where a new entry goes: in its section if it can, and always where the client loads it.

use std::collections::HashSet;

use super::draft::{Place, SEPARATOR, Unit};
use super::entry::same_title;
use super::{Document, Draft, Entry, PIN};

/// An offset, and the framing that goes before and after an entry there.
struct Spot {
    at: usize,
    before: String,
    after: &'static str,
}

impl Draft {
    /// Adds one line of text as a list item.
    pub fn add(&mut self, section: &str, text: &str) {
        let mut bullets = self.document().entries().iter().map(|entry| entry.marker.trim());
        let bullet = bullets.find(|marker| ["-", "*", "+"].contains(marker)).unwrap_or("-");
        self.add_raw(Some(section), &format!("{bullet} {text}\n"));
    }

    /// Adds an entry's exact lines.
    pub fn add_raw(&mut self, section: Option<&str>, raw: &str) {
        self.insert(&Place { section: section.map(str::to_owned), ..Place::default() }, raw, true);
    }

    /// Adds an entry's exact lines below the entry with the key `above`, or else in its section, loaded or not.
    pub fn add_below(&mut self, above: Option<&str>, section: Option<&str>, raw: &str) {
        let anchor = above.and_then(|key| self.document().find(key));
        let after = anchor.filter(|entry| entry.section.as_deref() == section).map(|entry| entry.key.clone());
        self.insert(&Place { section: section.map(str::to_owned), after, twins: 0 }, raw, false);
    }

    /// Adds an entry's exact lines to the end of a main section, or of the file. A subsection of the same title
    /// is about something narrower, and does not count.
    pub fn add_last(&mut self, title: &str, raw: &str) {
        let (document, end) = (self.document(), self.text().len());
        let mut spots = Vec::new();
        let mut headings = document.headings.iter();
        if let Some(heading) =
            headings.find(|heading| heading.level <= 2 && same_section(&heading.title, title))
        {
            let body = heading.span.end..headings.next().map_or(end, |next| next.span.start);
            let last = document.entries().iter().rfind(|entry| body.contains(&entry.span.start));
            spots = spots_at(document, last.map_or(body.start, |entry| entry.span.end));
        }
        spots.push(spot_under_new_heading(document, end, title, ""));
        spots.extend(spots_at_top(document, Some(title)));
        self.insert_at_first(
            &spots,
            &Place { section: Some(title.to_owned()), ..Place::default() },
            raw,
            false,
        );
    }

    /// Fills a blank file with another's text, entry by entry, so that each can be undone by itself.
    pub fn fill_from(&mut self, other: &Document) {
        self.splice(0..self.text().len(), "", Unit::Framing);
        let mut copy =
            |text: &str, unit| self.splice_exactly(self.text().len()..self.text().len(), text, unit);
        let mut copied = 0;
        for entry in other.entries() {
            copy(&other.text()[copied..entry.span.start], Unit::Framing);
            copy(other.raw(entry), Unit::Entry(Place::of(other, entry)));
            copied = entry.span.end;
        }
        copy(&other.text()[copied..], Unit::Framing);
    }

    /// Moves these entries up if they lie past the load limits, as far as there is room for them all.
    pub fn keep_loaded(&mut self, keys: &HashSet<String>) {
        let mut keys = keys.clone();
        for _ in 0..keys.len() {
            let document = self.document();
            let (loaded, unloaded) = (document.loaded_entries(), document.unloaded_entries());
            let is_stranded = |entry: &&Entry| {
                let is_as_good = |copy: &Entry| copy.key == entry.key && (copy.pinned || !entry.pinned);
                keys.contains(&entry.key) && !loaded.iter().any(is_as_good)
            };
            let Some(stranded) = unloaded.iter().find(is_stranded).cloned() else { return };
            if loaded.iter().all(|entry| keys.contains(&entry.key)) && !loaded.is_empty() {
                return;
            }
            // An entry that its heading pins needs a pin of its own where the heading cannot follow.
            let raw = document.raw(&stranded).to_owned();
            let with_pin = stranded.with_pin(&raw).filter(|_| stranded.pinned);
            match [raw].into_iter().chain(with_pin).find_map(|raw| self.moved_to_top(&stranded, &raw)) {
                Some(moved) => *self = moved,
                None => drop(keys.remove(&stranded.key)),
            }
        }
    }

    /// Returns a draft with the entry at the top, or `None` if the move would unpin an entry.
    fn moved_to_top(&self, entry: &Entry, raw: &str) -> Option<Self> {
        let mut moved = self.clone();
        moved.remove(std::slice::from_ref(entry));
        let spots = spots_at_top(moved.document(), entry.section.as_deref());
        let place = Place { section: entry.section.clone(), ..Place::default() };
        moved.insert_at_first(&spots, &place, raw, true);
        let pins = |draft: &Self| draft.document().entries().iter().filter(|entry| entry.pinned).count();
        (pins(&moved) >= pins(self)).then_some(moved)
    }

    pub(super) fn insert(&mut self, place: &Place, raw: &str, must_load: bool) {
        let document = self.document();
        let anchor = place.after.as_deref().and_then(|key| document.find(key));
        let mut spots = anchor.map(|anchor| spots_at(document, anchor.span.end)).unwrap_or_default();
        spots.extend(spots_in_section(document, place.section.as_deref()));
        spots.extend(spots_at_top(document, place.section.as_deref()));
        self.insert_at_first(&spots, place, raw, must_load);
    }

    /// Inserts at the first spot where the entry parses as one entry and every other entry stays the same.
    fn insert_at_first(&mut self, spots: &[Spot], place: &Place, raw: &str, must_load: bool) {
        let raw = if raw.ends_with('\n') { raw.to_owned() } else { format!("{raw}\n") };
        let key = Document::first_entry(&raw).map(|entry| entry.key).unwrap_or_default();
        let may_be_pinned =
            raw.contains(PIN) || place.section.as_ref().is_some_and(|title| title.contains(PIN));
        let suits = |spot: &&Spot, must_load: bool| {
            let (above, below) = self.text().split_at(spot.at);
            let inserted = self.with_line_endings(&format!("{}{raw}{}", spot.before, spot.after));
            let trial = Document::parse([above, &inserted, below].concat());
            let Some(new) = trial.entries().iter().find(|entry| entry.span.start >= spot.at) else {
                return false;
            };
            let others =
                trial.entries().iter().filter(|entry| entry.span != new.span).map(|entry| &entry.key);
            new.key == key
                && (may_be_pinned || !new.pinned)
                && others.eq(self.document().entries().iter().map(|entry| &entry.key))
                && (!must_load || new.span.end <= trial.loaded_length())
        };
        let first_suitable = |must_load| spots.iter().find(|spot| suits(spot, must_load));
        let spot = first_suitable(must_load).or_else(|| first_suitable(false));
        let Some(spot) = spot.or(spots.last()) else { return };

        let place = Place { twins: self.document().copies(&key), ..place.clone() };
        let mut at = spot.at;
        for (text, unit) in
            [(&*spot.before, Unit::Framing), (&raw, Unit::Entry(place)), (spot.after, Unit::Framing)]
        {
            let length = self.text().len();
            self.splice(at..at, text, unit);
            at += self.text().len() - length;
        }
    }
}

/// Compares sections. A pinned heading pins everything below it, so it differs from an unpinned one.
fn same_section(one: &str, other: &str) -> bool {
    same_title(one, other) && one.contains(PIN) == other.contains(PIN)
}

/// Lists the spots after the section's last item, under its heading, or in a new section at the end.
fn spots_in_section(document: &Document, section: Option<&str>) -> Vec<Spot> {
    let end = document.text().len();
    let Some(title) = section else {
        let unheaded = document.entries().iter().take_while(|entry| entry.section.is_none()).last();
        return unheaded.map(|entry| spots_at(document, entry.span.end)).unwrap_or_default();
    };
    let mut spots = Vec::new();
    for (at, heading) in document.headings.iter().enumerate() {
        if same_section(&heading.title, title) {
            let body = heading.span.end..document.headings.get(at + 1).map_or(end, |next| next.span.start);
            let items = document.entries().iter().filter(|entry| body.contains(&entry.span.start));
            let last_item = items.rev().find(|entry| !entry.marker.is_empty());
            spots.extend(last_item.map(|item| spots_at(document, item.span.end)).unwrap_or_default());
            spots.extend(spots_at(document, body.start));
        }
    }
    if spots.is_empty() {
        spots.push(spot_under_new_heading(document, end, title, ""));
    }
    spots
}

/// Lists the spots in a new section before all others, and then those above the first entry.
fn spots_at_top(document: &Document, section: Option<&str>) -> Vec<Spot> {
    let first_entry = document.entries().first().map_or(document.text().len(), |entry| entry.span.start);
    let first_section = document.headings.iter().find(|heading| heading.level > 1);
    let mut spots = match first_section.zip(section) {
        Some((first, title)) if same_section(&first.title, title) => spots_at(document, first.span.end),
        Some((first, title)) => vec![spot_under_new_heading(document, first.span.start, title, "\n")],
        None => Vec::new(),
    };
    // Entries above the first section may fill most of the file, and moving just below them gains little.
    spots.retain(|spot| document.entries().partition_point(|entry| entry.span.start < spot.at) <= 5);
    let top = first_section.map_or(first_entry, |first| first.span.start.min(first_entry));
    spots.extend(spots_at(document, top));
    spots.extend(spots_at(document, document.body_start));
    spots
}

/// Lists the spots at one offset, with more and more spacing to keep the entry apart from its neighbours.
fn spots_at(document: &Document, at: usize) -> Vec<Spot> {
    let newline = missing_newline(document, at);
    let spacings = [("", ""), ("", "\n"), ("\n", ""), ("\n", "\n"), ("\n", SEPARATOR)];
    spacings.map(|(before, after)| Spot { at, before: format!("{newline}{before}"), after }).into()
}

fn spot_under_new_heading(document: &Document, at: usize, title: &str, after: &'static str) -> Spot {
    let above = &document.text()[..at];
    let is_spaced = above.is_empty() || above.ends_with("\n\n") || above.ends_with("\n\r\n");
    let before =
        format!("{}{}## {title}\n", missing_newline(document, at), if is_spaced { "" } else { "\n" });
    Spot { at, before, after }
}

fn missing_newline(document: &Document, at: usize) -> &'static str {
    if at == 0 || document.text()[..at].ends_with('\n') { "" } else { "\n" }
}
