//! Finds the passages of a text that are a purged text: copies of it, and rewordings that say no more.
//!
//! Erasing cannot be undone, so a shared word or phrase is not enough. The less a phrase has of its
//! own, the closer to the entry's source it must stand.

use std::collections::BTreeSet;
use std::ops::Range;

use memcore::text::{self, Phrasing};

use super::closeness::Closeness;
use super::secrets::{self, Secret};
use super::sentence::{Sentence, sentences, stems_of};

/// A sentence this long is not said twice by chance.
const DISTINCT_CHARS: usize = 40;
/// With fewer content words, a phrase is as common as "run the tests".
const DISTINCT_WORDS: usize = 3;
/// In a shorter sentence, one other word makes another fact.
const WORDS_TO_VARY_ONE: usize = 6;

#[derive(Default)]
pub(super) struct Finder {
    phrases: Vec<Phrase>,
    secrets: Vec<Secret>,
    copies_only: bool,
}

struct Phrase {
    words: Vec<String>,
    stems: BTreeSet<String>,
    phrasing: Phrasing,
    /// How close to the source a copy inside a longer sentence must be, to be erased.
    copy_from: Closeness,
    rewording_from: Closeness,
    is_whole_entry: bool,
}

#[derive(Debug)]
pub(super) struct Passage {
    /// It never crosses the end of a line.
    pub span: Range<usize>,
    pub sentence: Range<usize>,
}

impl Finder {
    /// Makes a finder of exact copies only, for erasing when there is nobody to ask.
    pub fn of_copies() -> Self {
        Self { copies_only: true, ..Self::default() }
    }

    pub fn add_entry(&mut self, entry: &str) {
        let parts = sentences(entry);
        let stems = stems_of(&text::words(entry)).len();
        let copy_from = match stems {
            _ if stems >= DISTINCT_WORDS || parts.iter().any(secrets::is_specific) => Closeness::Elsewhere,
            2 => Closeness::Source,
            _ => Closeness::Message,
        };
        self.add(entry, copy_from, Closeness::Elsewhere, true);
        for part in &parts {
            self.secrets.extend(secrets::in_entry(part));
            if let Some((value, from)) = secrets::stated_phrase(entry, part).filter(|_| !self.copies_only) {
                self.add(value, from, Closeness::Message, false);
            }
            let from = match part.stems.len() {
                _ if is_distinct(part) => Closeness::Elsewhere,
                DISTINCT_WORDS.. => Closeness::Source,
                _ => Closeness::Message,
            };
            if parts.len() > 1 {
                self.add(&entry[part.span.clone()], from, from, false);
            }
        }
    }

    /// Adds a topic file's distinctive sentences. It also has headings and commands that anyone might write.
    pub fn add_detail(&mut self, detail: &str) {
        for part in sentences(detail).iter().filter(|part| is_distinct(part)) {
            self.secrets.extend(secrets::in_detail(part));
            self.add(&detail[part.span.clone()], Closeness::Elsewhere, Closeness::Source, false);
        }
    }

    pub fn add_evidence(&mut self, quotation: &str) {
        for part in sentences(quotation) {
            let from =
                if part.stems.len() >= DISTINCT_WORDS { Closeness::Source } else { Closeness::Message };
            self.add(&quotation[part.span], from, from, false);
        }
    }

    fn add(&mut self, phrase: &str, copy_from: Closeness, rewording_from: Closeness, is_whole_entry: bool) {
        let words = super::sentence::words_of(phrase);
        if !words.is_empty() {
            let (stems, phrasing) = (stems_of(&words), Phrasing::of(phrase));
            self.phrases.push(Phrase { words, stems, phrasing, copy_from, rewording_from, is_whole_entry });
        }
    }

    /// Tells whether the passage has the words of an entry and no other, so that the user has seen it.
    pub fn is_entry(&self, passage: &str) -> bool {
        let words = super::sentence::words_of(passage);
        self.phrases.iter().any(|phrase| phrase.is_whole_entry && phrase.words == words)
    }

    /// Tells whether the text has a long word of an entry, which may be the name that the user wanted gone.
    pub fn shares_rare_word(&self, text: &str) -> bool {
        let lower = text.to_lowercase();
        let mut words =
            self.phrases.iter().filter(|phrase| phrase.is_whole_entry).flat_map(|phrase| &phrase.stems);
        words.any(|word| word.chars().count() >= secrets::RARE_CHARS && lower.contains(word))
    }

