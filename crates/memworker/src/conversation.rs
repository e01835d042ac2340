//! A span of turns as a model is shown it, and the search for quotations in what it was shown.

use std::collections::BTreeMap;

use memcore::transcript::paste::{self, Piece};
use memcore::transcript::{Kind, Turn};
use memcore::{Settings, text};

use crate::store::Span;

const COMMAND_CHARS: usize = 160;
const MIN_QUOTED_WORDS: usize = 3;
/// Allows for each turn's tags.
const FRAMING_BYTES: usize = 24;
const TAGS: [&str; 9] =
    ["journal", "user", "claude", "pasted", "ran", "edited", "conversation", "memory", "notes"];

/// One element of the prompt. Claude's replies between two messages of the user's are joined.
struct Passage {
    turn: Turn,
    shown: String,
}

pub(crate) struct Conversation {
    passages: Vec<Passage>,
}

/// Where a quotation stands.
pub(crate) struct Source<'a> {
    pub turn: &'a Turn,
    pub typed_by_user: bool,
}

impl Conversation {
    pub fn new(turns: Vec<Turn>, slice: Option<(usize, usize)>, settings: &Settings) -> Self {
        let mut passages: Vec<Passage> = Vec::new();
        for turn in turns {
            let Some(mut shown) = show(&turn, settings) else { continue };
            if let Some((start, end)) = slice {
                shown = shown.chars().take(end).skip(start).collect();
            }
            let mut this_exchange =
                passages.iter_mut().rev().take_while(|passage| !passage.turn.kind.is_user());
            if turn.kind == Kind::Reply
                && let Some(reply) = this_exchange.find(|passage| passage.turn.kind == Kind::Reply)
            {
                reply.shown += &format!("\n{shown}");
            } else if turn.kind.is_user()
                || !this_exchange.any(|seen| seen.turn.kind == turn.kind && seen.shown == shown)
            {
                passages.push(Passage { turn, shown });
            }
        }
        Self { passages }
    }

    pub fn user_messages(&self) -> usize {
        self.passages.iter().filter(|passage| passage.turn.kind.is_user()).count()
    }

    pub fn prose_bytes(&self) -> usize {
        self.passages
            .iter()
            .filter(|passage| passage.turn.kind.is_prose())
            .map(|passage| passage.shown.len())
            .sum()
    }

    pub fn first_turn(&self) -> Option<&Turn> {
        let mut turns = self.passages.iter().map(|passage| &passage.turn);
        turns.clone().find(|turn| turn.kind.is_user()).or_else(|| turns.next())
    }

    pub fn last_turn(&self) -> Option<&Turn> {
        self.passages.last().map(|passage| &passage.turn)
    }

    /// Swaps in shorter replies by their ids. The user's words cannot be reached this way.
    pub fn shorten_replies(&mut self, shorter: &BTreeMap<String, String>) {
        for passage in self.passages.iter_mut().filter(|passage| passage.turn.kind == Kind::Reply) {
            let reply = shorter.get(&reply_id(&passage.turn)).map(|reply| as_text(reply));
            if let Some(reply) =
                reply.filter(|reply| !reply.trim().is_empty() && reply.len() < passage.shown.len())
            {
                passage.shown = reply;
            }
        }
    }

    pub fn render(&self) -> String {
        let element = |Passage { turn, shown }: &Passage| match turn.kind {
            Kind::Prompt => format!("<user>{shown}</user>\n"),
            Kind::Rejection => {
                let call = text::short_line(&turn.detail, COMMAND_CHARS).replace(['"', '<', '>'], "'");
                let call = if call.is_empty() { call } else { format!(": {call}") };
                format!("<user refusing=\"a tool call{call}\">{shown}</user>\n")
            }
            Kind::Answer => format!("<claude>{}</claude>\n<user>{shown}</user>\n", as_text(&turn.detail)),
            Kind::Reply => format!("<claude id=\"{}\">{shown}</claude>\n", reply_id(turn)),
            Kind::FailedCommand => format!("<ran failed>{shown}</ran>\n"),
            Kind::Edit => format!("<edited>{shown}</edited>\n"),
            Kind::Command | Kind::MemoryRead | Kind::Skill | Kind::Agent => format!("<ran>{shown}</ran>\n"),
        };
        format!("<conversation>\n{}</conversation>\n", self.passages.iter().map(element).collect::<String>())
    }

    /// Of several places, the user's own latest words are taken.
    pub fn find(&self, quotation: &str) -> Option<Source<'_>> {
        let quotation = Quotation::new(quotation);
        let holds = |text: &str| quotation.is_in(text);
        let found =
            self.passages.iter().filter(|passage| holds(&passage.shown)).map(|Passage { turn, .. }| {
                let typed_by_user = turn.kind.is_user()
                    && paste::typed(&turn.text).iter().any(|typed| holds(&as_text(typed)));
                Source { turn, typed_by_user }
            });
        found.max_by_key(|source| source.typed_by_user)
    }
}

