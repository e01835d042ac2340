//! Writes a span of turns into a prompt, and finds a model's quotations in what it was shown.

mod chunks;
mod escape;
mod quotation;
mod source;

use std::collections::BTreeMap;

use memcore::transcript::paste::{self, Piece};
use memcore::transcript::{Author, Kind, Turn};
use memcore::{Settings, Time, text};

use crate::repeats::Repeat;

pub use chunks::chunks;
pub(crate) use escape::escape_tags;
pub(crate) use quotation::Quotation;

const COMMAND_CHARS: usize = 160;

/// One element of the prompt. Claude's replies between two messages of the user's are joined.
struct Passage {
    turn: Turn,
    shown: String,
    /// The `<earlier>` elements that follow a message. They cannot be quoted as evidence.
    earlier: String,
}

pub struct Conversation {
    passages: Vec<Passage>,
    /// Every turn in full, where the passages are shortened, and the earlier words. An entry may use any of it.
    pub text: String,
}

impl Conversation {
    pub fn new(turns: Vec<Turn>, slice: Option<(usize, usize)>, settings: &Settings) -> Self {
        let mut passages: Vec<Passage> = Vec::new();
        let text = turns.iter().flat_map(|turn| [&turn.text, "\n", &turn.detail, "\n"]).collect();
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
                passages.push(Passage { turn, shown, earlier: String::new() });
            }
        }
        Self { passages, text }
    }

    pub fn user_messages(&self) -> usize {
        self.passages.iter().filter(|passage| passage.turn.kind.is_user()).count()
    }

    pub fn prose_bytes(&self) -> usize {
        let prose = self.passages.iter().filter(|passage| passage.turn.kind.is_prose());
        prose.map(|passage| passage.shown.len()).sum()
    }

    pub fn first_turn(&self) -> Option<&Turn> {
        let mut turns = self.passages.iter().map(|passage| &passage.turn);
        turns.clone().find(|turn| turn.kind.is_user()).or_else(|| turns.next())
    }

    pub fn ended_at(&self) -> Option<Time> {
        self.passages.last()?.turn.timestamp
    }

    pub(crate) fn typed_messages(&self) -> impl Iterator<Item = &Turn> {
        let turns = self.passages.iter().map(|passage| &passage.turn);
        turns.filter(|turn| turn.kind.is_user() && turn.author == Author::Typed)
    }

    /// Puts each repeat after its message, in the place of any that were there.
    pub(crate) fn set_repeats(&mut self, repeats: &[Repeat]) {
        let element = |Repeat { sessions, examples, .. }: &Repeat| {
            format!("<earlier sessions=\"{sessions}\">{}</earlier>\n", escape_tags(&examples.join("\n")))
        };
        let added: usize = self.passages.iter().map(|passage| passage.earlier.len()).sum();
        self.text.truncate(self.text.len() - added);
        for Passage { turn, earlier, .. } in &mut self.passages {
            *earlier = repeats.iter().filter(|repeat| repeat.seq == turn.seq).map(element).collect();
            self.text += earlier;
        }
    }

    /// Swaps in shorter replies by their ids. The user's words cannot be reached this way.
    pub fn shorten_replies(&mut self, shorter: &BTreeMap<String, String>) {
        for passage in self.passages.iter_mut().filter(|passage| passage.turn.kind == Kind::Reply) {
            let reply =
                shorter.get(&reply_id(&passage.turn)).map(|reply| escape_tags(reply)).unwrap_or_default();
            if !reply.trim().is_empty() && reply.len() < passage.shown.len() {
                passage.shown = reply;
            }
        }
    }

    pub fn render(&self) -> String {
        let element = |Passage { turn, shown, .. }: &Passage| match turn.kind {
            kind if kind.is_user() && turn.author == Author::Relayed => {
                format!("<relayed>{shown}</relayed>\n")
            }
            Kind::Prompt => format!("<user>{shown}</user>\n"),
            Kind::Rejection => {
                let call = text::short_line(&turn.detail, COMMAND_CHARS).replace(['"', '<', '>'], "'");
                let call = if call.is_empty() { call } else { format!(": {call}") };
                format!("<user refusing=\"a tool call{call}\">{shown}</user>\n")
            }
            Kind::Answer => format!("<claude>{}</claude>\n<user>{shown}</user>\n", escape_tags(&turn.detail)),
            Kind::Reply => format!("<claude id=\"{}\">{shown}</claude>\n", reply_id(turn)),
            Kind::FailedCommand | Kind::FailedTool => format!("<ran failed>{shown}</ran>\n"),
            Kind::Edit => format!("<edited>{shown}</edited>\n"),
            Kind::Command | Kind::MemoryRead | Kind::Skill | Kind::Agent | Kind::Tool => {
                format!("<ran>{shown}</ran>\n")
            }
        };
        let elements: String =
            self.passages.iter().map(|passage| element(passage) + &passage.earlier).collect();
        format!("<conversation>\n{elements}</conversation>\n")
    }
}

/// Returns the text of a turn as the model sees it, or `None` if the turn is left out.
fn show(turn: &Turn, settings: &Settings) -> Option<String> {
    let piece = |piece: Piece| match piece {
        Piece::Typed(typed) => escape_tags(typed),
        Piece::Pasted(pasted) => {
            let short = text::shorten_middle(pasted, settings.learning.max_paste_chars);
            format!("<pasted>{}</pasted>", escape_tags(&short))
        }
    };
    match turn.kind {
        _ if turn.is_read_only_command() => None,
        Kind::MemoryRead | Kind::Skill | Kind::Agent | Kind::Tool | Kind::FailedTool => None,
        kind if kind.is_user() && turn.author == Author::Machine => None,
        Kind::Prompt if turn.author == Author::Pasted => {
            Some(piece(Piece::Pasted(&paste::map_pasted(&turn.text, str::to_owned))))
        }
        Kind::Prompt | Kind::Rejection | Kind::Answer => {
            Some(paste::pieces(&turn.text).into_iter().map(piece).collect())
        }
        Kind::Reply => Some(escape_tags(&turn.text)),
        Kind::Command | Kind::FailedCommand | Kind::Edit => {
            Some(escape_tags(&text::short_line(&turn.text, COMMAND_CHARS)))
        }
    }
}

fn reply_id(turn: &Turn) -> String {
    format!("c{}", turn.seq)
}