    /// Returns the passages in order, with no overlap.
    pub fn find(&self, text: &str, closeness: Closeness) -> Vec<Passage> {
        let lower = text.to_lowercase();
        let phrases: Vec<&Phrase> = self.phrases.iter().filter(|phrase| phrase.may_be_in(&lower)).collect();
        let secrets: Vec<&Secret> =
            self.secrets.iter().filter(|secret| !self.copies_only && secret.may_be_in(&lower)).collect();
        if phrases.is_empty() && secrets.is_empty() {
            return Vec::new();
        }
        let sentences = sentences(text);
        // Across sentences, since an entry may have several, and a copy may be wrapped.
        let words: Vec<&String> = sentences.iter().flat_map(|sentence| &sentence.words).collect();
        let places: Vec<&Range<usize>> = sentences.iter().flat_map(|sentence| &sentence.places).collect();
        let mut marks = vec![false; words.len()];
        for phrase in phrases.iter().filter(|phrase| closeness >= phrase.copy_from) {
            for (at, window) in words.windows(phrase.words.len()).enumerate() {
                let last = at + window.len() - 1;
                if window.iter().copied().eq(&phrase.words)
                    && phrase.agrees_with(&text[places[at].start..places[last].end])
                {
                    marks[at..=last].fill(true);
                }
            }
        }

        let (mut passages, mut rest) = (Vec::new(), marks.as_mut_slice());
        for sentence in &sentences {
            let (marks, later) = rest.split_at_mut(sentence.words.len());
            rest = later;
            let is_quoted = closeness == Closeness::Message && marks.contains(&true);
            secrets.iter().for_each(|secret| secret.mark(sentence, closeness, marks));
            let is_reworded = |phrase: &&Phrase| {
                closeness >= phrase.rewording_from
                    && (sentence.words == phrase.words
                        || !self.copies_only && phrase.is_reworded_by(sentence, closeness))
                    && phrase.agrees_with(&text[sentence.span.clone()])
            };
            if is_quoted || phrases.iter().any(is_reworded) {
                marks.fill(true);
            }
            let passage = |span| Passage { span, sentence: sentence.span.clone() };
            passages.extend(sentence.marked_spans(marks).into_iter().map(passage));
        }
        passages
    }
}

fn is_distinct(sentence: &Sentence) -> bool {
    secrets::is_specific(sentence) || sentence.words.concat().len() >= DISTINCT_CHARS
}

impl Phrase {
    /// Spares most texts from being split into words.
    fn may_be_in(&self, lower: &str) -> bool {
        let mut missing = self.stems.iter().filter(|stem| stem.is_ascii() && !lower.contains(*stem));
        missing.nth(self.stems.len() / 4).is_none()
    }

    /// Tells whether the sentence has this phrase's content words and few others. Near the source it may also lack a few.
    fn is_reworded_by(&self, sentence: &Sentence, closeness: Closeness) -> bool {
        let count = self.stems.len();
        let missing: Vec<&String> = self.stems.difference(&sentence.stems).collect();
        let added = sentence.stems.difference(&self.stems).count();
        let (may_lack, may_add) = match closeness {
            Closeness::Elsewhere => (0, count.saturating_sub(1) / 2),
            _ if added > 0 && count < WORDS_TO_VARY_ONE => (0, count.saturating_sub(2)),
            _ => (count / 4, count.saturating_sub(2)),
        };
        count > 1
            && missing.len() <= may_lack
            && added <= may_add
            && !missing.iter().any(|stem| stem.contains(char::is_numeric))
    }

    /// The same words may be swapped or negated, or spell another flag.
    fn agrees_with(&self, text: &str) -> bool {
        !self.phrasing.contradicts(&Phrasing::of(text))
    }
}

#[cfg(test)]
mod tests {
    use super::Closeness::{Elsewhere, Message, Source};
    use super::*;

    fn erased(entry: &str, text: &str, closeness: Closeness) -> String {
        let mut finder = Finder::default();
        finder.add_entry(entry);
        let mut text = text.to_owned();
        for passage in finder.find(&text.clone(), closeness).into_iter().rev() {
            text.replace_range(passage.span, "_");
        }
        text
    }

