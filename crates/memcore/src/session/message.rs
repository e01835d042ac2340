//! Shortens a message to Claude to what is given back after a compaction.

use serde::{Deserialize, Serialize};

use super::answered::answered;
use crate::text;
use crate::transcript::{Author, Kind, Turn, paste};

const WHOLE_UP_TO_CHARS: usize = 300;
const TRIMMED_CHARS: usize = 360;
const PASTE_CHARS: usize = 120;
/// The limits for a message and for each paste in it, when there is room for more.
const LONGER_CHARS: [(usize, usize); 4] = [(700, 350), (1300, 700), (2400, 1300), (4500, 2400)];
const QUESTION_CHARS: usize = 120;
const REFUSED_CHARS: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Message {
    pub seq: u64,
    pub line: u64,
    pub text: String,
    /// What the words answered, when that was not a plain prompt.
    pub occasion: String,
    /// Whether someone other than the user wrote it, or may have.
    #[serde(default)]
    pub is_from_others: bool,
    pub is_long: bool,
    pub is_rule: bool,
    /// Ever longer versions of `text`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub longer: Vec<String>,
    /// The question or the options that a short prompt answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answers: Option<String>,
}

impl Message {
    /// `reply` is what Claude said last, if the user has said nothing since.
    pub fn new(turn: &Turn, reply: Option<&str>) -> Self {
        let is_short = |text: &str| text.chars().nth(WHOLE_UP_TO_CHARS).is_none();
        let whole = paste::map_pasted(&turn.text, str::to_owned);
        let typed = paste::map_pasted(&turn.text, |_| String::new());
        let paste_chars = if is_short(&whole) { WHOLE_UP_TO_CHARS } else { PASTE_CHARS };
        let shown = paste::map_pasted(&turn.text, |pasted| {
            format!("[pasted: {}]", text::short_line(pasted, paste_chars))
        });
        // A few typed words beside a long paste are still a short message.
        let is_long = !is_short(&whole) && (typed.is_empty() || !is_short(&typed));
        let text = if is_long {
            text::shorten_middle(&text::one_line(&shown), TRIMMED_CHARS)
        } else {
            text::shorten_middle(&shown, 2 * WHOLE_UP_TO_CHARS)
        };
        let detail = |max_chars| text::short_line(&turn.detail, max_chars);
        let occasion = match turn.kind {
            Kind::Rejection if turn.detail.is_empty() => "refusing a tool call".to_owned(),
            // "Not that one" means nothing without it.
            Kind::Rejection => format!("refusing a tool call: {}", detail(REFUSED_CHARS)),
            Kind::Answer => format!("asked \"{}\"", detail(QUESTION_CHARS)),
            _ if !turn.detail.is_empty() => format!("from the channel {}", turn.detail),
            _ => String::new(),
        };
        // The prompts of `claude -p` are all the instructions that its session has.
        let is_from_others =
            turn.author == Author::Relayed || turn.author == Author::Pasted && turn.kind == Kind::Prompt;
        let is_rule = turn.kind == Kind::Rejection || text::looks_like_rule(&text);
        let longer = if is_short(&whole) { Vec::new() } else { longer_versions(&turn.text, is_long) };
        let may_answer = turn.kind == Kind::Prompt && occasion.is_empty() && is_short(&whole);
        let answers = reply.filter(|_| may_answer).and_then(|reply| answered(&whole, reply));
        let Turn { seq, line, .. } = *turn;
        Self { seq, line, text, occasion, is_from_others, is_long, is_rule, longer, answers }
    }
}

fn longer_versions(message: &str, is_long: bool) -> Vec<String> {
    let version = |(chars, paste_chars): (usize, usize)| {
        let paste = |pasted: &str| {
            format!("[pasted: {}]", text::shorten_middle(&text::one_line(pasted), paste_chars))
        };
        let shown = paste::map_pasted(message, paste);
        if is_long { text::shorten_middle(&text::one_line(&shown), chars) } else { shown }
    };
    let mut versions = LONGER_CHARS.map(version).to_vec();
    versions.dedup();
    versions
}
