//! Writes a span of turns into a prompt, and finds a model's quotations in what it was shown.

mod chunks;
mod escape;
mod quotation;
mod replies;
mod source;

use std::collections::BTreeMap;
use std::path::Path;

use memcore::transcript::paste::{self, Piece};
use memcore::transcript::{Author, Kind, Routine, Turn};
use memcore::{Settings, Time, text};

use crate::repeats::Repeat;

pub use chunks::chunks;
pub(crate) use escape::escape_tags;
pub(crate) use quotation::Quotation;

const COMMAND_CHARS: usize = 160;
const ERROR_CHARS: usize = 200;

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
    /// Makes what the learning model reads, which has little of Claude's narration and routine calls.
    pub fn new(turns: Vec<Turn>, slice: Option<(usize, usize)>, settings: &Settings) -> Self {
        let mut shown: Vec<_> = turns.iter().map(|turn| show(turn, settings)).collect();
        match slice {
            Some((start, end)) => {
                shown
                    .iter_mut()
                    .flatten()
                    .for_each(|text| *text = text.chars().take(end).skip(start).collect());
            }
            None => trim(&turns, &mut shown),
        }
        Self::join(turns, shown)
    }

    /// Keeps the narration and the routine calls, which tell how far the work has come.
    pub(crate) fn in_full(turns: Vec<Turn>, settings: &Settings) -> Self {
        let shown = turns.iter().map(|turn| show(turn, settings)).collect();
        Self::join(turns, shown)
    }

    fn join(turns: Vec<Turn>, shown: Vec<Option<String>>) -> Self {
        let mut passages: Vec<Passage> = Vec::new();
        let text = turns.iter().flat_map(|turn| [&turn.text, "\n", &turn.detail, "\n"]).collect();
        for (turn, shown) in turns.into_iter().zip(shown) {
            let Some(shown) = shown else { continue };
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
        self.render_in(Path::new(""))
    }

    /// Works like `render`, and gives the paths of edited files from this folder.
    pub(crate) fn render_in(&self, root: &Path) -> String {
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
            Kind::FailedCommand => format!("<ran failed>{shown}</ran>\n{}", error_of(turn)),
            Kind::Tool => format!("<called>{shown}</called>\n"),
            Kind::FailedTool => format!("<called failed>{shown}</called>\n{}", error_of(turn)),
            Kind::Edit => {
                let name = memcore::files::name_in(root, Path::new(shown));
                format!("<edited>{}</edited>\n", name.as_deref().unwrap_or(shown))
            }
            Kind::Command | Kind::MemoryRead | Kind::Skill | Kind::Agent => format!("<ran>{shown}</ran>\n"),
            Kind::Title | Kind::Plan | Kind::Task => String::new(),
        };
        let elements: String =
            self.passages.iter().map(|passage| element(passage) + &passage.earlier).collect();
        let elements = elements.replace("</edited>\n<edited>", "\n");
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
        Kind::MemoryRead | Kind::Skill | Kind::Agent | Kind::Title | Kind::Plan | Kind::Task => None,
        // The other tools only read the web.
        Kind::Tool if !turn.text.starts_with("mcp__") => None,
        kind if kind.is_user() && turn.author == Author::Machine => None,
        Kind::Prompt if turn.author == Author::Pasted => {
            Some(piece(Piece::Pasted(&paste::map_pasted(&turn.text, str::to_owned))))
        }
        Kind::Prompt | Kind::Rejection | Kind::Answer => {
            Some(paste::pieces(&turn.text).into_iter().map(piece).collect())
        }
        Kind::Reply => Some(escape_tags(&turn.text)),
        Kind::Command | Kind::FailedCommand | Kind::Edit | Kind::Tool | Kind::FailedTool => {
            Some(escape_tags(&text::short_line(&turn.text, COMMAND_CHARS)))
        }
    }
}

/// Shortens or drops the shown texts of Claude's turns. The user's words stay as they are.
fn trim(turns: &[Turn], shown: &mut [Option<String>]) {
    let (mut routine, mut has_edited) = (Routine::default(), false);
    for (at, (turn, shown)) in turns.iter().zip(shown).enumerate() {
        has_edited = turn.kind == Kind::Edit || has_edited && !turn.kind.is_user();
        let Some(text) = shown else { continue };
        if turn.kind == Kind::Reply {
            let next = turns[at + 1..].iter().find(|next| next.kind.is_prose());
            *text = replies::without_listings(text);
            if next.is_some_and(|next| next.kind == Kind::Reply) {
                *text = replies::without_narration(text);
            } else {
                *text = replies::outline(text, has_edited);
            }
        }
        if turn.kind == Kind::Reply && text.is_empty() || routine.has(turn) {
            *shown = None;
        }
    }
}

/// Returns the element with the error of a failed call, or nothing. It is no part of the turn's shown text,
/// so it cannot be quoted as evidence: a repository or a server wrote it.
fn error_of(turn: &Turn) -> String {
    if !matches!(turn.kind, Kind::FailedCommand | Kind::FailedTool) {
        return String::new();
    }
    let lines: Vec<&str> = turn.detail.lines().filter(|line| !line.starts_with("Exit code ")).collect();
    let error = escape_tags(&text::short_line(&lines.join(" "), ERROR_CHARS));
    if error.is_empty() { error } else { format!("<error>{error}</error>\n") }
}

fn reply_id(turn: &Turn) -> String {
    format!("c{}", turn.seq)
}