    #[test]
    fn a_copy_or_a_rewording_goes_and_the_rest_of_its_sentence_stays() {
        for (entry, text, left) in [
            (
                "Use python3 for scripts.",
                "Hello. Please always use python3 for scripts! Bye.",
                "Hello. _ Bye.",
            ),
            ("Use python3 for scripts.", "- For scripts, we are using Python3.", "- _"),
            (
                "Use python3 for scripts.",
                "Use python3 for scripts and Go for servers.",
                "_ and Go for servers.",
            ),
            ("Deploys go out on Fridays.", "Mind that deploys go\nout on Fridays.", "_\n_"),
            ("PIN 4471", "My pin is 4471.", "_"),
            ("PIN 4471", "Run unlock --pin=4471 at the gate.", "Run unlock --_ at the gate."),
            ("Add the Falcon customer discount", "Added the Falcon customer discount.", "_"),
            ("Gone.", "Gone. The file is gone.", "_ The file is gone."),
            ("The door code is 4471. Run the tests.", "The door code is 4471. Run the tests.", "_ _"),
            (
                "The door code is 4471. Run the tests.",
                "The door code is 4471. Run the linter.",
                "_ Run the linter.",
            ),
            ("The door code is mauve. Run the tests.", "The door code is mauve.", "_"),
            (
                "The gate code is ZX-4471-QP.",
                "Kim typed ZX-4471-QP at the gate twice.",
                "Kim typed _ at the gate twice.",
            ),
            (
                "The wifi password is swordfish.",
                "Kim gave guests swordfish as password.",
                "Kim gave guests _ as password.",
            ),
            ("The API key is zq7walrus9.", "Kim pasted zq7walrus9 into Slack.", "Kim pasted _ into Slack."),
            ("The safe code is 12-34-56", "It opened with 12-34-56 at 12:34.", "It opened with _ at 12:34."),
            ("Kim's phone is +49 170 555 12", "Call 49 170 555 12 at noon.", "Call _ at noon."),
            ("Kim's email: kim@acme.example", "Ask Kim at kim@acme.example today.", "Ask Kim at _ today."),
            ("Use ruff for linting.", "[erased] Use ruff for linting.", "[erased] _"),
            ("门禁密码是四四七一。", "好的。门禁密码是四四七一。再见。", "好的。_再见。"),
        ] {
            assert_eq!(erased(entry, text, Elsewhere), left, "{entry}");
        }
    }

    #[test]
    fn what_only_shares_words_stays_even_in_the_source_session() {
        for (entry, text) in [
            ("Use python3 for scripts.", "python3 manage.py migrate"),
            ("Use python3 for scripts.", "The scripts fail under python3."),
            ("Use python3 for scripts.", "Use python2 for scripts."),
            ("Use python3 for scripts.", "For scripts, never use python3."),
            ("Hash uploads with sha256.", "The sha256 of the release differs."),
            ("Use pnpm, not npm.", "Use npm, not pnpm."),
            ("Back up the product database nightly", "Back up the production database nightly."),
            ("Delete with git branch -d.", "Delete with git branch -D."),
            ("Lint before tests.", "Tests before lint."),
            ("Staging deploys run on Fridays.", "Production deploys run on Fridays."),
            ("The staging database listens on port 5432.", "Local postgres on port 5432 was down."),
            ("Write new code in python3.", "The code needs python3 and a venv."),
            ("The door code is 4471. Run the tests.", "Then run the tests and deploy."),
            ("The door code is 4471. Run the tests.", "Run the tests."),
            ("The door code is 4471.", "The door code is 44712."),
            ("The release date is 2031-05-06.", "Logs of 2031-05-06 are missing."),
            ("The password is required.", "A review is required."),
            ("The primary key is user_id.", "Join on user_id."),
            ("Postgres", "Postgres was slow today."),
            ("---", "--- and more"),
        ] {
            assert_eq!(erased(entry, text, Source), text, "{entry}");
        }
    }

    #[test]
    fn more_goes_the_closer_it_stands_to_the_source() {
        for (entry, text, from) in [
            ("The alarm word is quokkaberry.", "Say quokkaberry if asked.", Source),
            ("PIN 4471", "Kim typed 4471 twice.", Source),
            ("The safe opens with 4471.", "Recorded that 4471 unlocks the office safe.", Source),
            ("The vault is behind the zanzibar door.", "It is behind the zanzibar door.", Source),
            ("Run the tests.", "Then run the tests and deploy to staging.", Source),
            ("Kim has the keys. Run the full tests.", "Run the full tests.", Source),
            ("The door code is 4471. Run the tests.", "Run the tests.", Message),
        ] {
            for closeness in [Elsewhere, Source, Message] {
                assert_eq!(erased(entry, text, closeness) != text, closeness >= from, "{text} {closeness:?}");
            }
        }
    }
}
