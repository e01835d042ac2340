//! Measures how much was said in some turns.

use memcore::Settings;
use memcore::transcript::{Author, Turn};

/// Tells whether enough was said to call a model for it.
pub fn is_worth_a_call(turns: &[Turn], settings: &Settings) -> bool {
    prose_chars(turns) >= settings.learning.min_chars.max(1) && !has_only_machine_prompts(turns)
}

/// Tells whether a machine wrote every prompt, as when another tool has a conversation summarised.
pub fn has_only_machine_prompts(turns: &[Turn]) -> bool {
    let mut messages = turns.iter().filter(|turn| turn.kind.is_user()).peekable();
    messages.peek().is_some() && messages.all(|turn| turn.author == Author::Machine)
}

pub fn prose_chars(turns: &[Turn]) -> usize {
    turns.iter().filter(|turn| turn.kind.is_prose()).map(|turn| turn.text.chars().count()).sum()
}