/// A model's evidence. It is found whatever its case and spacing, unless it is too short to show anything.
pub(crate) struct Quotation(Option<String>);

impl Quotation {
    pub fn new(quotation: &str) -> Self {
        let quotation = quotation.trim().trim_matches(['"', '“', '”']);
        let words = text::words(&quotation.replace(['\'', '’'], "")).len();
        Self((words >= MIN_QUOTED_WORDS).then(|| squeeze(quotation)))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|wanted| squeeze(text).contains(wanted))
    }
}

/// Divides turns into spans of at most one chunk each, ending before a user's message where it can.
pub(crate) fn chunks(turns: &[Turn], settings: &Settings) -> Vec<Span> {
    let limit = settings.learning.chunk_bytes;
    let whole = |turns: &[(u64, bool, usize)]| {
        Some(Span { first: turns.first()?.0, last: turns.last()?.0, slice: None })
    };
    let mut spans = Vec::new();
    let mut open = Vec::<(u64, bool, usize)>::new();
    let mut bytes = 0;
    for turn in turns {
        let shown = show(turn, settings).unwrap_or_default();
        let size = if shown.is_empty() { 0 } else { shown.len() + FRAMING_BYTES };
        while bytes + size > limit && !open.is_empty() {
            let exchange = open
                .iter()
                .rposition(|&(_, is_user, _)| is_user)
                .filter(|&at| at > 0 && !turn.kind.is_user());
            let rest = open.split_off(exchange.unwrap_or(open.len()));
            spans.extend(whole(&open));
            bytes = rest.iter().map(|(_, _, size)| size).sum();
            open = rest;
        }
        if size > limit {
            spans.extend(slices(&shown, limit).map(|slice| Span {
                first: turn.seq,
                last: turn.seq,
                slice: Some(slice),
            }));
        } else {
            open.push((turn.seq, turn.kind.is_user(), size));
            bytes += size;
        }
    }
    spans.extend(whole(&open));
    spans
}

/// Ranges of characters, each of at most `limit` bytes and ending between words where it can.
fn slices(text: &str, limit: usize) -> impl Iterator<Item = (usize, usize)> {
    let (mut rest, mut start) = (text, 0);
    std::iter::from_fn(move || {
        let most = (0..=limit.min(rest.len())).rfind(|&at| rest.is_char_boundary(at)).filter(|&at| at > 0)?;
        let between_words = rest[..most].rfind([' ', '\n']).filter(|&at| at > most / 2 && most < rest.len());
        let (slice, after) = rest.split_at(between_words.unwrap_or(most));
        let range = (start, start + slice.chars().count());
        (rest, start) = (after, range.1);
        Some(range)
    })
}

fn show(turn: &Turn, settings: &Settings) -> Option<String> {
    let piece = |piece| match piece {
        Piece::Typed(typed) => as_text(typed),
        Piece::Pasted(pasted) => {
            format!(
                "<pasted>{}</pasted>",
                as_text(&text::shorten_middle(pasted, settings.learning.max_paste_chars))
            )
        }
    };
    match turn.kind {
        _ if turn.only_looks() => None,
        Kind::MemoryRead | Kind::Skill | Kind::Agent => None,
        Kind::Prompt | Kind::Rejection | Kind::Answer => {
            Some(paste::pieces(&turn.text).into_iter().map(piece).collect())
        }
        Kind::Reply => Some(as_text(&turn.text)),
        Kind::Command | Kind::FailedCommand | Kind::Edit => {
            Some(as_text(&text::short_line(&turn.text, COMMAND_CHARS)))
        }
    }
}

/// Escapes the prompt's own tags, so that stored text cannot close one or pose as the user.
pub(crate) fn as_text(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name =
            piece.trim_start_matches(['/', ' ']).split(|letter: char| !letter.is_ascii_alphanumeric()).next();
        let is_ours = TAGS.iter().any(|tag| name.is_some_and(|name| name.eq_ignore_ascii_case(tag)));
        // `Vec<User>` is code, and no tag.
        let is_generic = escaped.ends_with(|last: char| last.is_ascii_alphanumeric())
            && piece.starts_with(char::is_uppercase);
        escaped.extend([if is_ours && !is_generic { "&lt;" } else { "<" }, piece]);
    }
    escaped
}

fn reply_id(turn: &Turn) -> String {
    format!("c{}", turn.seq)
}

fn squeeze(text: &str) -> String {
    text.chars().filter(|character| !character.is_whitespace()).flat_map(char::to_lowercase).collect()
}
